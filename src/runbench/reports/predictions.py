"""Forecasts as a table or as JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence

from runbench import units
from runbench.analysis.forecast import Forecast, Range
from runbench.analysis.prediction import Prediction
from runbench.groups import group
from runbench.reports import columns, entries, terminal
from runbench.reports.columns import Row
from runbench.reports.entries import Phrase
from runbench.reports.table import Table


def as_json(predictions: Sequence[Prediction]) -> str:
    report: dict[str, list[dict[str, object]]] = {"predictions": [], "tightest": [], "refusals": []}
    for each in predictions:
        subject = {"engine": each.engine, "series": each.series, "problem": each.problem, "threads": each.threads}
        report["predictions"] += [subject | forecast_as_json(forecast) for forecast in each.forecasts]
        report["refusals"] += [subject | {"cause": cause} for cause in each.refusals]
        if each.tightest:
            report["tightest"].append(subject | forecast_as_json(each.tightest))
    return json.dumps(report) + "\n"


def forecast_as_json(forecast: Forecast) -> dict[str, object]:
    return {name: part._asdict() if isinstance(part, Range) else part for name, part in forecast._asdict().items()}


def as_text(predictions: Sequence[Prediction], width: int | None) -> str:
    sections = []
    for problem, members in group(predictions, lambda each: each.problem).items():
        asked = [_row(each, forecast) for each in members for forecast in each.forecasts]
        fitting = [_row(each, each.tightest) for each in members if each.tightest]
        for title, rows in (("Forecast", asked), ("The tightest threshold that fits the limits", fitting)):
            if rows:
                sections.append(terminal.table(Table.of(f"{title}, on {problem}", rows), width))
    refusals = [f"{each.series} on {each.problem}: {cause}." for each in predictions for cause in each.refusals]
    sections.append(terminal.bullets("No forecast", refusals, width))
    return "\n\n".join(filter(None, sections)) + "\n"


def _row(prediction: Prediction, forecast: Forecast) -> Row:
    return {
        columns.ENGINE: prediction.series,
        columns.THREADS: prediction.threads,
        "Threshold": entries.threshold(forecast.atol),
        columns.PEAK_TERMS: with_range(forecast.peak_terms, lambda terms: f"{float(f'{terms:.2g}'):,.0f}"),
        columns.MEMORY: with_range(forecast.peak_rss_bytes, units.memory),
        columns.TIME: with_range(forecast.time_s, units.duration),
    }


def with_range(amount: Range, words: Callable[[float], str]) -> Phrase:
    return Phrase((words(amount.estimate), f" ({words(amount.low)} to {words(amount.high)})"), amount.estimate)
