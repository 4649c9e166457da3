"""Times the cuPauliProp driver beside a plain loop that allocates an expansion for every gate.

Needs an NVIDIA GPU: `uv run --extra cuda12 python benchmarks/gpu_buffers.py`.
"""

from __future__ import annotations

import argparse
import math
import sys
from statistics import median
from time import perf_counter

from runbench.problems.specifying import specify
from runbench_drivers import Problem, Settings, Unavailable
from runbench_drivers.engines.cupauliprop import CuPauliProp


class PlainLoop(CuPauliProp):
    def advance(self) -> None:
        for gate, adjoint, truncation in self.step:
            self.sum = self.sum.apply_operator(gate, truncation, adjoint=adjoint)


def measure(kind: type[CuPauliProp], problem: Problem, atol: float) -> tuple[float, int, float]:
    """Seconds, terms and value. The plain loop gets CuPy's default pool, as a user's script would."""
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
    return perf_counter() - start, driver.count_terms(), value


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
    except Unavailable as cause:
        sys.exit(f"cuPauliProp is unavailable: {cause}")

    print(f"{'size':>6} {'terms':>12} {'driver s':>10} {'plain s':>10} {'plain/driver':>13}")
    for size in options.sizes:
        problem = specify("tfim", size, options.steps).build()
        pairs = [
            [measure(kind, problem, options.atol) for kind in (CuPauliProp, PlainLoop)] for _ in range(options.repeats)
        ]
        (_, terms, value), (_, plain_terms, plain_value) = pairs[0]
        if terms != plain_terms or not math.isclose(value, plain_value, abs_tol=1e-9):
            sys.exit(f"size {size}: {terms} terms and {value}, against the plain {plain_terms} and {plain_value}")
        ours, plain = (median(seconds for seconds, _, _ in runs) for runs in zip(*pairs, strict=True))
        print(f"{size:>6} {terms:>12,} {ours:>10.3f} {plain:>10.3f} {plain / ours:>13.2f}", flush=True)


if __name__ == "__main__":
    main()
