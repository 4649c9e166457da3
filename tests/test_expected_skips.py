import os
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import ROOT


@pytest.mark.parametrize(("reason", "status"), [("../shared/reference/qasm is absent", 0), ("no package index", 1)])
def test_only_a_listed_reason_may_skip_in_ci(reason, status):
    Path("test_one.py").write_text(f"import pytest\ndef test_it(): pytest.skip({reason!r})")
    command = [sys.executable, "-m", "pytest", "-p", "expected_skips", "--strict-skips"]
    result = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT / "tests")}, capture_output=True)
    assert (result.returncode, b"UNEXPECTED SKIP" in result.stdout) == (status, bool(status))
