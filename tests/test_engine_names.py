"""The orchestrator knows an engine only by what its driver declares, so a copy under another name fares the same."""

import ast
import re

from helpers import ROOT
from runbench_drivers.engines import BUILT_IN

SOURCE = ROOT / "src/runbench"
NAME = re.compile(rf"\b({'|'.join(BUILT_IN)})\b")
COLOURS = ["plots/style.py"]
READERS_OF_STORED_FILES = [
    "campaign/harness_settings.py",
    "records/migration.py",
    "records/published.py",
    "records/published_formats.py",
    "verification/golden.py",
]
QISKIT_AS_INPUT = ["problems/observables/libraries.py"]
ALLOWED = (*COLOURS, *READERS_OF_STORED_FILES, *QISKIT_AS_INPUT)


def names_in(path):
    texts = [node.value for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Constant)]
    return {name for text in texts if isinstance(text, str) for name in NAME.findall(text)}


def test_no_text_in_the_source_names_an_engine():
    found = {path.relative_to(SOURCE).as_posix(): names_in(path) for path in SOURCE.rglob("*.py")}
    assert found["plots/style.py"] == set(BUILT_IN)
    assert {file: names for file, names in found.items() if names and not file.startswith(ALLOWED)} == {}
