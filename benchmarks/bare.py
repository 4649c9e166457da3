"""The bare engine: its driver in a plain loop. Prints the seconds spent stepping.

Usage: python bare.py ENGINE[:VARIANT] PROBLEM.json SETTINGS_JSON
"""

import os
import sys
from pathlib import Path
from time import perf_counter

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from runbench_drivers import wire
from runbench_drivers.imports import drivers_in

name, _, variant = sys.argv[1].partition(":")
kind = next(each for each in drivers_in(f"runbench_drivers.engines.{name}") if variant in ("", each.variant))
problem, settings = wire.decode(Path(sys.argv[2]).read_bytes()), wire.decode(sys.argv[3])
kind.load(settings.threads)
driver = kind(problem, settings)
driver.build()
driver.warm_up()
start = perf_counter()
for _ in range(problem.steps if driver.stepped else 1):
    driver.advance()
    driver.read_out()
print(perf_counter() - start, flush=True)
os._exit(0)
