"""Holds the memory limit on a node that the supervisor cannot see.

Usage: python rank_guard.py LIMIT_BYTES

It reads lines of process ids from its standard input, and watches those of the latest. It ends when that input closes.
It is a process, since an engine's native code would keep a thread from running.
"""

import os
import select
import signal
import sys

_POLL_S = 0.04


def _resident_bytes(pid: int) -> int:
    try:
        with open(f"/proc/{pid}/statm", "rb") as statm:
            return int(statm.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except (OSError, IndexError):
        return 0


def main(limit_bytes: int) -> None:
    pids: list[int] = []
    while (resident := sum(map(_resident_bytes, pids))) <= limit_bytes:
        if select.select([0], [], [], _POLL_S)[0]:
            if not (lines := os.read(0, 1 << 16).splitlines()):
                return
            pids = list(map(int, lines[-1].split()))
    # An event as `wire` writes it.
    os.write(1, f'\n{{"type": "OverLimit", "resident_bytes": {resident}}}\n'.encode())
    for pid in filter(_resident_bytes, pids):
        os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]))
