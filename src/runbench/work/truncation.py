"""The one setting that an engine's accuracy is swept by: a threshold, a bond dimension, its own, or none."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

from runbench import units
from runbench_drivers.driver import PROPAGATION as PROPAGATION

if TYPE_CHECKING:
    from runbench.work.fields import RunFields

THRESHOLD = "atol"
BOND_DIMENSION = "bond_dimension"
_WORDS = {THRESHOLD: "threshold", BOND_DIMENSION: "bond dimension"}


class Setting(NamedTuple):
    """A named setting and its value. With no value, or a threshold of 0, nothing is truncated."""

    name: str | None
    value: float | None
    smaller_is_tighter: bool = False

    @property
    def tightness(self) -> float:
        """The logarithm of the value, signed so that larger is closer to exact."""
        if not self.value:
            return math.inf
        return -math.log(self.value) if self.smaller_is_tighter else math.log(self.value)

    @property
    def noun(self) -> str:
        return _WORDS.get(self.name or "", self.name or "truncation")

    @property
    def number(self) -> str:
        if self.name == THRESHOLD or (self.value or 0) < 1:
            return units.threshold(self.value or 0)
        return f"{self.value:.12g}"

    def __str__(self) -> str:
        return f"{self.noun} {self.number}" if self.value else f"no {self.noun}"

    @property
    def phrase(self) -> str:
        return f"at {self}" if self.value else f"with {self}"

    def fields(self) -> dict[str, object]:
        """Those of the work that hold it."""
        is_own = self.name not in (THRESHOLD, BOND_DIMENSION)
        return {
            "truncated_by": self.name,
            "atol": self.value if self.name == THRESHOLD else None,
            "bond_dimension": self.value if self.name == BOND_DIMENSION else None,
            "truncation": self.value if is_own else None,
            "smaller_is_tighter": is_own and self.smaller_is_tighter,
        }


def threshold(atol: float | None) -> Setting:
    return Setting(THRESHOLD, atol, smaller_is_tighter=True)


def setting_of(run: RunFields) -> Setting:
    if run.truncated_by == THRESHOLD:
        return threshold(run.atol)
    if run.truncated_by == BOND_DIMENSION:
        return Setting(BOND_DIMENSION, run.bond_dimension)
    return Setting(run.truncated_by, run.truncation, run.smaller_is_tighter)


def propagates_by_threshold(run: RunFields) -> bool:
    """Only such runs can be ranked at equal settings."""
    return run.method == PROPAGATION and run.truncated_by == THRESHOLD
