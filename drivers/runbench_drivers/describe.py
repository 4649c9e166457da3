"""What a driver supports and which build of its engine is installed, without importing the engine."""

from __future__ import annotations

import hashlib
import importlib.metadata
import importlib.util
import inspect
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from runbench_drivers import lowering
from runbench_drivers.driver import Driver, Unavailable


def declaration(driver: type[Driver]) -> dict[str, Any]:
    declared = {field: getattr(driver, field) for field in Driver.__annotations__}
    sources = [inspect.getfile(base) for base in driver.__mro__ if base not in (Driver, object)]
    return declared | {"driver_hash": hash_files([*sources, lowering.__file__, *driver.companions()])}


def installation(driver: type[Driver]) -> dict[str, str | None]:
    try:
        version, files = driver.installation()
    except Unavailable as cause:
        return {"missing": str(cause)}
    return {"version": version, "build_hash": hash_files(files) if files else None}


def python_installation(module: str | None, distribution: str | None) -> tuple[str | None, list[str]]:
    try:
        version = importlib.metadata.version(distribution) if distribution else None
    except importlib.metadata.PackageNotFoundError:
        raise Unavailable(f"{distribution} is not installed") from None
    if module is None:
        return version, []
    spec = importlib.util.find_spec(module.partition(".")[0])
    if spec is None:
        raise Unavailable(f"{distribution or module} is not installed")
    if not spec.submodule_search_locations:
        return version, [spec.origin] if spec.origin and spec.has_location else []
    files = [path for folder in spec.submodule_search_locations for path in sorted(Path(folder).rglob("*"))]
    compiled = [path for path in files if {".so", ".dylib"} & set(path.suffixes) and path.is_file()]
    return version, [str(path) for path in compiled or (path for path in files if path.suffix == ".py")]


def hash_files(paths: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(Path(path).read_bytes())
    return digest.hexdigest()[:16]
