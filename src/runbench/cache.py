"""Results that are costly to work out again. The cache can be lost or damaged at any time, which costs only time."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter

from runbench.files import write_whole
from runbench.hashing import digest
from runbench_drivers.places import cache_folder

T = TypeVar("T")


def _entry(kind: str, key: object) -> Path:
    return cache_folder() / kind / f"{digest(key)}.json"


def recall(kind: str, key: object, shape: TypeAdapter[T]) -> T | None:
    """What `remember` stored under this key. An entry of any other shape is a miss."""
    try:
        return shape.validate_json(_entry(kind, key).read_bytes(), strict=True)
    except (OSError, ValueError):
        return None


def remember(kind: str, key: object, value: object) -> None:
    with suppress(OSError):
        write_whole(_entry(kind, key), json.dumps(value))


def forget(kind: str, key: object) -> None:
    with suppress(OSError):
        _entry(kind, key).unlink()
