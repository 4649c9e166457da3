"""What a way to exact values is asked, and what it answers before it does the work."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

Report = Callable[[float], None]  # hears the share of the work that is done

# A way that takes less than this is taken at once, since pricing another would cost about as much.
QUICK_S = 1.0


class Offer(NamedTuple):
    """Values that can be had at a known cost. A way that has none to offer raises `Unsupported` with the cause."""

    method: str  # completes "the exact …"
    seconds: float
    values: Callable[[Report], list[float]]  # works out the value after each step
    bound: float = 0.0  # on the error of any of them
