"""Errors, brackets and leads, each rule by itself, on made-up runs whose true value is 0.5."""

import math

import pytest

from helpers import made_up
from runbench.analysis.gathering import make_cells
from runbench.records.schema import Scales
from runbench.verdict.errors import Bracket, Errors, has_no_terms_left
from runbench.verdict.evidence import same_value
from runbench.verdict.leads import Lead, is_steady, undisturbed_times, was_starved
from runbench.verdict.reference import Reference

TRUE = dict.fromkeys((1, 2, 3, 4), 0.5)
GIVEN = Reference("given", TRUE)


def judge(*records, reference=GIVEN):
    """The errors at a target of 0.01, and each record's run."""
    runs = make_cells(records)
    in_order = [next(run for run in runs if record in run.records) for record in records]
    return Errors(runs, reference, sorted(reference.values), 0.01), *in_order


def bracket(*records, **options):
    errors, *runs = judge(*records, **options)
    return Bracket(errors, runs)


def miss(atol, **fields):
    return made_up(atol=atol, value=0.6, **fields)


def one_call(value, **fields):
    record = made_up("one call", value=value, rule="monoprop", **fields)
    return record.model_copy(update={"steps": record.steps[-1:]})


def counted(count, **fields):
    return made_up(atol=None, bond_dimension=count, truncated_by="bond_dimension", id=str(count), **fields)


def test_a_run_passes_only_if_it_finished_and_missed_nowhere():
    errors, good, bad, killed = judge(made_up(), miss(1e-3), made_up(atol=1e-7, status="timeout"))
    assert [errors.passes(run) for run in (good, bad, killed)] == [True, False, False]


def test_a_run_that_reported_no_value_has_not_missed():
    errors, run = judge(made_up(value=None, terms=0))
    assert not errors.misses(run)


@pytest.mark.parametrize(("source", "is_resolved"), [("exact", True), ("confirmed", False)])
def test_only_an_estimated_reference_hides_small_errors(source, is_resolved):
    errors, run = judge(made_up(), reference=Reference(source, TRUE, 1e-9))
    assert errors.is_resolved(run) == is_resolved


@pytest.mark.parametrize(
    ("last", "stepped", "is_whole", "error"),
    [
        (0.5, [0.505, 0.5, 0.5, 0.5], True, 0.005),
        (0.5, [0.6, 0.5, 0.5, 0.5], False, 0),
        (0.6, [0.7, 0.5, 0.5, 0.6], True, 0.2),
        (0.5, [0.5, 0.5, 0.5, 0.501], False, 0),
    ],
    ids=["a pass", "never a miss after a pass", "a miss after a miss", "another last value"],
)
def test_what_a_one_call_run_borrows_from_a_run_by_steps(last, stepped, is_whole, error):
    errors, run, _ = judge(one_call(last), made_up(value=stepped))
    assert (errors.is_whole(run), errors.of(run)) == (is_whole, pytest.approx(error))


@pytest.mark.parametrize("own", [one_call(0.5, status="crashed"), made_up("other", rule="monoprop")])
def test_a_run_that_failed_or_shows_its_own_steps_borrows_none(own):
    errors, run, _ = judge(own, made_up(value=[0.505, 0.5, 0.5, 0.5]))
    assert errors.of(run) == 0


@pytest.mark.parametrize(
    ("constant", "norm", "terms", "is_empty"),
    [(0, 1, 1, False), (0.5, 1, 1, True), (0.5, 1, 0, True), (0.5, 1, 2, False), (0.5, 0, 1, False)],
)
def test_a_constant_is_no_term_left_unless_it_is_the_whole_observable(constant, norm, terms, is_empty):
    _, run = judge(made_up(terms=terms, scales=Scales(observable_norm=norm, constant=constant)))
    assert has_no_terms_left(run) == is_empty


@pytest.mark.parametrize(("missed", "gap"), [(3, 1), (2, 8)])
def test_no_setting_lies_between_neighbouring_whole_numbers(missed, gap):
    own = bracket(counted(missed, value=0.6), counted(4))
    assert own.gap_to(own.credited) == pytest.approx(gap)


def test_thresholds_that_differ_by_one_have_room_between_them():
    own = bracket(miss(2.0), made_up(atol=1.0))
    assert own.gap_to(own.credited) == pytest.approx(2)


