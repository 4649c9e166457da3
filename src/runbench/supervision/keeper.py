"""Stands between runbench and a worker, so that no descendant outlives its point.

Usage: python keeper.py CPUS GRACE_SECONDS COMMAND…

It adopts every orphan below it, and kills them all when the command ends or when its own standard input
closes, which happens even if runbench dies by SIGKILL. It imports little, since every point pays for it.
"""

import ctypes
import os
import select
import signal
import sys

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_LEFT_TO_RUNBENCH = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1)
_prctl = getattr(ctypes.CDLL(None), "prctl", lambda *_: None)


def _report(event: str, field: str, number: int) -> None:
    """An event as `runbench_drivers.wire` writes it."""
    try:
        os.write(1, f'\n{{"type": "{event}", "{field}": {number}}}\n'.encode())
    except OSError:
        pass


def _start(command: list[str]) -> int:
    if child := os.fork():
        return child
    try:
        os.setpgid(0, 0)
        _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.execvp(command[0], command)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr, flush=True)
    os._exit(127)


def _kill(pid: int, number: int = signal.SIGKILL) -> None:
    try:
        os.kill(pid, number)
    except OSError:
        pass


def _kill_orphans() -> None:
    while True:
        try:
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
        except ChildProcessError:
            return
        for entry in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{entry}/stat", "rb") as stat:
                    if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                        _kill(int(entry))
            except (OSError, IndexError):
                pass
        select.select([], [], [], 0.002)


def main(cpus: str, grace: str, *command: str) -> None:
    if cpus and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, map(int, cpus.split(",")))
    _prctl(_SET_CHILD_SUBREAPER, 1)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGCHLD, *_LEFT_TO_RUNBENCH):
        signal.signal(number, lambda *_: None)
    child = _start(list(command))
    _report("Spawned", "pid", child)

    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if 0 in select.select([0, woken], [], [])[0]:
            if float(grace):  # an MPI launcher has to end its ranks on other nodes
                _kill(child, signal.SIGTERM)
                select.select([woken], [], [], float(grace))
            _kill(child)
            ended = os.waitpid(child, 0)
            break
        os.read(woken, 512)
    _kill(-child)
    _kill_orphans()
    _report("Exited", "code", os.waitstatus_to_exitcode(ended[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)
