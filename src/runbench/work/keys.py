"""Which pieces of work may be compared with which, and which is the harder of two.

Each key is a tuple to group by. Its parts mean nothing by position.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Hashable, Iterable
from typing import Any, NamedTuple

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


def question_key(problem: ProblemFields) -> Key:
    """Return what the runs of one problem share, on whatever ladder and however they are run."""
    return _values(problem, _PROBLEM)


def role_key(run: RunFields, *roles: Role) -> Key:
    """Return the values of the fields that have these roles."""
    return _values(run, identifying(*roles))


class WorkKey(NamedTuple):
    """What pieces of work share. Those of different methods can share only the first part."""

    problem: Key  # with the operation that is timed
    cutoff: Key
    setting: Key


def work_key(
    work: Any,
    any_size: bool = False,
    any_setting: bool = False,
    any_operation: bool = False,
    along: Collection[Axis] = (),
) -> WorkKey:
    """Return what two runs share if they do the same work, or differ only in the named ways.

    `work` has all the fields, as a record does. Runs may also lie anywhere `along` some axes of a sweep.
    """
    problem = (physics_key(work, along), None if any_size else work.size) if any_size or along else question_key(work)
    return WorkKey(
        problem=(problem, () if any_operation else _values(work, _OPERATION), tuple(along)),
        cutoff=() if CUTOFF in along else _values(work, _FIXED),
        setting=() if any_setting else _values(work, _SWEPT),
    )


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
