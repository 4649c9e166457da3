import json

import numpy as np
import pytest

import runbench
from helpers import MIB, cli, made_up, write
from runbench.records.schema import Machine
from runbench.regression.statistics import estimate


def repeats(count=6, seconds=1.0, **fields):
    return [made_up(repeat=n, seconds=seconds * (1 + 0.002 * (n % 3)), **fields) for n in range(count)]


def verdict(baseline, candidate, **options):
    return runbench.compare(baseline, candidate, **options).verdict


def flagged_share(cells, slowed, trials, paired):
    """Of comparisons at 8 repeats, with 5% noise, and when interleaved a drift of 30% over the run."""
    random, flagged = np.random.default_rng(0), 0
    drift = np.linspace(1, 1.3 if paired else 1.03, 16).reshape(8, 2)
    drift[1::2] = drift[1::2, ::-1]  # the engine order rotates
    for _ in range(trials):
        times = drift * random.normal(1, 0.05, (cells, 8, 2))
        times[0, :, 1] *= slowed
        judged = times if slowed == 1 else times[:1]
        flagged += any(estimate(*cell.T.tolist(), paired, cells, 1.05).finding == "regression" for cell in judged)
    return flagged / trials


@pytest.mark.parametrize("paired", [True, False])
@pytest.mark.parametrize(("cells", "trials"), [(1, 400), (10, 100), (100, 40)])
def test_equal_engines_are_rarely_called_a_regression_however_many_cells(cells, trials, paired):
    assert flagged_share(cells, 1, trials, paired) < 0.05


def test_a_fifth_slower_in_one_cell_of_ten_is_caught():
    assert flagged_share(10, 1.2, 1000, paired=True) > 0.9


@pytest.mark.parametrize(
    ("candidate", "expected"),
    [
        (repeats(seconds=1.03), "pass"),
        (repeats(seconds=0.5), "pass"),
        (repeats(seconds=1.2), "regression"),
        (repeats(memory=200 * MIB), "regression"),
        (repeats(memory=120 * MIB), "pass"),
        (repeats(memory=200 * MIB, memory_exact=False, process_memory_exact=False), "pass"),
        (repeats(2), "inconclusive"),
        (repeats(seconds=0.5, terms=999), "result changed"),
        (repeats(value=0.5 + 1e-7), "result changed"),
        (repeats(value=0.5 + 4e-8), "pass"),
        (repeats(status="timeout", steps=2), "missing"),
        (repeats() + repeats(side=8), "missing"),
    ],
)
def test_verdicts(candidate, expected):
    assert verdict(repeats(), candidate) == expected


def test_too_few_repeats_say_how_many_more():
    assert runbench.compare(repeats(3), repeats(3)).cells[0].detail == "run 2 more repeats"


def test_the_strict_rule_wants_five_pairs_and_no_slow_down_at_all():
    assert verdict(repeats(), repeats(seconds=1.01), strict=True) == "regression"
    assert verdict(repeats(), repeats(seconds=0.99), strict=True) == "pass"
    assert verdict(repeats(4), repeats(4, seconds=0.99), strict=True) == "inconclusive"


def test_only_interleaved_runs_are_paired():
    def paired(run_id):
        return runbench.compare(repeats(), repeats(run_id=run_id)).cells[0].figures["time"].paired

    assert (paired("run"), paired("later")) == (True, False)


@pytest.mark.parametrize(
    ("other", "cause"),
    [({"atol": 1e-3}, "no problem in common"), ({"threads": 2}, "thread shapes"), ({"machine": Machine()}, "machines")],
)
def test_evidence_that_cannot_be_joined_is_refused(other, cause):
    with pytest.raises(runbench.BadInput, match=cause):
        verdict(repeats(), repeats(**other))


def test_the_command_takes_two_files_or_two_engines_of_one():
    old = repeats(engine_spec="monoprop@0.9.0", engine_version="0.9.0")
    new = repeats(seconds=1.5, engine_spec="monoprop")
    write("old.jsonl", old), write("new.jsonl", new), write("both.jsonl", old + new)
    assert "**Verdict: regression**" in cli("compare", "old.jsonl", "new.jsonl", "--format", "md", expect=1).stdout
    assert "same records" in cli("compare", "old.jsonl", "old.jsonl", expect=2).stderr
    result = json.loads(
        cli("compare", "both.jsonl", "--baseline", "monoprop", "--candidate", "monoprop@0.9.0", "--json").stdout
    )
    assert (result["verdict"], result["cells"][0]["figures"]["time"]["ratio"]) == ("pass", pytest.approx(1 / 1.5))


@pytest.mark.parametrize(("old", "new"), [(None, None), (None, 1000), (1000, None)])
def test_terms_are_compared_only_where_both_sides_have_them(old, new):
    assert verdict(repeats(terms=old), repeats(terms=new)) == "pass"
    assert verdict(repeats(terms=old), repeats(terms=new, value=0.6)) == "result changed"
