"""Reading records from an object store, and what mirroring costs a campaign.

Usage: python benchmarks/store.py s3://bucket/prefix

It writes 11,000 objects under that prefix, and removes them. Credentials come from the environment.
"""

import sys
import uuid
from functools import partial

import fsspec
from commands import result_file, seconds
from timing import campaign, in_turns, runbench, show, wall

import runbench as api

LADDER = ("scaling", "--sizes", 4, 5, 6, "--steps", 12, "--engines", "monoprop,ppvm,qiskit", "--threads", 1)


def filled(store, prefix, count):
    lines = result_file(count).read_bytes().splitlines(keepends=True)
    store.pipe({f"{prefix}/{count}/{number}.jsonl": line for number, line in enumerate(lines)})
    return f"{prefix}/{count}"


def one_by_one(store, url):
    """Fetching alone, with nothing parsed."""
    store.invalidate_cache()
    return [store.cat_file(path) for path in store.ls(url)]


def main(prefix):
    store, _ = fsspec.url_to_fs(prefix)
    few, many = filled(store, prefix, 1_000), filled(store, prefix, 10_000)
    readers = {
        "runbench.load": lambda url: seconds(partial(api.load, url)),
        "report": lambda url: wall(runbench("report", url)),
    }
    for name, read in readers.items():
        small, large, plain = in_turns(
            3, partial(read, few), partial(read, many), partial(seconds, partial(one_by_one, store, many))
        )
        show(f"{name}: 10,000 records over 1,000", f"{large:.2f} s / {small:.2f} s = {large / small:.1f}", "at most 12")
        show(f"fetching them one by one, over {name}", f"{plain:.1f} s / {large:.2f} s = {plain / large:.1f}")
    mirrored, alone = in_turns(
        5, lambda: campaign(*LADDER, "--mirror", f"{prefix}/ladder")[0], lambda: campaign(*LADDER)[0]
    )
    show("a ladder of nine points, mirrored and not", f"{mirrored:.2f} s - {alone:.2f} s = {mirrored - alone:.2f} s")
    store.rm(prefix, recursive=True)


if __name__ == "__main__":
    main(f"{sys.argv[1].rstrip('/')}/benchmark-{uuid.uuid4().hex}")
