"""What the records beside a plan say that its points will cost."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from contextlib import suppress

from runbench.analysis.forecast import Growth, NoForecast
from runbench.analysis.gathering import make_cells
from runbench.execution.agenda import PlannedPoint, has_same_conditions
from runbench.execution.requests import recorded_question
from runbench.execution.resources import Resources
from runbench.groups import group
from runbench.records.attempts import best_attempts
from runbench.records.schema import Record
from runbench.work.declaration import Role
from runbench.work.fields import RunFields
from runbench.work.keys import question_key, role_key


def add_forecasts(agenda: Sequence[PlannedPoint], history: Sequence[Record], resources: Resources) -> None:
    """From the same engine's runs of the same problem at other thresholds, under the same conditions."""
    finished = [record for record in history if record.status == "ok" and record.purpose != "replay"]
    by_ladder = group(finished, lambda record: (question_key(record), record.engine_spec, _way(record)))
    for planned in agenda:
        point = planned.point
        if not by_ladder or not planned.runs or not point.atol:
            continue
        ladder = by_ladder.get((recorded_question(planned), str(point.engine), _way(point)), [])
        alike = best_attempts([[record for record in ladder if has_same_conditions(record, planned, resources)]])
        with suppress(NoForecast):
            planned.forecast = Growth.of(make_cells(alike)).at(point.atol)


def _way(run: RunFields) -> Hashable:
    return run.cutoff, run.ranks, run.keep_cliffords, role_key(run, Role.OPERATION)
