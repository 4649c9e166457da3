"""Holds a point against what its engine declares."""

from __future__ import annotations

from runbench.campaign.point import Point
from runbench.engines.engine import Engine


def why_unsupported(point: Point, engine: Engine) -> str | None:
    problem, name = point.problem, engine.name
    if problem.family not in engine.families:
        return f"{name} does not propagate {problem.family.title()} strings"
    if point.operation and point.operation not in engine.operations:
        return f"{name} has no {point.operation} operation"
    if point.picture not in engine.pictures:
        return f"{name} has no {point.picture.title()} picture"
    if point.cutoff is not None and problem.cutoff_kind not in engine.cutoffs:
        cause = engine.cutoff_caveat or "its driver declares no such cutoff"
        return f"{name} cannot apply the {problem.cutoff_kind} cutoff: {cause}; --cutoff none lifts it"
    if engine.max_qubits and problem.num_qubits > engine.max_qubits:
        return f"{name} takes at most {engine.max_qubits} qubits"
    if point.ranks > 1 and not engine.mpi:
        return f"{name} has no MPI mode"
    return None
