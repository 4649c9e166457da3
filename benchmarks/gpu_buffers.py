"""Times both cuPauliProp variants beside a plain loop that allocates an expansion for every gate.

Needs an NVIDIA GPU: `uv run --extra cuda12 python benchmarks/gpu_buffers.py`.
"""

from __future__ import annotations

import argparse
import math
import sys
from statistics import median
from time import perf_counter
from typing import NamedTuple

from runbench.problems.specifying import specify
from runbench_drivers import Problem, Settings, Unavailable
from runbench_drivers.engines.cupauliprop import CuPauliProp, CuPauliPropBindings


class PlainLoop(CuPauliProp):
    """What a user's first script would do."""

    def advance(self) -> None:
        for call in self.step:
            self.sum = self.sum.apply_operator(call.operator, call.truncation, adjoint=call.adjoint)


KINDS = {"plain": PlainLoop, "default": CuPauliProp, "bindings": CuPauliPropBindings}


class Result(NamedTuple):
    """One timed run."""

    seconds: float
    terms: int
    value: float


def measure(kind: type[CuPauliProp], problem: Problem, atol: float) -> Result:
    """The plain loop gets CuPy's default pool, as a user's script would."""
    cupy = kind.cupy
    cupy.get_default_memory_pool().free_all_blocks()
    cupy.cuda.runtime.deviceSynchronize()
    cupy.cuda.runtime.memPoolTrimTo(kind.pool, 0)
    cupy.cuda.set_allocator(cupy.get_default_memory_pool().malloc if kind is PlainLoop else cupy.cuda.malloc_async)
    driver = kind(problem, Settings(atol, None, "weight", threads=1, memory_limit=0))
    driver.build()
    driver.warm_up()
    driver.synchronize()
    start = perf_counter()
    for _ in range(problem.steps):
        driver.advance()
        value = driver.value()
    driver.synchronize()
    return Result(perf_counter() - start, driver.count_terms(), value)


def compare(size: str, problem: Problem, atol: float, repeats: int) -> str:
    """A row of the table. The kinds take turns, and each must give the plain loop's result."""
    runs: dict[str, list[Result]] = {name: [] for name in KINDS}
    for _ in range(repeats):
        for name, kind in KINDS.items():
            result = measure(kind, problem, atol)
            runs[name].append(result)
            expected = runs["plain"][0]
            if result.terms != expected.terms or not math.isclose(result.value, expected.value, abs_tol=1e-9):
                sys.exit(f"size {size}: {name} gives {result}, against the plain {expected}")
    plain, default, bindings = (median(result.seconds for result in runs[name]) for name in KINDS)
    times = f"{plain:>10.3f} {default:>10.3f} {bindings:>10.3f}"
    return f"{size:>6} {expected.terms:>12,} {times} {plain / default:>14.2f} {plain / bindings:>14.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["6", "8", "10"])
    parser.add_argument("--steps", type=int, default=21)
    parser.add_argument("--atol", type=float, default=1e-6)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if min(options.steps, options.repeats) < 1:
        parser.error("--steps and --repeats must be at least 1")
    try:
        CuPauliProp.installation()
        CuPauliProp.load(threads=1)
        CuPauliPropBindings.load(threads=1)
    except Unavailable as cause:
        sys.exit(f"cuPauliProp is unavailable: {cause}")

    times = " ".join(f"{name + ' s':>10}" for name in KINDS)
    print(f"{'size':>6} {'terms':>12} {times} {'plain/default':>14} {'plain/bindings':>14}")
    for size in options.sizes:
        problem = specify("tfim", size, options.steps).build()
        print(compare(size, problem, options.atol, options.repeats), flush=True)


if __name__ == "__main__":
    main()
