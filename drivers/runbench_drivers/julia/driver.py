"""Starting Julia, and the warm-up."""

from __future__ import annotations

import os
import random
from collections.abc import Iterable
from math import inf
from pathlib import Path
from typing import Any, ClassVar

from runbench_drivers.driver import Driver
from runbench_drivers.julia import project
from runbench_drivers.places import shipped
from runbench_drivers.problem import Gate, Rotation, Term

# Threaded code is compiled only when a sum is large enough to split. Random rotations on this many qubits
# or modes fill one that is, and no more.
WARM_UP_WIDTH = {"pauli": 9, "majorana": 10}
WARM_UP_GATES = 50
# This cuts some of that sum's terms, and leaves enough for every thread.
ZONE_CHECK_ATOL = 1e-4
ZONE_CHECK_TOLERANCE = 1e-10


class JuliaDriver(Driver):
    """Its other half is `julia/<name>/driver.jl`."""

    quantities = ("expectation", "autocorrelation")
    threaded = True
    thread_variable = "JULIA_NUM_THREADS"
    julia: ClassVar[Any]
    collect_garbage: ClassVar[Any]

    @classmethod
    def installation(cls) -> tuple[str, list[str]]:
        marker = project.read_marker(cls.name)
        sources = [str(path) for folder in marker.sources for path in sorted(Path(folder).rglob("*.jl"))]
        return marker.version, [marker.manifest, *sources]

    @classmethod
    def companions(cls) -> list[str]:
        return [cls._julia_half(), project.__file__]

    @classmethod
    def _julia_half(cls) -> str:
        return str(shipped("julia") / cls.name / "driver.jl")

    @classmethod
    def load(cls, threads: int) -> None:
        marker = project.read_marker(cls.name)
        super().load(threads)
        os.environ.update(
            project.environment(marker.depot, marker.cpu_target),
            JULIA_PKG_OFFLINE="true",
            PYTHON_JULIACALL_EXE=marker.julia,  # with both named, juliapkg resolves nothing
            PYTHON_JULIACALL_PROJECT=marker.project,
            PYTHON_JULIACALL_HANDLE_SIGNALS="yes",  # else threads segfault
            PYTHON_JULIACALL_THREADS=project.thread_option(marker.julia_version, threads),
        )
        from juliacall import Main

        cls.julia = Main.include(cls._julia_half())
        cls.collect_garbage = Main.GC.gc

    def start(self, observable: Iterable[Term], gates: Iterable[Gate], atol: float, cutoff: float) -> Any:
        """The Julia object that holds one propagation. An infinite `cutoff` is none."""
        raise NotImplementedError

    def divided(self, run: Any, gates: tuple[Gate, ...], cutoff: float) -> list[Any]:
        """`run` as one such object for each stretch, all on its sum."""
        return [run]

    def kinds_of_gate(self) -> list[Gate]:
        """One of the problem's gates for each type that Julia will compile for."""
        raise NotImplementedError

    def uses_zones(self) -> bool:
        """Newer libraries can give each thread zones of the sum, which is quicker than sharing one vector."""
        return self.settings.threads > 1 and bool(self.julia.has_zones())

    def _start_as_timed(self, observable: Iterable[Term], gates: Iterable[Gate], atol: float, cutoff: float) -> Any:
        run = self.start(observable, gates, atol, cutoff)
        return self.julia.in_zones(run) if self.uses_zones() else run

    def build(self) -> None:
        # This may define a type, which only later calls into Julia can use.
        self.julia.string_type(self.problem.num_qubits)
        cutoff = float("inf" if self.settings.cutoff is None else self.settings.cutoff)
        self.run = self._start_as_timed(self.problem.observable, self.problem.gates, self.settings.atol, cutoff)
        self.runs = self.divided(self.run, self.problem.gates, cutoff)
        if self.problem.overlap_with:
            self.weights = self.julia.by_string(self.problem.num_qubits, list(self.problem.overlap_with))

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
        kinds, real = self.kinds_of_gate(), (self.run, self.runs)
        # Gates apply from the end, so each kind meets the large sum and has a rotation after it.
        every_kind = [scramble[0], *kinds, *scramble]
        if self.uses_zones():
            self._check_zones(every_kind, width)
        for observable, gates in (
            ([Term(*string(), 1.0)], every_kind),
            (list(self.problem.observable), kinds),
        ):
            self.run = self._start_as_timed(observable, gates, 1e-100, cutoff)
            self.runs = [self.run]
            for call in (self.advance, self.read_out, self.count_terms, self.native_bytes):
                call()
        self.run, self.runs = real
        for _ in range(3):  # Julia hands pages back only after they have stayed free for a collection
            self.settle()

    def _check_zones(self, gates: list[Gate], width: int) -> None:
        """The correctness check runs on one thread, and so on one vector. Zones must give what that gives."""
        observable = [Term("", (0, 1), 1.0)]
        if self.problem.family == "pauli":
            # From weight 1 the cutoff would cut every product with these rotations, and from weight 2 none.
            sites = tuple(range(min(3, width)))
            observable = [Term("Z" * len(sites), sites, 1.0)]
        cutoff = inf if self.settings.cutoff is None else float(max(2, width - 1))
        terms, value = self._result(self.start(observable, gates, ZONE_CHECK_ATOL, cutoff))
        zone_terms, zone_value = self._result(self._start_as_timed(observable, gates, ZONE_CHECK_ATOL, cutoff))
        if zone_terms != terms or not abs(zone_value - value) <= ZONE_CHECK_TOLERANCE:
            raise RuntimeError(
                f"in zones, {self.name} gives {zone_terms} terms and the value {zone_value:.12g} "
                f"where one vector gives {terms} and {value:.12g}; use --threads 1"
            )

    def _result(self, run: Any) -> tuple[int, float]:
        self.julia.advance(run)
        return int(self.julia.count_terms(run)), float(self.julia.value(run))

    def advance(self) -> None:
        for run in self.stretches.in_turn(self.runs):
            self.julia.advance(run)

    def value(self) -> float:
        return float(self.julia.value(self.run))

    def overlap(self) -> float:
        return float(self.julia.overlap(self.run, self.weights))

    def count_terms(self) -> int:
        return int(self.julia.count_terms(self.run))

    def squared_norm(self) -> float:
        return float(self.julia.squared_norm(self.run)) - self.squared_constant()

    def native_bytes(self) -> int:
        return int(self.julia.native_bytes(self.run))

    def settle(self) -> None:
        self.collect_garbage()
