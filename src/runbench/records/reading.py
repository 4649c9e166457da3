"""Reads result files and folders."""

from __future__ import annotations

import codecs
import json
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from runbench.errors import BadInput, RunbenchWarning
from runbench.garbage import collector_paused
from runbench.records.published import is_published_series, read_published
from runbench.records.schema import SCHEMA_VERSION, Record, first_cause
from runbench.records.work_folder import journals, replay

_RECORD_START = b'{"schema":'


class NotResults(BadInput):
    """A file holds no record at all."""


def result_files(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"there is no file or folder {path}")
    if not path.is_dir():
        return [path]
    imported = [file for file in path.glob("*.json") if is_published_series(_content(file))]
    return sorted([*path.glob("*.jsonl"), *path.glob("tasks/*.jsonl"), *imported])


def read_path(path: Path) -> list[Record]:
    """Every attempt in a file or folder, with what was journalled of unfinished points.

    A folder may hold other programs' JSONL files too, which are passed over with a warning.
    """
    records = []
    for file in result_files(path):
        content = _content(file)
        records += [record for record in map(replay, journals(file)) if record]
        records += read_content(content, str(file)) if file == path else read_among_others({str(file): content})
    return records


def stored_records(folder: Path) -> list[Record]:
    """Without what is only journalled, which is no attempt's last word."""
    files = result_files(folder) if folder.exists() else []
    return read_among_others({str(file): _content(file) for file in files if file.suffix == ".jsonl"})


def read_content(content: bytes, place: str) -> list[Record]:
    content = content.removeprefix(codecs.BOM_UTF8)
    return read_published(content, Path(place)) or _parse(content, place)


def read_among_others(contents: Mapping[str, bytes]) -> list[Record]:
    """By the place of each file. One that holds no record is passed over with a warning."""
    records = []
    with collector_paused():
        for place, content in contents.items():
            try:
                records += read_content(content, place)
            except NotResults as error:
                warnings.warn(f"{error}, so it is passed over", RunbenchWarning, stacklevel=2)
    return records


def read_own_file(path: Path) -> list[Record]:
    return _parse(_content(path), path)


def holds_results(path: Path) -> bool:
    with warnings.catch_warnings(action="ignore"), suppress(BadInput):
        return path.is_file() and (path.suffix == ".jsonl" or bool(read_path(path)))
    return False


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def _parse(content: bytes, path: Path | str) -> list[Record]:
    records, damaged = [], []
    with collector_paused():
        for number, line in enumerate(content.splitlines(), start=1):
            if not (line := line.strip().removeprefix(codecs.BOM_UTF8)):
                continue
            try:
                record = Record.model_validate_json(line)
            except ValidationError as error:
                _refuse_newer(_version_of(line), path, number)
                damaged.append((number, line, error))
            else:
                _refuse_newer(record.schema_version, path, number)
                records.append(record)
    if not records and not all(_RECORD_START.startswith(line[: len(_RECORD_START)]) for _, line, _ in damaged):
        number, _, error_ = damaged[0]
        raise NotResults(f"{path} is not a runbench result file in UTF-8 (line {number}: {first_cause(error_)})")
    for number, _, error_ in damaged:
        warnings.warn(f"{path}, line {number} is left out: {first_cause(error_)}", RunbenchWarning, stacklevel=2)
    return records


def _version_of(line: bytes) -> object:
    try:
        return json.loads(line)["schema"]
    except (ValueError, TypeError, KeyError):
        return None


def _refuse_newer(version: object, path: Path | str, number: int) -> None:
    if isinstance(version, int) and version > SCHEMA_VERSION:
        raise BadInput(
            f"{path}, line {number} has record format {version}, newer than this runbench's {SCHEMA_VERSION}; "
            "upgrade runbench to read it"
        )
