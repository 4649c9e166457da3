"""A result is reused for as long as the code that measured it does the same thing."""

import json
import os
import shutil
from pathlib import Path

import pytest

from helpers import ROOT, cli, installed
from runbench.hashing import code_hash


def driver_hash_in_the_copy():
    listing = cli("engines", "--engines", "monoprop", "--json", env=os.environ | {"PYTHONPATH": "copy"}).stdout
    return json.loads(listing)[0]["driver_hash"]


@pytest.mark.parametrize(
    ("file", "old", "new", "changes"),
    [
        ("lowering.py", "# A Clifford as", "# Each Clifford as", False),
        ("measure.py", '"""Do the work', '"""Does the work', False),
        ("engines/ppvm.py", "relative_cost = 3.4", "relative_cost = 3.5", False),
        ("lowering.py", '("Z", -1)', '("Z", 3)', True),
        ("measure.py", "wall_s=end - start", "wall_s=advanced - start", True),
        ("memory.py", "* 1024", "* 1000", True),
        ("engines/monoprop.py", "cutoff + 2", "cutoff + 4", True),
    ],
)
def test_it_follows_what_the_worker_and_the_driver_do(file, old, new, changes):
    shutil.copytree(ROOT / "drivers/runbench_drivers", "copy/runbench_drivers")
    before, path = installed("monoprop").driver_hash, Path("copy/runbench_drivers", file)
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    assert (driver_hash_in_the_copy() != before) == changes


def test_line_endings_and_layout_do_not_count_but_text_in_the_code_does():
    def hashed(source):
        Path("driver.py").write_bytes(source)
        return code_hash([Path("driver.py")])

    assert hashed(b"x = f(1, 'a')\n") == hashed(b'x = f(\r\n  1, "a",\r\n)\r\n') != hashed(b"x = f(1, 'b')\n")
