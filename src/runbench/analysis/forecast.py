"""Forecasts terms, memory and time at a tighter threshold, from runs at looser ones. It never forecasts a value."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Cell, median_of

MOST_DECADES = 3  # beyond the tightest run
_NARROWEST_SPAN = 2.5  # of thresholds, between the two runs that the growth is read from
_FEWEST_TERMS = 500  # in the tighter of them; fewer follow no law yet
_FEWEST_EARLIER_TERMS = 10
_FEWEST_BYTES_PER_TERM = 24  # a string and its coefficient
_MOST_BYTES_PER_TERM = 500  # besides one for each qubit; in a small run, what seems more is a fixed buffer
_MOST_FIXED_TIME = 0.75  # a short run's time is noisy, and a larger fixed share would hide all growth
_DRIFT = 0.93  # each decade keeps about this much of the exponent of the one before
_TIME_EXPONENT = 1.08  # a term costs more once the terms outgrow a cache
# How far off each can be, as a factor: on the spot, and for each decade ahead.
_TERMS_DOUBT, _MEMORY_DOUBT, _TIME_DOUBT = (1.0, 1.8), (1.2, 1.8), (1.4, 2.0)


class NoForecast(Exception):
    """The runs cannot support a forecast. The message says why."""


class Range(NamedTuple):
    """The likeliest amount, and those that it will probably lie between."""

    estimate: float
    low: float
    high: float


class Forecast(NamedTuple):
    """The field names are keys of the JSON output."""

    atol: float
    peak_terms: Range
    peak_rss_bytes: Range
    time_s: Range

    def __str__(self) -> str:
        return f"about {units.duration(self.time_s.estimate)} and {units.memory(self.peak_rss_bytes.estimate)}"


class _Run(NamedTuple):
    """What one threshold cost."""

    atol: float
    terms: int
    memory: float
    seconds: float


@dataclass(frozen=True)
class Growth:
    """Peak terms follow a power of the threshold. Memory and time are a fixed part, and a part for each term."""

    runs: list[_Run]  # loose to tight
    num_qubits: int

    @classmethod
    def of(cls, cells: Sequence[Cell]) -> Growth:
        """From one engine's runs of one problem, on one thread count."""
        runs = {}
        for cell in cells:
            terms, memory = cell.peak_terms or cell.terms, median_of(cell.memory)
            if cell.complete and cell.record.atol and terms and memory and cell.time:
                runs[cell.record.atol] = _Run(cell.record.atol, terms, memory, cell.seconds)
        if len(runs) < 2:
            raise NoForecast("it needs finished runs at two thresholds, with their term counts")
        growth = cls([runs[atol] for atol in sorted(runs, reverse=True)], cells[0].record.num_qubits)
        growth._partner_of(growth.runs[-1])
        return growth

    def _partner_of(self, base: _Run) -> _Run:
        """The run that is nearest to a decade away."""
        apart = [run for run in self.runs if abs(math.log(run.atol / base.atol)) >= math.log(_NARROWEST_SPAN)]
        if not apart:
            raise NoForecast(f"its thresholds are too close together; add one near {units.threshold(base.atol / 10)}")
        partner = min(apart, key=lambda run: (abs(_decades(run.atol, base.atol) - 1), run.atol))
        fewer, more = sorted((partner.terms, base.terms))
        if more < _FEWEST_TERMS or fewer < _FEWEST_EARLIER_TERMS:
            raise NoForecast(f"{fewer:,} and {more:,} terms are too few to show their growth; add a tighter threshold")
        if (partner.terms - base.terms) * (partner.atol - base.atol) > 0 and more > 1.1 * fewer:
            raise NoForecast("its terms grow fewer as the threshold tightens")
        return partner

    def at(self, atol: float) -> Forecast:
        if not atol:
            raise NoForecast("with no threshold, nothing bounds the terms")
        base = min(self.runs, key=lambda run: _decades(run.atol, atol))
        decades = _decades(base.atol, atol)
        if decades > MOST_DECADES + 1e-9:
            raise NoForecast(
                f"it is more than {MOST_DECADES} decades from the nearest run, {units.threshold(base.atol)}"
            )
        partner = self._partner_of(base)
        exponent = max(0.0, math.log(base.terms / partner.terms) / math.log(partner.atol / base.atol))
        if atol < self.runs[-1].atol:
            exponent *= _DRIFT ** ((_decades(partner.atol, base.atol) + decades) / 2)
        most_terms = max(4.0 ** min(self.num_qubits, 100), base.terms)
        terms = min(most_terms, base.terms * (base.atol / atol) ** exponent)
        growth = terms / base.terms
        fixed_memory = self._fixed_memory(base, partner)
        fixed_seconds = _fixed_part(base.seconds, partner.seconds, base.terms, partner.terms)
        fixed_seconds = min(fixed_seconds, _MOST_FIXED_TIME * base.seconds)
        return Forecast(
            atol=atol,
            peak_terms=_range(0, terms, _TERMS_DOUBT, decades, most_terms),
            peak_rss_bytes=_range(fixed_memory, (base.memory - fixed_memory) * growth, _MEMORY_DOUBT, decades),
            time_s=_range(fixed_seconds, (base.seconds - fixed_seconds) * growth**_TIME_EXPONENT, _TIME_DOUBT, decades),
        )

    def _fixed_memory(self, base: _Run, partner: _Run) -> float:
        fitted = _fixed_part(base.memory, partner.memory, base.terms, partner.terms)
        least = base.memory - (_MOST_BYTES_PER_TERM + self.num_qubits) * base.terms
        return min(max(fitted, least), base.memory - _FEWEST_BYTES_PER_TERM * base.terms)

    def tightest_within(self, seconds: float, memory_bytes: float) -> Forecast | None:
        """Of 1, 2 and 5 in each decade within reach: the tightest whose whole range fits. None if none does."""
        loosest = math.ceil(math.log10(self.runs[0].atol))
        furthest = math.floor(math.log10(self.runs[-1].atol)) - MOST_DECADES
        fitting = None
        for atol in (float(f"{digit}e{power}") for power in range(loosest, furthest - 1, -1) for digit in (5, 2, 1)):
            try:
                forecast = self.at(atol)
            except NoForecast:
                continue
            if forecast.time_s.high > seconds or forecast.peak_rss_bytes.high > memory_bytes:
                break
            fitting = forecast if atol <= self.runs[0].atol else None
        return fitting


def _decades(one: float, other: float) -> float:
    return abs(math.log10(one / other))


def _fixed_part(amount: float, other_amount: float, terms: int, other_terms: int) -> float:
    """Where the line through two runs meets no terms."""
    if terms == other_terms:
        return 0.0
    per_term = (amount - other_amount) / (terms - other_terms)
    return min(amount, max(0.0, amount - per_term * terms))


def _range(fixed: float, growing: float, doubt: tuple[float, float], decades: float, most: float = math.inf) -> Range:
    on_the_spot, per_decade = doubt
    factor = on_the_spot * per_decade**decades
    return Range(fixed + growing, fixed + growing / factor, min(most, fixed + growing * factor))
