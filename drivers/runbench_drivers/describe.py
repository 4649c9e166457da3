"""What a driver supports and which build of its engine is installed, without importing the engine."""

from __future__ import annotations

import hashlib
import importlib.metadata
import importlib.util
import inspect
from collections.abc import Iterable
from pathlib import Path

from runbench_drivers.driver import Declaration, Driver, Unavailable
from runbench_drivers.protocol import Described, DriverDescription


def describe(drivers: Iterable[type[Driver]]) -> Described:
    return Described(tuple(map(_describe_one, drivers)))


def _describe_one(driver: type[Driver]) -> DriverDescription:
    declared = {name: getattr(driver, name) for name in Declaration.__annotations__}
    own_classes = [base for base in driver.__mro__ if base not in Driver.__mro__]
    files = (*map(inspect.getfile, own_classes), *map(str, driver.companions()))
    try:
        version, build_files = driver.installation()
    except Unavailable as cause:
        return DriverDescription(declared, files, missing=str(cause))
    return DriverDescription(declared, files, version, _hash_files(build_files) if build_files else None)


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


def _hash_files(paths: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        digest.update(Path(path).read_bytes())
    return digest.hexdigest()[:16]
