"""statevector, mps, peps and fastfermion: as runbench reports them, over the bare driver and over plain use.

Usage: python benchmarks/other_methods.py [ENGINE…]
"""

import subprocess
import sys
from pathlib import Path

from timing import FOLDER, campaign, show

from runbench.problems.specifying import specify
from runbench_drivers import Settings, wire

HERE = Path(__file__).parent.absolute()
ROUNDS = 5
# Engine, model, size, steps, setting.
CASES = (
    ("statevector", "tfim", "7x3", 6, 0),
    ("statevector", "hubbard", "10", 5, 0),
    ("mps", "tfim", "7x4", 12, 16),
    ("mps", "hubbard", "14", 9, 32),
    ("mps", "tfim", "200x1", 40, 16),
    ("peps", "tfim", "7x5", 14, 3),
    ("fastfermion", "tfim", "7x5", 12, 1e-6),
)


def printed(*command):
    return [float(word) for word in subprocess.check_output([sys.executable, *map(str, command)]).split()]


def compare(engine, model, size, steps, setting):
    """The best of each, since on a shared machine medians differ by more than the target."""
    path = FOLDER / "problem.json"
    path.write_text(wire.encode(specify(model, size, steps).build()))
    atol, bond = (setting, None) if setting < 1 else (0, setting)
    settings = wire.encode(Settings(atol, None, "weight", 1, 8 * 2**30, truncation=bond))
    flags = ("--model", model, "--sizes", size, "--steps", steps, "--engines", engine, "--threads", 1)
    flags += ("--bond-dimension", bond) if bond else ("--atol", atol)
    ours, bare, plain = [], [], []
    for _ in range(ROUNDS):
        (record,) = campaign("depth", *flags)[1]
        ours.append(sum(step["wall_s"] for step in record["steps"]))
        bare += printed(HERE / "bare.py", engine, path, settings)
        seconds, value = printed(HERE / "plain_use.py", engine, path, setting)
        plain.append(seconds)
    what = f"{engine}, {model} {size}, {steps} steps, setting {setting:g}"
    show(f"Over bare: {what}", f"{min(ours) / min(bare):.3f} of {min(bare):.3f} s", "at most 1.05")
    apart = abs(value - record["steps"][-1]["value"])
    show(f"  over plain use, whose value is {apart:.0e} away", f"{min(ours) / min(plain):.3f} of {min(plain):.3f} s")


if __name__ == "__main__":
    for case in CASES:
        if case[0] in sys.argv[1:] or not sys.argv[1:]:
            compare(*case)
