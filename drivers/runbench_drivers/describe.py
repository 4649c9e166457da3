"""What a driver supports and which build of its engine is installed, without importing the engine."""

from __future__ import annotations

import hashlib
import importlib.metadata
import inspect
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from runbench_drivers.dependencies import imported_files, is_code, is_installed, module_files
from runbench_drivers.driver import Declaration, Driver, Unavailable
from runbench_drivers.protocol import Described, DriverDescription


def describe(drivers: Iterable[type[Driver]]) -> Described:
    file_hashes: dict[Path, bytes] = {}  # variants share an engine, which may be a hundred megabytes
    return Described(tuple(_describe_one(driver, file_hashes) for driver in drivers))


def _describe_one(driver: type[Driver], file_hashes: dict[Path, bytes]) -> DriverDescription:
    """The user's own helper modules count as the driver, and installed packages as the engine's build."""
    declared = {name: getattr(driver, name) for name in Declaration.__annotations__}
    own = _own_files(driver)
    try:
        version, engine_files = driver.installation()
    except Unavailable as cause:
        return DriverDescription(declared, tuple(map(str, own)), missing=str(cause))
    build = [Path(path) for path in engine_files]
    imported = imported_files([*own, *(path for path in build if not is_installed(path))])
    known = {*own, *build}
    own += [path for path in imported if path not in known and not is_installed(path)]
    build += [path for path in imported if path not in known and is_installed(path)]
    build_hash = _build_hash(build, _requirements(driver.distribution), file_hashes) if build else None
    return DriverDescription(declared, tuple(map(str, own)), version, build_hash, build_files=tuple(map(str, build)))


def _own_files(driver: type[Driver]) -> list[Path]:
    """Those of its classes, and of the package that an outside driver is part of, which relative imports reach."""
    files = []
    for base in driver.__mro__:
        if base not in Driver.__mro__ and base.__module__.partition(".")[0] not in sys.stdlib_module_names:
            files.append(Path(inspect.getfile(base)))
            if "." in base.__module__ and not base.__module__.startswith("runbench_drivers."):
                files += module_files(base.__module__) or []
    return list(dict.fromkeys([*files, *map(Path, driver.companions())]))


def python_installation(module: str | None, distribution: str | None) -> tuple[str | None, list[str]]:
    """The version, and all the code of the module's package and of its distribution, compiled or not."""
    try:
        package = importlib.metadata.distribution(distribution) if distribution else None
    except importlib.metadata.PackageNotFoundError:
        raise Unavailable(f"{distribution} is not installed") from None
    files = module_files(module) if module else []
    if files is None:
        raise Unavailable(f"{distribution or module} is not installed")
    if package:
        # Scripts lie outside, under "..", and hold the environment's path.
        listed = [Path(str(file.locate())) for file in package.files or () if file.parts[0] != ".."]
        files += sorted(path for path in listed if is_code(path))
    return package.version if package else None, [str(path) for path in dict.fromkeys(files)]


def _requirements(distribution: str | None) -> list[str]:
    """The installed versions of the packages that the engine says it needs."""
    versions = []
    requirements = importlib.metadata.requires(distribution) if distribution else None
    for requirement in requirements or ():
        name = re.split(r"[^\w.-]", requirement, maxsplit=1)[0]
        if not re.search(r"\bextra\s*==", requirement):
            with suppress(importlib.metadata.PackageNotFoundError):
                versions.append(f"{name} {importlib.metadata.version(name)}")
    return versions


def _build_hash(paths: Iterable[Path], requirements: list[str], file_hashes: dict[Path, bytes]) -> str:
    whole = hashlib.sha256("\n".join(requirements).encode())
    for path in paths:
        if path not in file_hashes:
            file_hashes[path] = hashlib.sha256(path.read_bytes()).digest()
        whole.update(path.name.encode() + file_hashes[path])
    return whole.hexdigest()[:16]
