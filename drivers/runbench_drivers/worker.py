"""Runs one job and reports on it, a JSON line per event."""

from __future__ import annotations

import gc
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

from runbench_drivers.driver import Driver, Settings, TermBudgetReached, Unavailable, Unsupported
from runbench_drivers.imports import drivers_in
from runbench_drivers.measure import Event, Measurement
from runbench_drivers.problem import Problem
from runbench_drivers.ranks import MpiWorld, World


class Worker:
    def __init__(self, job: dict[str, Any]) -> None:
        self.job = job
        self.world = World()

    def events(self) -> Iterator[Event]:
        start = perf_counter()
        drivers = drivers_in(self.job["source"])
        if self.job["task"] == "describe":
            from runbench_drivers.describe import declaration, installation

            yield {"event": "done", "drivers": [declaration(each) | installation(each) for each in drivers]}
            return
        driver = next(each for each in drivers if each.variant == self.job["variant"])
        if self.job["task"] == "probe":
            self._load(driver, threads=1, ranks=1)
            yield {"event": "done"}
            return
        settings = Settings(**self.job["settings"])
        self._load(driver, settings.threads, self.job["ranks"])
        yield from self._run(driver, settings, import_s=perf_counter() - start)

    def _load(self, driver: type[Driver], threads: int, ranks: int) -> None:
        try:
            driver.load(threads)
            if ranks > 1:
                self.world = MpiWorld(driver, ranks)
        except ImportError as error:
            raise Unavailable(f"{driver.name} does not import: {error}") from error

    def _run(self, driver_class: type[Driver], settings: Settings, import_s: float) -> Iterator[Event]:
        start = perf_counter()
        driver = driver_class(Problem.from_json(self.job.pop("problem")), settings, self.world.communicator)
        driver.build()
        built = perf_counter()
        measurement = Measurement(driver, self.world)
        measurement.prepare()
        startup = {"import_s": import_s, "setup_s": built - start, "warm_up_s": perf_counter() - built}
        gc.collect()
        gc.freeze()  # the collection before each step then skips everything that was imported
        yield {
            "event": "ready",
            "startup": startup,
            "baseline_rss_bytes": measurement.baseline(),
            "processes": self.world.gather([os.uname().nodename, os.getpid()]),
            "device_uuid": driver.device_uuid(),
        }
        for step in measurement.steps():
            yield {"event": "step"} | step
        if not self.job["export"]:
            yield {"event": "done"}
            return
        terms = driver.export() if settings.operation is None else None
        exported = None if terms is None else [(p, list(map(int, q)), float(c)) for p, q, c in terms]
        yield {"event": "done", "terms": exported, "gradient": measurement.gradient}


def _failure(error: BaseException) -> Event:
    if isinstance(error, Unavailable | Unsupported):
        status = "unavailable" if isinstance(error, Unavailable) else "unsupported"
        return {"event": "failed", "status": status, "detail": str(error)}
    if isinstance(error, MemoryError | TermBudgetReached):
        return {
            "event": "failed",
            "status": "out_of_memory",
            "detail": str(error) or "an allocation was refused",
        }
    import traceback

    traceback.print_exception(error)
    return {"event": "failed", "status": "error", "detail": f"{type(error).__name__}: {error}"}


def main(job_path: str) -> None:
    # MPI launchers forward only the standard streams. So the original standard output carries the
    # events, and whatever the engine prints joins standard error in the log.
    pipe = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # an idle pool spins, which would count as the engine's CPU time

    def send(event: Event) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        print(json.dumps(event), file=pipe, flush=True)
        os.sched_yield()  # the kernel tends to wake the supervisor on this core; let it run before the clock does

    worker = Worker(json.loads(Path(job_path).read_bytes()))
    try:
        for event in worker.events():
            if worker.world.rank == 0:
                send(event)
    except BaseException as error:  # a Rust panic is no Exception
        send(_failure(error))
        worker.world.leave(1)
    worker.world.leave(0)
