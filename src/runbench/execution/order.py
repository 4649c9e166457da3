"""Which points go first, and which are not worth trying."""

from __future__ import annotations

import math
from collections import defaultdict

from runbench import units
from runbench.execution.agenda import PlannedPoint, has_higher_limit
from runbench.groups import group
from runbench.records.schema import LIMITS, Record


def longest_first(items: list[PlannedPoint]) -> list[PlannedPoint]:
    """A race with repeats moves as a whole, so that its engines stay interleaved."""
    races = group(items, lambda item: (item.point.problem.hash, item.point.atol, item.point.operation)).values()
    blocks = [
        block
        for race in races
        for block in ([race] if any(item.point.repeat for item in race) else [[item] for item in race])
    ]
    blocks.sort(key=lambda block: max(map(_expected_cost, block)), reverse=True)
    return [item for block in blocks for item in block]


def _expected_cost(item: PlannedPoint) -> float:
    problem, tightness = item.point.problem, 1 / math.sqrt(item.point.atol or 1e-12)
    return item.engine.relative_cost * problem.num_qubits * problem.steps * tightness / (item.threads or 1)


class LimitsHit:
    def __init__(self) -> None:
        self._by_chain: dict[object, dict[tuple[str, float], Record]] = defaultdict(dict)

    def note(self, item: PlannedPoint, record: Record) -> None:
        if record.status in LIMITS:
            self._by_chain[item.point.chain].setdefault((record.size, item.point.atol), record)

    def cause_to_skip(self, item: PlannedPoint) -> str | None:
        """Set if the engine has hit a limit, no lower than this point's, on an easier point."""
        point, size = item.point, item.point.problem.size
        for (failed_size, atol), record in self._by_chain[point.chain].items() if point.skip_after_fail else ():
            fits_inside = all(a <= b for a, b in zip(_sides(failed_size), _sides(size), strict=True))
            easier = fits_inside and atol >= point.atol and (failed_size, atol) != (size, point.atol)
            if easier and not has_higher_limit(item, record):
                where = failed_size if failed_size != size else f"atol {units.threshold(atol)}"
                limit = "time" if record.status == "timeout" else "memory"
                return f"it hit the {limit} limit at {where}; --no-skip-after-fail tries it anyway"
        return None


def _sides(size: str) -> list[int]:
    return sorted(map(int, size.split("x")))
