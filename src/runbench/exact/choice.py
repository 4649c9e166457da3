"""Chooses the cheapest way to exact values and follows it, as a driver, so that a reference is limited like any point.

There is a variant for each solver that holds a light cone whole. `settings.atol` is the largest bound on the error
that will do.
"""

from __future__ import annotations

import math
import pkgutil
from time import monotonic

from runbench_drivers.driver import Driver, Unsupported
from runbench_drivers.reference.offers import QUICK_S, Offer

# In the order of what it costs to learn their cost. They are only named, so that the usual case imports neither.
_OTHER_WAYS = ("runbench.exact.propagation", "runbench.exact.contraction")


class Cheapest(Driver):
    """The first `advance` does all the work. After it, `method` names the way that was taken."""

    whole_cones: str  # the first way to be priced, as module:name

    @classmethod
    def load(cls, threads: int) -> None:
        """Import the first way before the time limit begins, which may be shorter than that takes."""
        pkgutil.resolve_name(cls.whole_cones).load(threads)

    def build(self) -> None:
        self.values: list[float] = []
        self.steps_done = 0

    def advance(self) -> None:
        if not self.values:
            offer = self._cheapest_offer()
            self.method, self.bound = offer.method, offer.bound
            self.values = offer.values(self.stretches.on_progress)
        self.steps_done += 1

    def read_out(self) -> float:
        return self.values[self.steps_done - 1]

    def error_bound(self) -> float:
        return self.bound

    def _cheapest_offer(self) -> Offer:
        """Ask each way to beat the time that is left and the best offer so far, until one is quick."""
        deadline = monotonic() + (self.settings.timeout_s or math.inf)
        best: Offer | None = None
        causes = []
        for way in (self.whole_cones, *_OTHER_WAYS):
            seconds = deadline - monotonic()
            if best:  # leave time to take that offer after all
                seconds = min(best.seconds, seconds - best.seconds)
            try:
                offer = pkgutil.resolve_name(way).offer(self.problem, self.settings, max(0.0, seconds))
            except Unsupported as refusal:
                causes.append(str(refusal))
                continue
            if best is None or offer.seconds < best.seconds:
                best = offer
            if best.seconds < QUICK_S:
                break
        if best is None:
            raise Unsupported("; ".join(causes))
        return best


class WithAer(Cheapest):
    name = "exact"
    variant = "aer"
    whole_cones = "runbench_drivers.reference.by_aer:BY_AER"


class WithNumPy(Cheapest):
    name = "exact"
    variant = "numpy"
    whole_cones = "runbench.exact.numpy_cones:STATE_VECTOR"


class WithOperator(Cheapest):
    name = "exact"
    variant = "operator"
    whole_cones = "runbench.exact.numpy_cones:OPERATOR"
