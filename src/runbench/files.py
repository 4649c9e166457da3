"""Reading the files that users hand over, and writing whole files safely."""

from __future__ import annotations

import io
import json
import secrets
import tomllib
from pathlib import Path
from typing import Any

from runbench.errors import BadInput
from runbench.limits import MAX_FILE_BYTES


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise BadInput(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None


def read_table(path: Path) -> dict[str, Any]:
    """A TOML file, or a JSON object if the name ends in .json."""
    text = read_text(path)
    try:
        table = json.loads(text) if path.suffix.lower() == ".json" else tomllib.loads(text)
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None
    if not (isinstance(table, dict) and table):
        raise BadInput(f"{path} holds no settings")
    return table


def write_whole(path: Path, text: str) -> None:
    """A reader sees the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
