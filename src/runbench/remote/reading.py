"""Reads a URL as a result file or folder is read."""

from __future__ import annotations

from pathlib import PurePosixPath

from runbench.errors import BadInput
from runbench.records.reading import read_among_others, read_content
from runbench.records.schema import Record
from runbench.remote.objects import Objects, StoreError

_ATTEMPTS = 3


def read_url(url: str) -> list[Record]:
    """Every attempt. Objects have no order, so they are put in that in which they began."""
    try:
        objects = Objects(url, _ATTEMPTS)
        sizes = objects.sizes()
        if sizes.keys() == {""} and sizes[""]:
            return read_content(objects.fetch([""])[0], objects.url)
        if "tasks" in sizes:
            sizes |= objects.sizes("tasks")
        names = sorted(name for name, size in sizes.items() if size and PurePosixPath(name).suffix == ".jsonl")
        contents = objects.fetch(names)
    except StoreError as error:
        raise BadInput(f"cannot read {url}: {error}") from None
    files = {f"{objects.url.rstrip('/')}/{name}": content for name, content in zip(names, contents, strict=True)}
    return sorted(read_among_others(files), key=lambda record: record.started_utc or "")
