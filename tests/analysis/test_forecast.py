import json

import pytest

import runbench
from helpers import MIB, campaign, cli, made_up, write
from simulated_engines import STEPS, SimulatedEngines


def power_law(*thresholds, engine="monoprop"):
    """A term for each inverse threshold, of 100 bytes and 10 microseconds."""
    return [
        made_up(engine, atol=atol, terms=round(1 / atol), seconds=1e-5 / atol, memory=30 * MIB + round(100 / atol))
        for atol in thresholds
    ]


def test_a_power_law_is_forecast_within_its_ranges_and_no_value_is():
    output = cli("predict", write("runs.jsonl", power_law(1e-3, 1e-4, 1e-5)), "--atol", 1e-6, "--json").stdout
    (forecast,) = json.loads(output)["predictions"]
    assert (forecast["engine"], forecast["atol"], "value" in output) == ("monoprop", 1e-6, False)
    for name, truth in (("peak_terms", 1e6), ("peak_rss_bytes", 30 * MIB + 1e8), ("time_s", 10)):
        assert forecast[name]["low"] < truth < forecast[name]["high"]
        assert forecast[name]["estimate"] == pytest.approx(truth, rel=0.3)


def test_it_goes_by_the_peak_and_not_by_the_terms_at_the_end():
    records = power_law(1e-4, 1e-5)
    for record in records:
        record.steps[-1].terms = 7
    assert runbench.predict(records, 1e-6)[0].forecasts[0].peak_terms.estimate > 5e5


def test_terms_cannot_outgrow_the_strings_that_there_are():
    records = [record.model_copy(update={"num_qubits": 9}) for record in power_law(1e-4, 1e-5)]
    assert runbench.predict(records, 1e-7)[0].forecasts[0].peak_terms.high == 4**9


@pytest.mark.parametrize(("limits", "atol"), [({"timeout": 30}, 1e-6), ({"timeout": 30, "memory_limit": "70M"}, 5e-6)])
def test_the_tightest_threshold_fits_even_at_the_top_of_its_range(limits, atol):
    assert runbench.predict(power_law(1e-4, 1e-5), **limits)[0].tightest.atol == atol


@pytest.mark.parametrize(
    ("thresholds", "asked", "cause"),
    [
        ((1e-5,), 1e-6, "two thresholds"),
        ((1.5e-5, 1e-5), 1e-6, "too close together"),
        ((1e-1, 1e-2), 1e-3, "too few"),
        ((1e-3, 1e-4), 1e-9, "more than 3 decades"),
        ((1e-3, 1e-4), 0, "no threshold"),
    ],
)
def test_it_refuses_what_the_runs_cannot_support(thresholds, asked, cause):
    with pytest.raises(runbench.BadInput, match=cause):
        runbench.predict(power_law(*thresholds), asked)


def test_one_engines_refusal_leaves_the_others_forecast():
    path = write("runs.jsonl", power_law(1e-4, 1e-5) + power_law(1e-4, engine="ppvm"))
    found = json.loads(cli("predict", path, "--atol", 1e-6, "--json").stdout)
    assert [[each["engine"] for each in found[key]] for key in ("predictions", "refusals")] == [["monoprop"], ["ppvm"]]


def test_a_plan_forecasts_from_the_runs_in_its_output():
    point = {"command": "depth", "engines": "monoprop", "sizes": 4, "steps": STEPS}
    SimulatedEngines().run(campaign(atol=[1e-4, 1e-5], **point))
    done, new = runbench.plan(campaign(atol=[1e-5, 1e-6], **point))
    assert (done.forecast, new.forecast.time_s.estimate) == (None, pytest.approx(10, rel=0.3))
