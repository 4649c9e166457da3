import json
from pathlib import Path

import pytest

from helpers import cli, installed


@pytest.mark.slow
def test_a_golden_baseline_passes_and_then_names_the_first_difference():
    installed("monoprop")
    cli("verify", "--engines", "monoprop", "--save", "golden")
    assert "cases match" in cli("verify", "--against", "golden").stdout
    path = Path("golden/monoprop.json")
    baseline = json.loads(path.read_text())
    assert len({str(case["cutoff"]) for case in baseline["cases"]}) > 3

    case = baseline["cases"][0]
    baseline["cases"] = [case]
    case["terms"][1][2] += 1e-8
    path.write_text(json.dumps(baseline))
    assert "is expected" in cli("verify", "--against", "golden", expect=1).stdout
    cli("verify", "--against", "golden", "--tol", 1e-7)
    del case["terms"][1]
    path.write_text(json.dumps(baseline))
    assert "is new" in cli("verify", "--against", "golden", "--tol", 1, expect=1).stdout
