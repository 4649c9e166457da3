"""Runs one job and reports on it, a JSON line per event."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter

from runbench_drivers import wire
from runbench_drivers.driver import Driver, Settings, TermBudgetReached, Unavailable, Unsupported
from runbench_drivers.imports import drivers_in
from runbench_drivers.measure import Measurement
from runbench_drivers.problem import Problem, Term
from runbench_drivers.protocol import DescribeJob, Done, Event, Failed, Job, LoadJob, Process, Ready, RunJob, Startup
from runbench_drivers.ranks import Guard, MpiWorld, World
from runbench_drivers.replay import Replayed
from runbench_drivers.stretches import Stretches


class Worker:
    """One job, on one rank."""

    def __init__(self, send: Callable[[Event], None], event_pipe: int) -> None:
        self.send = send
        self.event_pipe = event_pipe
        self.world = World()

    def events(self, job: Job) -> Iterator[Event]:
        start = perf_counter()
        drivers = drivers_in(job.source)
        if isinstance(job, DescribeJob):
            from runbench_drivers.describe import describe

            yield describe(drivers)
            return
        driver = next(each for each in drivers if each.variant == job.variant)
        if isinstance(job, LoadJob):
            self._load(driver)
            yield Done(device_uuid=_device_uuid(driver))
            return
        self._load(driver, job)
        yield from self._run(driver, job, import_s=perf_counter() - start)

    def _load(self, driver: type[Driver], job: RunJob | None = None) -> None:
        # It is kept, since a guard ends when its pipe closes.
        self.guard = Guard(job.settings.memory_limit, self.event_pipe) if job and job.ranks > 1 else None
        try:
            driver.load(job.settings.threads if job else 1)
            if job and self.guard:
                self.world = MpiWorld(driver, job.ranks, job.cpus, self.guard)
        except ImportError as error:
            raise Unavailable(f"{driver.name} does not import: {error}") from error

    def _run(self, driver_class: type[Driver], job: RunJob, import_s: float) -> Iterator[Event]:
        start = perf_counter()
        driver = driver_class(job.problem, job.settings, self.world.communicator)
        if job.replay:
            driver = Replayed(driver)
        may_cut = job.settings.operation is None and job.ranks == 1
        stretches = driver.stretches = Stretches(job.stretches if may_cut else 1, at_any_cost=job.export)
        driver.build()
        built = perf_counter()
        measurement = Measurement(driver, self.world, stretches, self.send)
        measurement.prepare()
        startup = Startup(import_s=import_s, setup_s=built - start, warm_up_s=perf_counter() - built)
        gc.collect()
        gc.freeze()  # the collection before each step then skips everything that was imported
        yield Ready(
            startup=startup,
            baseline_rss_bytes=measurement.baseline(),
            processes=tuple(self.world.gather(Process(os.uname().nodename, os.getpid()))),
            device_uuid=driver.device_uuid(),
        )
        yield from measurement.steps()
        if job.export:
            yield Done(terms=_exported_terms(driver), gradient=measurement.gradient)
        else:
            yield Done(method=driver.method)


def _device_uuid(driver: type[Driver]) -> str | None:
    """The GPU that a loaded driver would use, if it can tell before it has built a problem."""
    nothing = Problem(driver.families[0], num_qubits=1, gates=(), steps=1, observable=(), occupied=())
    settings = Settings(atol=0.0, cutoff=None, cutoff_kind="weight", threads=1, memory_limit=0)
    try:
        return driver(nothing, settings).device_uuid()
    except Exception:  # it is asked again after `build`, where a real fault is reported
        return None


def _exported_terms(driver: Driver) -> tuple[Term, ...] | None:
    """In plain Python numbers, whatever kind the engine holds."""
    terms = driver.export() if driver.settings.operation is None else None
    if terms is None:
        return None
    return tuple(Term(letters, tuple(map(int, sites)), float(coefficient)) for letters, sites, coefficient in terms)


def _failure(error: BaseException) -> Failed:
    if isinstance(error, Unavailable):
        return Failed("unavailable", str(error))
    if isinstance(error, Unsupported):
        return Failed("unsupported", str(error))
    if isinstance(error, MemoryError | TermBudgetReached):
        return Failed("out_of_memory", str(error) or "an allocation was refused")
    import traceback

    traceback.print_exception(error)
    return Failed("error", f"{type(error).__name__}: {error}")


def main(job_path: str) -> None:
    # MPI launchers forward only the standard streams. So the original standard output carries the
    # events, and whatever the engine prints joins standard error in the log.
    pipe = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # an idle pool spins, which would count as the engine's CPU time

    def send(event: Event) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        print(wire.encode(event), file=pipe, flush=True)
        os.sched_yield()  # the kernel tends to wake the supervisor on this core; let it run before the clock does

    worker = Worker(send, pipe.fileno())
    try:
        for event in worker.events(wire.decode(Path(job_path).read_bytes())):
            if worker.world.rank == 0:
                send(event)
    except BaseException as error:  # a Rust panic is no Exception
        send(_failure(error))
        worker.world.leave(1)
    worker.world.leave(0)
