"""What the Julia engines share: the marker that `runbench setup` leaves, starting Julia, and the warm-up.

Nothing here may import hashlib or ssl: their OpenSSL would be loaded in place of the one that Julia needs.
"""

from __future__ import annotations

import json
import os
import random
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from runbench_drivers.driver import Driver, Unavailable
from runbench_drivers.places import cache_folder, shipped
from runbench_drivers.problem import Gate, Rotation, Term

# Threaded code is compiled only when a sum is large enough to split. Random rotations on this many qubits
# or modes fill one that is, and no more.
WARM_UP_WIDTH = {"pauli": 9, "majorana": 10}
WARM_UP_GATES = 50


class Marker(NamedTuple):
    julia: str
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


def environment(depot: str | None) -> dict[str, str]:
    return {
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
    except (OSError, ValueError, TypeError):
        raise Unavailable("its Julia project is not set up") from None
    if marker.pythoncall != juliacall:
        raise Unavailable(f"it was set up for juliacall {marker.pythoncall}, but {juliacall} is installed")
    if not unchanged or not all(Path(folder).is_dir() for folder in marker.sources):
        raise Unavailable("Julia or its packages have changed since they were set up")
    if marker.requirements not in (None, requirements(name)):
        raise Unavailable("this version of runbench needs other Julia packages")
    return marker


class JuliaDriver(Driver):
    """Its other half is `julia/<name>/driver.jl`."""

    threaded = True
    thread_variable = "JULIA_NUM_THREADS"
    julia: ClassVar[Any]
    collect_garbage: ClassVar[Any]

    @classmethod
    def installation(cls) -> tuple[str, list[str]]:
        marker = read_marker(cls.name)
        sources = [str(path) for folder in marker.sources for path in sorted(Path(folder).rglob("*.jl"))]
        return marker.version, [marker.manifest, *sources]

    @classmethod
    def companions(cls) -> list[str]:
        return [str(shipped("julia") / cls.name / "driver.jl")]

    @classmethod
    def load(cls, threads: int) -> None:
        marker = read_marker(cls.name)
        super().load(threads)
        os.environ.update(
            environment(marker.depot),
            JULIA_PKG_OFFLINE="true",
            PYTHON_JULIACALL_EXE=marker.julia,  # with both named, juliapkg resolves nothing
            PYTHON_JULIACALL_PROJECT=marker.project,
            PYTHON_JULIACALL_HANDLE_SIGNALS="yes",  # else threads segfault
            PYTHON_JULIACALL_THREADS=f"{threads},0",  # an interactive thread would be one more than asked
        )
        from juliacall import Main

        cls.julia = Main.include(*cls.companions())
        cls.collect_garbage = Main.GC.gc

    def start(self, observable: Iterable[Term], gates: Iterable[Gate], atol: float, cutoff: float) -> Any:
        """The Julia object that holds one propagation. An infinite `cutoff` is none."""
        raise NotImplementedError

    def kinds_of_gate(self) -> list[Gate]:
        """One of the problem's gates for each type that Julia will compile for."""
        raise NotImplementedError

    def build(self) -> None:
        # This may define a type, which only later calls into Julia can use.
        self.julia.string_type(self.problem.num_qubits)
        cutoff = float("inf" if self.settings.cutoff is None else self.settings.cutoff)
        self.run = self.start(self.problem.observable, self.problem.gates, self.settings.atol, cutoff)

    def warm_up(self) -> None:
        draw = random.Random(0)
        width = min(self.problem.num_qubits, WARM_UP_WIDTH[self.problem.family])

        def string() -> tuple[str, tuple[int, ...]]:
            if self.problem.family == "pauli":
                return "".join(draw.choices("XYZ", k=width)), tuple(range(width))
            return "", tuple(sorted(draw.sample(range(2 * width), 2 * draw.randint(1, width))))

        scramble = [Rotation(*string(), 0.7) for _ in range(WARM_UP_GATES)]
        # Whether there is a cutoff can change the types, so this is one that cuts nothing.
        cutoff = float("inf" if self.settings.cutoff is None else 2 * self.problem.num_qubits)
        kinds, real = self.kinds_of_gate(), self.run
        # Gates apply from the end, so each kind meets the large sum and has a rotation after it.
        for observable, gates in (
            ([Term(*string(), 1.0)], [scramble[0], *kinds, *scramble]),
            (list(self.problem.observable), kinds),
        ):
            self.run = self.start(observable, gates, 1e-100, cutoff)
            for call in (self.advance, self.value, self.count_terms, self.native_bytes):
                call()
        self.run = real
        for _ in range(3):  # Julia hands pages back only after they have stayed free for a collection
            self.settle()

    def advance(self) -> None:
        self.julia.advance(self.run)

    def value(self) -> float:
        return float(self.julia.value(self.run))

    def count_terms(self) -> int:
        return int(self.julia.count_terms(self.run))

    def native_bytes(self) -> int:
        return int(self.julia.native_bytes(self.run))

    def settle(self) -> None:
        self.collect_garbage()
