"""Each run's error, and the run that an engine is credited with at a target error.

A run *passes* if its error is within the target at every step, and *misses* if any step is outside. An engine is
*credited* with its loosest run that passes and is tighter than all of its own misses. Other engines' misses never
count against it.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from runbench.analysis.cells import Cell, Curve, median_of
from runbench.groups import group
from runbench.records.schema import Record
from runbench.verdict import policy
from runbench.verdict.evidence import distance, same_value
from runbench.verdict.reference import Reference


def tightness(run: Cell) -> float:
    return run.setting.tightness


class Errors:
    """The errors of one problem's runs, and whether they are within one target.

    `every_run` holds all that is known of the problem, whichever command ran it and for whatever purpose.
    """

    def __init__(self, every_run: Sequence[Cell], reference: Reference, steps: Sequence[int], target: float) -> None:
        self.reference = reference
        self.values = {step: reference.values[step] for step in steps}
        # A run must be within the target wherever in its uncertainty the reference lies. A provisional one has none.
        self.margin = reference.uncertainty if reference.is_sure else 0.0
        self.allowed = target - self.margin
        self._by_build = group(every_run, build_of)
        self._by_setting = group(every_run, lambda run: (run.record.rule, run.setting))
        self._curves: dict[Cell, list[Curve]] = {}

    def of(self, run: Cell) -> float:
        """Return the run's worst error, over its repeats and over the steps that are known of it."""
        return self._worst(run, self._curves_of(run))

    def is_whole(self, run: Cell) -> bool:
        """Return whether the run finished, and its value is known at every step that is judged."""
        known = {step for curve in self._curves_of(run) for step in curve}
        return run.complete and bool(self.values) and known >= self.values.keys()

    def is_resolved(self, run: Cell) -> bool:
        """Return whether the run's error can be told from the reference's own uncertainty."""
        return self.reference.kind != "estimated" or self.of(run) > self.margin

    def misses(self, run: Cell) -> bool:
        """Return whether the run is outside the target. One step is enough, so a run that was stopped can miss."""
        return bool(run.curve) and (self.of(run) > self.allowed or has_no_terms_left(run) or self._seems_empty(run))

    def _seems_empty(self, run: Cell) -> bool:
        """Return whether an engine that counts no terms gives the bare constant, although the true value is another."""
        constant = run.record.scales.constant if run.record.scales else 0.0
        true_value = self.values.get(run.last_step, constant)
        return (
            bool(run.record.atol)
            and run.terms is None
            and run.value == constant
            and not same_value(true_value, constant)
        )

    def passes(self, run: Cell) -> bool:
        return self.is_whole(run) and not self.misses(run)

    def first_miss(self, run: Cell) -> Curve:
        """Return the run's values up to the first step that misses, which is where a search would stop it."""
        values = {}
        for step, value in run.curve.items():
            values[step] = value
            if self._worst(run, [values]) > self.allowed:
                break
        return values

    def own_runs(self, run: Cell) -> list[Cell]:
        """Return every run by the same build of the same engine, on any machine or number of threads."""
        return self._by_build[build_of(run)]

    def _worst(self, run: Cell, curves: Sequence[Curve]) -> float:
        return max((distance(run, self.values, curve) for curve in curves), default=0.0)

    def _curves_of(self, run: Cell) -> list[Curve]:
        if run not in self._curves:
            self._curves[run] = [*run.curves, *self._earlier_steps_of(run)]
        return self._curves[run]

    def _earlier_steps_of(self, run: Cell) -> list[Curve]:
        """Return the values that another run shows for the steps that a one-call engine does not report.

        That run must have the same rule and setting, and end on the same value. It can vouch for a pass, but it never
        turns a pass into a miss, since it may be another engine's. The engine's own replay then decides.
        """
        if not run.complete or run.value is None or len(run.step_numbers) > 1:
            return []
        passes_at_the_end = self._worst(run, run.curves) <= self.allowed
        for other in self._by_setting[run.record.rule, run.setting]:
            shows_more = other.complete and len(other.curve) > 1 and same_value(other.value, run.value)
            if shows_more and not (passes_at_the_end and self._worst(run, other.curves) > self.allowed):
                return other.curves
        return []


def build_of(run: Cell) -> Hashable:
    """Return what a run's values depend on, besides the problem and the setting."""
    record = run.record
    driver = record.engine, record.variant, record.driver_hash, record.fault
    return driver, record.engine_version, record.build_hash, record.keep_cliffords, record.cutoff


def has_no_terms_left(run: Cell) -> bool:
    """Return whether truncation has removed the whole observable, but for any constant.

    Such a run is right only where the true value happens to be that constant, and it has done no work to find out.
    A threshold above every coefficient counts too, since some engines never delete the terms that they start with.
    """
    scales, threshold = run.record.scales, run.record.atol or 0.0
    if scales is None or not scales.observable_norm:
        return run.terms == 0
    constants = int(abs(scales.constant) > threshold)
    return run.terms == constants or run.terms == 0 or threshold >= (scales.largest_term or scales.observable_norm)


