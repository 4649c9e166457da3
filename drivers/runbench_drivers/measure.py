"""Times a built driver, step by step or one operation at a time."""

from __future__ import annotations

import gc
import math
from collections.abc import Callable, Iterator
from time import perf_counter, process_time
from typing import Any

from runbench_drivers.driver import Driver
from runbench_drivers.memory import MemoryWindow, resident_bytes, trim_heap
from runbench_drivers.ranks import World

Event = dict[str, Any]

# A functional can return in microseconds, so it is timed as the mean of the calls that fill this span.
FUNCTIONAL_SPAN_S = 0.2


class Measurement:
    def __init__(self, driver: Driver, world: World) -> None:
        self.driver = driver
        self.world = world
        self.operation = driver.settings.operation
        self.memory = MemoryWindow()
        self.gradient: list[float] | None = None
        self._calls = 1
        self._history: list[tuple[int, int]] = []  # terms and resident bytes after each step

    def prepare(self) -> None:
        """Do the work that the operation presupposes."""
        self.driver.warm_up()
        if self.operation in ("energy", "gradient"):
            self.driver.build_graph()
            build = self.driver.energy_functional if self.operation == "energy" else self.driver.gradient_functional
            self._functional: Callable[[], Any] = build()
            start = perf_counter()
            self._functional()
            self._calls = math.ceil(FUNCTIONAL_SPAN_S / max(self.world.gather(perf_counter() - start)))

    def baseline(self) -> int | None:
        self._settle()
        return _total(self.world.gather(resident_bytes()))

    def steps(self) -> Iterator[Event]:
        driver, steps = self.driver, self.driver.problem.steps
        if self.operation == "build_graph":
            yield self._window(steps, driver.build_graph, None) | {"value": driver.value()}
        elif self.operation in ("energy", "gradient"):
            yield self._window(steps, self._call_functional, None) | self._functional_result()
        elif self.operation == "propagate" or not driver.stepped:
            yield self._window(steps, self._advance_to_end, driver.value)
        else:
            for step in range(1, steps + 1):
                yield self._window(step, driver.advance, driver.value)

    def _advance_to_end(self) -> None:
        for _ in range(self.driver.problem.steps if self.driver.stepped else 1):
            self.driver.advance()

    def _call_functional(self) -> None:
        for _ in range(self._calls):
            self._result = self._functional()

    def _functional_result(self) -> Event:
        if self.operation == "energy":
            return {"value": float(self._result), "calls": self._calls}
        self.gradient = [float(slope) for slope in self._result[1]]
        return {
            "value": float(self._result[0]),
            "calls": self._calls,
            "gradient_norm": math.hypot(*self.gradient),
        }

    def _settle(self) -> None:
        self.driver.settle()
        gc.collect()
        if not self._heap_will_be_reused():
            trim_heap()

    def _heap_will_be_reused(self) -> bool:
        """While memory grows in step with the operator, trimmed pages would only be faulted back in on the clock."""
        if len(self._history) < 2:
            return False
        (terms_before, bytes_before), (terms, resident) = self._history[-2:]
        return terms > terms_before and resident * terms_before <= 1.5 * terms * bytes_before

    def _window(self, step: int, work: Callable[[], None], read: Callable[[], float] | None) -> Event:
        self._settle()
        self.memory.open()
        self.world.barrier()
        cpu_start, start = process_time(), perf_counter()
        work()
        self.driver.synchronize()
        advanced = perf_counter()
        value = float(read()) if read else None
        self.driver.synchronize()
        self.world.barrier()
        end, cpu_end = perf_counter(), process_time()
        peak, device_peak = self.memory.peak(), self.driver.device_peak_bytes()

        own = (end - start, cpu_end - cpu_start, peak, self.memory.process_peak())
        held = (int(self.driver.count_terms()), self.driver.native_bytes())
        self._history.append((held[0], resident_bytes() or 0))
        walls, cpus, peaks, process_peaks, terms, natives = zip(*self.world.gather(own + held), strict=True)
        return {
            "step": step,
            "wall_s": max(walls) / self._calls,
            "cpu_s": sum(cpus) / self._calls,
            "readout_s": end - advanced if read else None,
            "value": value,
            "terms": sum(terms),
            "peak_rss_bytes": _total(peaks),
            "peak_rank_rss_bytes": max(peaks) if len(peaks) > 1 and None not in peaks else None,
            "process_peak_rss_bytes": _total(process_peaks),
            "peak_device_bytes": device_peak,
            "native_bytes": _total(natives),
        }


def _total(amounts: Any) -> int | None:
    return None if None in amounts else int(sum(amounts))
