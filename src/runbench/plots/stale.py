"""Removes the figures that an earlier command drew beside an output, and that the latest has not."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from runbench.files import write_whole

_SUFFIXES = ("pdf", "png", "md")


def remove_stale_figures(output: Path, kinds: Sequence[str], drawn: Sequence[str]) -> None:
    """Only of these kinds, and only under names that runbench gave, so that a user's own copies stay.

    A kind's plain name is always runbench's. The longer ones, which tell problems apart, are kept in a list.
    """
    listing = output.with_name(f".{output.stem}.figures.json")
    earlier: list[str] = []
    with suppress(OSError, ValueError, TypeError):
        earlier = [name for name in json.loads(listing.read_bytes()) if name == Path(name).name]
    outdated = {name for name in (*earlier, *kinds) if name.partition("-")[0] in kinds}
    for name in outdated.difference(drawn):
        for suffix in _SUFFIXES:
            output.with_name(f"{output.stem}.{name}.{suffix}").unlink(missing_ok=True)
    longer = sorted(name for name in {*earlier, *drawn} if "-" in name and (name in drawn or name not in outdated))
    if longer:
        write_whole(listing, json.dumps(longer))
    else:
        listing.unlink(missing_ok=True)
