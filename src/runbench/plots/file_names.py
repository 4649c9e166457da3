"""Names each figure's file by as little as tells it from the others, and removes the files that are outdated."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath

from runbench.analysis.sweeps import Line, line_key
from runbench.analysis.titles import problem_words
from runbench.files import write_whole
from runbench.groups import group
from runbench.hashing import digest
from runbench.records.schema import Record
from runbench.work.axes import Axis, axes_of
from runbench.work.keys import WorkKey
from runbench.work.truncation import setting_of
from runbench.work.wording import without_hash_marks

Details = dict[str, str]  # the most readable first

_LONGEST_DETAIL = 40
_SUFFIXES = ("pdf", "png", "md")
_BY_AXIS = ("parameters", "noise")  # of which only the entries that differ are named


def file_suffixes(kind: str, records: Sequence[Record], key: Callable[[Record], WorkKey]) -> list[str]:
    """`records` has one of each figure."""
    return _distinct_suffixes([_details(kind, record, key) for record in records])


def sweep_suffixes(lines: list[Line]) -> list[str]:
    details = [_details("sweep", records[0], partial(line_key, axis), along=axis) for axis, records in lines]
    return _distinct_suffixes(details)


def _distinct_suffixes(details: list[Details]) -> list[str]:
    """Names that differ only in case are alike, as they are on macOS and Windows."""
    suffixes = [""] * len(details)
    names = sorted(dict.fromkeys(name for own in details for name in own), key=lambda name: name == "hash")
    for name in names:
        words = [_as_part_of_name(own.get(name, "")) for own in details]
        for namesakes in group(range(len(details)), lambda index: suffixes[index].lower()).values():
            if len({words[index].lower() for index in namesakes}) > 1:
                for index in namesakes:
                    suffixes[index] += f"-{words[index]}" if words[index] else ""
    return suffixes


def _as_part_of_name(words: str) -> str:
    plain = without_hash_marks(words).replace("π", "pi").replace("+", "plus")
    return re.sub(r"[^\w.-]+", "_", plain)[:_LONGEST_DETAIL].strip("_")


def _details(kind: str, record: Record, key: Callable[[Record], WorkKey], along: Axis | None = None) -> Details:
    """Without what varies inside one figure. The hash comes last, and covers every other field."""
    has_one_size = kind not in ("scaling", "speedup")
    is_one_circuit = record.circuit is not None and (has_one_size or not record.ladder)
    has_one_setting = kind != "accuracy" and not (kind in ("sweep", "depth") and record.request)
    swept = [axis for axis in record.sweep_axes if axis != along]
    return {
        "axis": along.name if along else "",
        "subject": PurePath(record.circuit or "").stem if is_one_circuit else record.model,
        "size": record.size if has_one_size else "",
        "place": "-".join(axis.words_in(record) for axis in swept),
        "setting": setting_of(record).number if has_one_setting else "",
        "task": f"{record.operation or 'steps'}-{record.picture}",
        "steps": f"{record.requested_steps}steps",
        **{f"{axis.field} {axis.name}": axis.words_in(record) for axis in axes_of(record) if axis != along},
        **{name: words for name, words in problem_words(record, has_one_size).items() if name not in _BY_AXIS},
        "hash": digest(repr(key(record)))[:6],
    }


def remove_stale_figures(output: Path, kinds: Sequence[str], drawn: Sequence[str]) -> None:
    """Remove the figures of these kinds that an earlier command drew beside an output, and the latest has not.

    Only names that runbench gave are removed, so that a user's own copies stay.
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