@dataclass(frozen=True)
class Bracket:
    """Where one engine stands, between the settings that miss the target and those that reach it.

    Only the `runs` that were entered can be credited, but any run of the same engine can show a miss.
    """

    errors: Errors
    runs: Sequence[Cell]

    @cached_property
    def miss(self) -> Cell | None:
        """The engine's tightest run that misses. Of several at that setting, it is the one that got furthest."""
        misses = filter(self.errors.misses, self.errors.own_runs(self.runs[0]))
        return max(misses, key=lambda run: (tightness(run), run.last_step), default=None)

    def is_beyond_miss(self, run: Cell) -> bool:
        return self.miss is None or tightness(run) > tightness(self.miss)

    @cached_property
    def passes(self) -> list[Cell]:
        """The engine's passes that no tighter miss discredits, loosest first. Errors can cancel at a loose setting."""
        own = filter(self.is_beyond_miss, self.errors.own_runs(self.runs[0]))
        return sorted(filter(self.errors.passes, own), key=tightness)

    @cached_property
    def credited(self) -> Cell | None:
        """The loosest pass that was entered. If there is one for each of several thread counts, it is the quickest."""
        by_threads = group((run for run in self.passes if run in self.runs), lambda run: run.threads)
        return min((loosest for loosest, *_ in by_threads.values()), key=lambda run: run.seconds, default=None)

    @cached_property
    def failure(self) -> Cell | None:
        """The loosest run beyond the miss that hit a limit or a fault."""
        failed = [run for run in self.runs if run.has_failed and self.is_beyond_miss(run)]
        return min(failed, key=tightness, default=None)

    @cached_property
    def lone_stall(self) -> Cell | None:
        """The one run that ran out of time, if the engine has no second. Any one run can stall, so it shows nothing."""
        beyond = [run for run in self.runs if self.is_beyond_miss(run) and not run.complete]
        stalls = [run for run in beyond for record in run.records if _ran_out_of_time(record)]
        return stalls[0] if len(stalls) == 1 else None

    @property
    def is_exhausted(self) -> bool:
        """Whether the engine misses although it has nothing left to truncate less."""
        if self.miss is None:
            return False
        loosest = min(self.errors.own_runs(self.miss), key=tightness)
        return not self.miss.setting.value or self.cost_from(loosest, self.miss) >= policy.WIDEST_SPAN

    @staticmethod
    def cost_from(looser: Cell, tighter: Cell) -> float:
        return policy.cost_factor(looser.setting, tighter.setting)

    def gap_to(self, run: Cell) -> float:
        """Return the cost factor from the miss to a tighter run, which is 1 if no setting lies between them."""
        if run.setting.name is None:
            return 1.0
        missed_at = (self.miss.setting.value or 0) if self.miss else 0
        if run.record.whole_setting and abs((run.setting.value or math.inf) - missed_at) == 1:
            return 1.0
        return self.cost_from(self.miss, run) if self.miss else math.inf

    @cached_property
    def slack(self) -> float:
        """The factor in time that a setting between the miss and the credited run could save.

        It goes by the terms that the two runs held, or else by their settings, since single times are too noisy.
        """
        assert self.credited
        gap = self.gap_to(self.credited)
        if self.miss is None or gap == 1 or self.miss.last_step < policy.LATE_STEPS * self.credited.last_step:
            return gap
        fewer, more = (_most_terms(run, self.miss.last_step) for run in (self.miss, self.credited))
        return float(max(1.0, more / fewer) ** policy.TIME_PER_TERMS) if fewer and more else gap

    def is_narrow(self, slack: float = policy.FINE_SLACK) -> bool:
        """Return whether a better setting could save no more than that factor, or there is no room for one."""
        assert self.credited
        return self.slack <= slack or self.gap_to(self.credited) <= policy.FINEST_STEP

    @cached_property
    def least_seconds(self) -> float:
        """A lower bound on the time in which the engine could reach the target, at the best of settings."""
        if self.credited:
            return self.credited.seconds / self.slack
        no_looser = [run for run in self.runs if self.miss is None or tightness(run) >= tightness(self.miss)]
        telling = [run for run in no_looser if run is not self.lone_stall]
        return max((undisturbed_seconds(run) / self.gap_to(run) for run in telling), default=0.0)

    @property
    def is_exact(self) -> bool:
        """Whether the credited run truncates nothing, or hits a reference other than 0 to within rounding."""
        assert self.credited
        largest_value = max(map(abs, self.errors.values.values()))
        return not self.credited.setting.value or self.errors.of(self.credited) < policy.EXACT_ERROR < largest_value

    @property
    def has_few_steps(self) -> bool:
        return len(self.errors.values) < policy.MANY_STEPS

    def is_guarded_at(self, factor: float, reach: float = math.inf) -> bool:
        """Return whether a run passes that is tighter than the credited one by `factor`, or up to `reach` further."""
        assert self.credited
        factors = [self.cost_from(self.credited, run) / factor for run in self.passes]
        return any(policy.ROUNDING <= each <= reach for each in factors)

    @property
    def may_be_lucky(self) -> bool:
        """Whether the credited run was judged on few steps, and no run that is well tighter has confirmed it."""
        return self.has_few_steps and not self.is_exact and not self.is_guarded_at(policy.GUARDS_WITH_FEW_STEPS[0])


def _ran_out_of_time(record: Record) -> bool:
    return record.status == "timeout" or (record.status == "stopped" and record.stopped_for != "miss")


def undisturbed_seconds(run: Cell) -> float:
    """Return how long a run is known to have worked, without its waits for a core."""
    return run.seconds_so_far - max(record.waited_s for record in run.records)


def _most_terms(run: Cell, step: int) -> float | None:
    return median_of(run.at(step, "peak_terms") or run.at(step, "terms"))