@pytest.mark.parametrize(
    ("missing", "slack"),
    [({"terms": 500}, 2**1.2), ({"terms": 500, "steps": 2}, 10), ({"terms": None}, 10), ({"terms": 2000}, 1)],
    ids=["by terms", "an early miss", "no count", "more terms"],
)
def test_the_slack_goes_by_the_terms_of_a_late_miss_and_else_by_the_settings(missing, slack):
    assert bracket(miss(1e-5, **missing), made_up()).slack == pytest.approx(slack)


def test_neighbouring_whole_numbers_leave_no_slack_whatever_their_terms():
    assert bracket(counted(3, value=0.6, terms=10), counted(4)).slack == 1


@pytest.mark.parametrize(("missed", "is_narrow"), [(1.1e-6, True), (1.3e-6, False)])
def test_settings_that_are_very_close_are_narrow_however_steeply_the_terms_grow(missed, is_narrow):
    assert bracket(miss(missed, terms=10), made_up()).is_narrow() == is_narrow


def test_a_failure_that_is_looser_than_a_miss_is_not_what_stopped_the_engine():
    assert bracket(made_up(atol=1e-3, steps=0, status="crashed"), miss(1e-4)).failure is None


def test_an_open_engine_needs_at_least_the_most_that_any_run_shows():
    own = bracket(miss(1e-3, seconds=1), made_up(atol=1e-4, seconds=80, steps=2, status="crashed"))
    assert own.least_seconds == pytest.approx(4)


@pytest.mark.parametrize(("values", "is_exact"), [([0, 0, 0, 0.5], True), ([0, 0, 0, 0], False)])
def test_hitting_the_reference_is_luck_only_where_it_is_zero_throughout(values, is_exact):
    assert bracket(made_up(value=values), reference=Reference("given", dict(enumerate(values, 1)))).is_exact == is_exact


def test_an_engine_that_has_never_missed_could_be_any_amount_quicker():
    assert (bracket(made_up()).slack, bracket(made_up()).least_seconds) == (math.inf, 0)


def timed(engine, times):
    (run,) = make_cells([made_up(engine, seconds=seconds, repeat=repeat) for repeat, seconds in enumerate(times)])
    return run


@pytest.mark.parametrize(
    ("own", "rivals", "is_clear"),
    [
        ([1] * 5, [1.09] * 5, False),
        ([1] * 5, [1.11] * 5, True),
        ([1] * 5, [1.49] * 4, False),
        ([1] * 2, [1.51] * 2, True),
        ([1e-4] * 5, [2.9e-4] * 5, False),
        ([1e-4] * 5, [3.1e-4] * 5, True),
        ([1, 1, 1, 1, 2.5], [2, 2, 3, 3, 3], True),
        ([1, 1, 1, 1, 2.5], [2, 2, 2, 3, 3], False),
    ],
)
def test_a_lead_is_clear_by_its_size_its_repeats_and_their_order(own, rivals, is_clear):
    assert Lead(timed("own", own), timed("rival", rivals)).is_clear == is_clear


def test_repeats_are_steady_within_a_quarter():
    assert (is_steady(timed("own", [1, 1.24])), is_steady(timed("own", [1, 1.26]))) == (True, False)


def test_a_repeat_that_timed_out_counts_at_its_limit_and_one_that_crashed_not_at_all():
    failed = [made_up(repeat=1, steps=2, status="timeout", timeout_s=9), made_up(repeat=2, steps=2, status="crashed")]
    (run,) = make_cells([made_up(), *failed])
    assert undisturbed_times(run) == [1, 9]


def busy(cores, seconds=1.0, **fields):
    record = made_up(seconds=seconds, **fields)
    for step in record.steps:
        step.cpu_s = cores and cores * step.wall_s
    (run,) = make_cells([record])
    return run


def test_starving_is_judged_for_each_rank_and_only_where_the_clocks_can_show_it():
    runs = [busy(0.7), busy(1.4, ranks=2), busy(0.8), busy(0.5, seconds=2e-4), busy(None)]
    assert [was_starved(run) for run in runs] == [True, True, False, False, False]


def test_only_a_starved_run_is_excused_its_idle_time():
    assert undisturbed_times(busy(0.7)) + undisturbed_times(busy(0.8)) == pytest.approx([0.7, 1])


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        (0, 9e-10, True),
        (0, 2e-9, False),
        (1e3, 1e3 + 9e-5, True),
        (1e3, 1e3 + 2e-4, False),
        (None, 0, False),
        (0, None, False),
    ],
)
def test_values_are_the_same_but_for_rounding(one, other, is_same):
    assert same_value(one, other) == is_same
