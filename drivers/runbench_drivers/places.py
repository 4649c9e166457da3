"""Where runbench keeps what it caches and what it ships."""

from __future__ import annotations

import os
from pathlib import Path


def cache_folder() -> Path:
    if chosen := os.environ.get("RUNBENCH_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "runbench"


def shipped(folder: str) -> Path:
    """`settings` or `julia`: at the top of a checkout, and beside the packages in a wheel."""
    packages = Path(__file__).resolve().parent.parent
    return (packages.parent if packages.name == "drivers" else packages / "runbench_data") / folder
