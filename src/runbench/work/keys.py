"""Which pieces of work may be compared with which, and which is the harder of two.

Each key is a tuple to group by. Its parts mean nothing by position.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable
from typing import Any

from runbench.work.axes import CUTOFF, Axis
from runbench.work.declaration import Role, WorkField
from runbench.work.fields import ProblemFields, RunFields, identifying
from runbench.work.truncation import setting_of

Key = tuple[Hashable, ...]

_PROBLEM = identifying(Role.PROBLEM)
_TRUNCATION = identifying(Role.TRUNCATION)
_SWEPT = tuple(field for field in _TRUNCATION if field.about.swept)
_FIXED = tuple(field for field in _TRUNCATION if not field.about.swept)
_OPERATION = identifying(Role.OPERATION)
_RESOURCE = identifying(Role.RESOURCE)


def _hashable(value: object) -> Hashable:
    if type(value) is dict:
        return tuple(sorted(value.items()))
    if type(value) is list:
        return tuple(value)
    return value


def _values(work: object, fields: Iterable[WorkField]) -> Key:
    return tuple([_hashable(getattr(work, field.name)) for field in fields])


def physics_key(problem: ProblemFields, along: Collection[Axis] = ()) -> Key:
    """The same physics at any size, and anywhere `along` some axes. Circuits share it only on one ladder."""
    values = [_hashable(problem.ladder)]
    for field in _PROBLEM:
        value = None if field.follows_size(problem) else getattr(problem, field.name)
        if along and type(value) is dict:
            value = {name: number for name, number in value.items() if (field.name, name) not in along}
        values.append(_hashable(value))
    return tuple(values)


def sweep_key(work: Any, axes: Collection[Axis]) -> tuple[Key, Key]:
    """The same physics under the same cutoff, at any size and anywhere along these axes. `work` has all the fields."""
    return physics_key(work, axes), () if CUTOFF in axes else fixed_truncation_key(work)


def question_key(problem: ProblemFields) -> Key:
    """The same problem, on whatever ladder."""
    return _values(problem, _PROBLEM)


def fixed_truncation_key(run: RunFields) -> Key:
    """The truncations that make a different study, such as the cutoff."""
    return _values(run, _FIXED)


def swept_truncation_key(run: RunFields) -> Key:
    """The truncations that one study sweeps, such as the threshold."""
    return _values(run, _SWEPT)


def operation_key(run: RunFields) -> Key:
    return _values(run, _OPERATION)


def resource_key(run: RunFields) -> Key:
    return _values(run, _RESOURCE)


def tightness(run: RunFields) -> tuple[float, ...]:
    """A number for the swept setting and one for the cutoff, each of which grows as it comes closer to exact."""
    return setting_of(run).tightness, run.cutoff or math.inf


def is_at_least_as_tight(run: RunFields, other: RunFields) -> bool:
    """In every truncation, so that `run` cannot be the cheaper of the two."""
    return all(own >= others for own, others in zip(tightness(run), tightness(other), strict=True))


def fits_inside(problem: ProblemFields, other: ProblemFields) -> bool:
    """Whether the one lattice, turned if need be, is part of the other. 6×1 has few qubits, but is not inside 3×3."""
    if len(problem.shape) != len(other.shape):
        return False
    return all(own <= others for own, others in zip(sorted(problem.shape), sorted(other.shape), strict=True))
