"""Times a built driver, step by step or one operation at a time."""

from __future__ import annotations

import gc
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from time import perf_counter, process_time
from typing import Any, NamedTuple

from runbench_drivers.cores import waits_by_thread
from runbench_drivers.driver import PROPAGATION, Driver
from runbench_drivers.memory import MemoryWindow, resident_bytes, trim_heap
from runbench_drivers.protocol import Progressed, Stepped
from runbench_drivers.ranks import World
from runbench_drivers.stretches import Stretches

# A functional can return in microseconds, so it is timed as the mean of the calls that fill this span.
FUNCTIONAL_SPAN_S = 0.2
_PROGRESS_INTERVAL_S = 0.02  # each report wakes the supervisor, which may take a core from the engine
_MOST_GROWTH_PER_TERM = 1.5  # beyond this, memory holds more than the operator accounts for


class _RankCost(NamedTuple):
    """What one rank measured in one window."""

    wall_s: float
    cpu_s: float
    waited_s: float | None
    peak_bytes: int | None
    process_peak_bytes: int | None
    terms: int | None
    native_bytes: int | None


class _Held(NamedTuple):
    """What this process held after a step."""

    terms: int
    resident_bytes: int


class _Interludes:
    """Looks at a step between its stretches, and keeps the time that this takes so that it can be left out."""

    def __init__(self, step: int, driver: Driver, memory: MemoryWindow, send: Callable[[Progressed], None]) -> None:
        self.step, self.driver, self.memory, self.send = step, driver, memory, send
        self.wall_s = self.cpu_s = 0.0
        self.peak_terms: int | None = None
        self.started = self._reported = perf_counter()

    @contextmanager
    def paused(self) -> Iterator[float]:
        """Leave a block's time out of the step's, and give it the time at which it began."""
        self.driver.synchronize()
        paused, cpu_paused = perf_counter(), process_time()
        yield paused
        self.cpu_s += process_time() - cpu_paused
        self.wall_s += perf_counter() - paused

    def look(self, share_of_gates: float) -> None:
        with self.paused() as now:
            terms = self.driver.count_terms()
            if terms is not None:
                terms = int(terms)
                self.peak_terms = max(terms, self.peak_terms or 0)
            if now - self._reported > _PROGRESS_INTERVAL_S:
                elapsed = now - self.started - self.wall_s
                self.send(Progressed(self.step, share_of_gates, elapsed, terms, self.peak_terms, self.memory.peak()))
                self._reported = now


