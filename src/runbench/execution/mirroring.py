"""Keeps a mirror for as long as a command runs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from runbench.records.schema import Record

if TYPE_CHECKING:
    from runbench.remote.mirror import Mirror


@contextmanager
def mirrored(
    url: str | None, on_disk: Callable[[], Sequence[Record]], must_be_accepted: bool
) -> Iterator[Mirror | None]:
    """However the command ends, the store is then sent whatever it lacks of the records on disk."""
    if url is None:
        yield None
        return
    from runbench.remote.mirror import Mirror  # here, since it loads fsspec

    mirror = Mirror(url, must_be_accepted)
    try:
        yield mirror
    finally:
        if records := on_disk():
            mirror.catch_up(records)
