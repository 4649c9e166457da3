"""Forecasts for each engine and problem in some records."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from runbench import units
from runbench.analysis.cells import Cell
from runbench.analysis.forecast import Forecast, Growth, NoForecast
from runbench.analysis.gathering import make_cells
from runbench.analysis.grouping import problem_key
from runbench.analysis.titles import describe
from runbench.errors import BadInput
from runbench.groups import group
from runbench.records.schema import Record
from runbench.work.truncation import propagates_by_threshold


@dataclass
class Prediction:
    """For one engine on one problem and thread count."""

    engine: str
    series: str  # its name in tables
    problem: str
    threads: int | None
    forecasts: list[Forecast] = field(default_factory=list)
    tightest: Forecast | None = None  # that fits the limits, if any were given
    refusals: list[str] = field(default_factory=list)


def predict(
    records: Sequence[Record], thresholds: Sequence[float], seconds: float | None, memory_bytes: int | None
) -> list[Prediction]:
    """Raises BadInput, with the cause, if the records support no forecast at all."""
    predictions = [_prediction(cells, thresholds, seconds, memory_bytes) for cells in _ladders(records)]
    if not predictions:
        raise BadInput("there is no forecast: only engines with a threshold have one, and these records have none")
    if not any(prediction.forecasts or prediction.tightest for prediction in predictions):
        first = predictions[0]
        raise BadInput(f"there is no forecast for {first.series} on {first.problem}: {first.refusals[0]}")
    return predictions


def _ladders(records: Sequence[Record]) -> list[list[Cell]]:
    """A run for a reference costs what any other does. One that replays its steps does not."""
    usable = [record for record in records if propagates_by_threshold(record) and record.purpose != "replay"]
    alike = [record.model_copy(update={"purpose": None}) if record.purpose else record for record in usable]

    def key(cell: Cell) -> Hashable:
        return problem_key(cell.record), cell.series, cell.threads

    return list(group(make_cells(alike), key).values())


def _prediction(
    cells: list[Cell], thresholds: Sequence[float], seconds: float | None, memory_bytes: int | None
) -> Prediction:
    first = cells[0]
    prediction = Prediction(first.record.engine, first.series.name, describe(first.record, atol=False), first.threads)
    try:
        growth = Growth.of(cells)
    except NoForecast as cause:
        prediction.refusals.append(str(cause))
        return prediction
    for atol in thresholds:
        try:
            prediction.forecasts.append(growth.at(atol))
        except NoForecast as cause:
            prediction.refusals.append(f"at {units.threshold(atol)}, {cause}")
    if seconds or memory_bytes:
        prediction.tightest = growth.tightest_within(seconds or math.inf, memory_bytes or math.inf)
        if prediction.tightest is None:
            prediction.refusals.append("no threshold from its loosest run on is sure to fit the limits")
    return prediction
