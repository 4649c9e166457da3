"""Cached environments, made by uv, that hold one release of an engine each."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from runbench.engines.engine import Engine
from runbench.errors import BadOption
from runbench_drivers.places import cache_folder


def _folder(engine: Engine, release: str) -> Path:
    return cache_folder() / "releases" / f"{engine.distribution}-{release}-{sys.implementation.cache_tag}"


def interpreter(engine: Engine, release: str) -> str | None:
    python = _folder(engine, release) / "bin" / "python"
    return str(python) if python.exists() else None


def prepare(engine: Engine, release: str) -> None:
    if engine.distribution is None:
        raise BadOption("engines", f"{engine.name} is not one Python package, so @{release} cannot be installed")
    if interpreter(engine, release):
        return
    from uv import find_uv_bin

    folder = _folder(engine, release)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:  # a half-made environment is never found
        staged = Path(scratch) / "environment"
        for arguments in (
            ["venv", "--relocatable", "--python", sys.executable, str(staged)],
            ["pip", "install", "--compile-bytecode", "--python", str(staged), f"{engine.distribution}=={release}"],
        ):
            result = subprocess.run([find_uv_bin(), "-q", *arguments], cwd=scratch, capture_output=True, text=True)
            if result.returncode:
                cause = " ".join(result.stderr.split())[-300:]
                raise BadOption("engines", f"uv cannot install {engine.distribution} {release}: {cause}")
        if not interpreter(engine, release):
            shutil.rmtree(folder, ignore_errors=True)  # its base interpreter is gone
            with suppress(OSError):  # another command got there first
                staged.rename(folder)
