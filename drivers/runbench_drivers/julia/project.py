"""The marker that `runbench setup` leaves, from which a run finds Julia and its packages."""

from __future__ import annotations

import json
import os
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from runbench_drivers.driver import Unavailable
from runbench_drivers.places import cache_folder, shipped

INSTALL_JULIACALL = "pip install juliacall==0.9.34"


class Marker(NamedTuple):
    """One engine's Julia project, as it was when it was set up."""

    julia: str
    julia_version: str
    cpu_target: str  # what its packages were precompiled for
    project: str
    depot: str | None
    version: str
    pythoncall: str
    manifest: str
    sources: list[str]  # folders
    checksum: int  # of the Julia binary and the manifest
    requirements: str | None  # the shipped Project.toml that was installed; None for the user's own project


def marker_path(name: str) -> Path:
    return cache_folder() / "julia" / f"{name}.json"


def requirements(name: str) -> str:
    return (shipped("julia") / name / "Project.toml").read_text(encoding="utf-8")


def checksum(*paths: str) -> int:
    return zlib.crc32(b"".join(Path(path).read_bytes() for path in paths))


def juliacall_version() -> str | None:
    from importlib import metadata

    try:
        return metadata.version("juliacall")
    except metadata.PackageNotFoundError:
        return None


def version_numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def thread_option(julia_version: str, threads: int) -> str:
    """Exactly `threads`. From 1.12 on Julia adds an interactive thread unless told ",0", which earlier ones refuse."""
    if version_numbers(julia_version) >= [1, 12]:
        return f"{threads},0"
    return str(threads)


def environment(depot: str | None, cpu_target: str) -> dict[str, str]:
    return {
        "JULIA_CPU_TARGET": cpu_target,  # for code cached on disk only; a run compiles its own for the CPU it is on
        "JULIA_DEPOT_PATH": depot or os.pathsep,  # an empty entry stands for the default
        "JULIA_LOAD_PATH": os.pathsep.join(["@", "@stdlib"]),
        "JULIA_CONDAPKG_BACKEND": "Null",
    }


def read_marker(name: str) -> Marker:
    if (juliacall := juliacall_version()) is None:
        raise Unavailable("juliacall is not installed")
    try:
        marker = Marker(**json.loads(marker_path(name).read_bytes()))
        unchanged = marker.checksum == checksum(marker.julia, marker.manifest)
    except TypeError:  # the marker has other fields
        raise Unavailable("its Julia project is not set up for this version of runbench") from None
    except (OSError, ValueError):
        raise Unavailable("its Julia project is not set up") from None
    if marker.pythoncall != juliacall:
        raise Unavailable(f"it was set up for juliacall {marker.pythoncall}, but {juliacall} is installed")
    if not unchanged or not all(Path(folder).is_dir() for folder in marker.sources):
        raise Unavailable("Julia or its packages have changed since they were set up")
    if marker.requirements not in (None, requirements(name)):
        raise Unavailable("this version of runbench needs other Julia packages")
    return marker