class Measurement:
    """The clocks and the memory window around one driver's work."""

    def __init__(self, driver: Driver, world: World, stretches: Stretches, send: Callable[[Progressed], None]) -> None:
        self.stretches = stretches
        self.send = send
        self.driver = driver
        self.world = world
        self.operation = driver.settings.operation
        self.memory = MemoryWindow()
        self.gradient: tuple[float, ...] | None = None
        self._calls = 1
        self._history: list[_Held] = []

    def prepare(self) -> None:
        """Do the work that the operation presupposes."""
        self.driver.warm_up()
        if self.operation in ("energy", "gradient"):
            self.driver.build_graph()
            build = self.driver.energy_functional if self.operation == "energy" else self.driver.gradient_functional
            self._functional: Callable[[], Any] = build()
            start = perf_counter()
            self._functional()
            slowest = max(self.world.gather(perf_counter() - start))
            self._calls = math.ceil(FUNCTIONAL_SPAN_S / slowest)

    def baseline(self) -> int | None:
        """The resident size before the first step, summed over ranks."""
        self._settle()
        return _total(self.world.gather(resident_bytes()))

    def steps(self) -> Iterator[Stepped]:
        """A window for each step, or a single one for an operation or a one-call driver."""
        driver, steps = self.driver, self.driver.problem.steps
        if self.operation == "build_graph":
            yield self._window(steps, driver.build_graph, None)._replace(value=float(driver.read_out()))
        elif self.operation in ("energy", "gradient"):
            yield self._with_functional_result(self._window(steps, self._call_functional, None))
        elif self.operation == "propagate" or not driver.stepped:
            yield self._window(steps, self._advance_to_end, driver.read_out)
        else:
            for step in range(1, steps + 1):
                yield self._window(step, driver.advance, driver.read_out)

    def _advance_to_end(self) -> None:
        for _ in range(self.driver.problem.steps if self.driver.stepped else 1):
            self.driver.advance()

    def _call_functional(self) -> None:
        for _ in range(self._calls):
            self._result = self._functional()

    def _with_functional_result(self, window: Stepped) -> Stepped:
        if self.operation == "energy":
            return window._replace(value=float(self._result), calls=self._calls)
        value, slopes = self._result
        self.gradient = tuple(map(float, slopes))
        return window._replace(value=float(value), calls=self._calls, gradient_norm=math.hypot(*self.gradient))

    def _settle(self) -> None:
        self.driver.settle()
        gc.collect()
        if not self._heap_will_be_reused():
            trim_heap()

    def _heap_will_be_reused(self) -> bool:
        """While memory grows in step with the operator, trimmed pages would only be faulted back in on the clock."""
        if self.driver.method != PROPAGATION and self._history:  # a state's work space is needed again at every step
            return True
        if len(self._history) < 2:
            return False
        before, now = self._history[-2:]
        if now.terms <= before.terms:
            return False
        return now.resident_bytes * before.terms <= _MOST_GROWTH_PER_TERM * now.terms * before.resident_bytes

    def _window(self, step: int, work: Callable[[], None], read: Callable[[], float] | None) -> Stepped:
        """Time `work` and `read` together. With no `read`, the caller fills in the value."""
        self._settle()
        self.memory.open()
        interludes = _Interludes(step, self.driver, self.memory, self.send)
        self.stretches.on_progress = interludes.look
        self.stretches.off_the_clock = interludes.paused
        waits_before = waits_by_thread()
        self.world.barrier()
        cpu_start, start = process_time(), perf_counter()
        work()
        self.driver.synchronize()
        advanced = perf_counter()
        value = float(read()) if read else math.nan
        self.driver.synchronize()
        self.world.barrier()
        end, cpu_end = perf_counter(), process_time()
        waits = [wait - waits_before.get(thread, 0.0) for thread, wait in waits_by_thread().items()]
        peak, device_peak = self.memory.peak(), self.driver.device_peak_bytes()

        own = _RankCost(
            wall_s=end - start - interludes.wall_s,
            cpu_s=cpu_end - cpu_start - interludes.cpu_s,
            waited_s=sum(waits) if waits else None,
            peak_bytes=peak,
            process_peak_bytes=self.memory.process_peak(),
            terms=self.driver.count_terms(),
            native_bytes=self.driver.native_bytes(),
        )
        self._history.append(_Held(int(own.terms or 0), resident_bytes() or 0))
        ranks = self.world.gather(own)
        peaks = [rank.peak_bytes for rank in ranks]
        total_peak = _total(peaks)
        return Stepped(
            step=step,
            wall_s=max(rank.wall_s for rank in ranks) / self._calls,
            cpu_s=sum(rank.cpu_s for rank in ranks) / self._calls,
            readout_s=end - advanced if read else None,
            value=value,
            terms=_total([rank.terms for rank in ranks]),
            peak_terms=self._peak_terms(interludes.peak_terms, own.terms),
            peak_rss_bytes=total_peak,
            peak_rank_rss_bytes=max(filter(None, peaks)) if total_peak and len(ranks) > 1 else None,
            process_peak_rss_bytes=_total([rank.process_peak_bytes for rank in ranks]),
            peak_device_bytes=device_peak,
            native_bytes=_total([rank.native_bytes for rank in ranks]),
            waited_s=own.waited_s and sum(rank.waited_s or 0.0 for rank in ranks) / self._calls,
            kept_norm=self._at_the_end(step, self.driver.kept_norm),
            error_bound=self._at_the_end(step, self.driver.error_bound),
        )

    def _at_the_end(self, step: int, read: Callable[[], float | None]) -> float | None:
        """Return what truncation has cost, after the last step. One rank of several would know only its share."""
        if step < self.driver.problem.steps or self.operation or self.world.communicator is not None:
            return None
        amount = read()
        return float(amount) if amount is not None and math.isfinite(amount) else None

    def _peak_terms(self, between_stretches: int | None, at_end: int | None) -> int | None:
        """Unknown unless the step was seen from the inside, by us or by the engine. Ranks peak at different times."""
        seen = [count for count in (between_stretches, self.driver.count_peak_terms()) if count is not None]
        if not seen or self.world.communicator is not None:
            return None
        return int(max(*seen, at_end or 0))


def _total(amounts: Sequence[int | None]) -> int | None:
    """The sum over ranks, which is unknown if any rank's share is."""
    if None in amounts:
        return None
    return int(sum(filter(None, amounts)))
