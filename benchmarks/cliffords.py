"""Whether a circuit's spelling changes an engine's time, and whether moving Cliffords ever costs any.

Usage: python benchmarks/cliffords.py [spellings] [moving]
       python benchmarks/cliffords.py WITH_CLIFFORDS AS_ROTATIONS OBSERVABLE THRESHOLD
"""

import random
import sys
from pathlib import Path

from timing import FOLDER, campaign, show

ROUNDS = 5
SPELLINGS = {
    "rx": "h {0}; rz({angle}) {0}; h {0};",
    "rzz": "cx {0}, {1}; rz({angle}) {1}; cx {0}, {1};",
    "rxx": "h {0}; h {1}; cx {0}, {1}; rz({angle}) {1}; cx {0}, {1}; h {0}; h {1};",
    "ryy": "sx {0}; sx {1}; cx {0}, {1}; rz({angle}) {1}; cx {0}, {1}; sxdg {0}; sxdg {1};",
}


def saved(name, width, lines):
    path = FOLDER / f"{name}.qasm"
    path.write_text("\n".join(['OPENQASM 2.0; include "qelib1.inc";', f"qreg q[{width}];", *lines]))
    return path


def both_spellings(name, width, rotations):
    named = [(gate, angle, [f"q[{site}]" for site in sites]) for gate, angle, sites in rotations]
    spelt = [SPELLINGS[gate].format(*qubits, angle=angle) for gate, angle, qubits in named]
    plain = [f"{gate}({angle}) {', '.join(qubits)};" for gate, angle, qubits in named]
    return saved(f"{name}-cliffords", width, spelt), saved(name, width, plain)


def ising(layers):
    bonds = [(site, site + 1) for site in range(20) if site % 5 < 4] + [(site, site + 5) for site in range(15)]
    return ([("rzz", 0.15, bond) for bond in bonds] + [("rx", 0.2, [site]) for site in range(20)]) * layers


def heisenberg(layers):
    bonds = [(site, site + 1) for start in (0, 1) for site in range(start, 23, 2)]
    return [
        (gate, angle, bond) for bond in bonds for gate, angle in (("rxx", 0.2), ("ryy", 0.15), ("rzz", 0.1))
    ] * layers


def ansatz(layers):
    draw = random.Random(1)
    for _ in range(layers):
        yield from (f"ry({draw.uniform(0, 0.5)}) q[{site}];" for site in range(20))
        yield from (f"cx q[{site}], q[{site + 1}];" for start in (0, 1) for site in range(start, 19, 2))


def scrambler(gates):
    draw = random.Random(2)
    for _ in range(gates):
        a, b = draw.sample(range(30), 2)
        yield f"h q[{a}]; s q[{b}]; cx q[{a}], q[{b}]; rz({draw.uniform(0, 0.4)}) q[{b}];"


def compare(name, first, second, flags, target):
    """Each engine's best time on the first over that on the second. Their values must agree."""
    best, values = ({}, {}), {}
    for _ in range(ROUNDS):
        for times, side in zip(best, (first, second), strict=True):
            for record in campaign("scaling", *side, *flags, "--threads", 1)[1]:
                engine, seconds = record["engine"], sum(step["wall_s"] for step in record["steps"])
                times[engine] = min(seconds, times.get(engine, seconds))
                values.setdefault(engine, []).append(record["steps"][-1]["value"])
    for engine, seconds in best[0].items():
        spread = max(values[engine]) - min(values[engine])
        figure = f"{seconds:.3f} s / {best[1][engine]:.3f} s = {seconds / best[1][engine]:.2f}"
        show(f"{name}, {engine}; values within {spread:.0e}", figure, target)


def spelling(name, with_cliffords, as_rotations, *flags):
    compare(name, ("--circuit", with_cliffords), ("--circuit", as_rotations), flags, "at most 1.15")


def spellings():
    spelling("Ising", *both_spellings("ising", 20, ising(8)), "--observable", "Z7", "--atol", 1e-5)
    step = both_spellings("heisenberg", 24, heisenberg(1))
    spelling("Heisenberg by steps", *step, "--observable", "Z11", "--atol", 1e-6, "--steps", 7)


def moving():
    cases = {
        "RY and CX layers": (saved("ansatz", 20, ansatz(8)), "Z9", 1e-3, 1),
        "One such layer by steps": (saved("layer", 20, ansatz(1)), "Z9", 1e-3, 8),
        "Random Cliffords with RZ": (saved("scrambler", 30, scrambler(150)), "Z3", 1e-3, 1),
    }
    for name, (circuit, observable, atol, steps) in cases.items():
        flags = ("--circuit", circuit, "--observable", observable, "--atol", atol, "--steps", steps)
        compare(name, (), ("--keep-cliffords",), flags, "at most 1")


PARTS = {"spellings": spellings, "moving": moving}

if __name__ == "__main__":
    if set(sys.argv[1:]) <= set(PARTS):
        for part in sys.argv[1:] or PARTS:
            PARTS[part]()
    else:
        first, second, observable = (Path(name).absolute() for name in sys.argv[1:4])
        spelling(first.name, first, second, "--observable", observable, "--atol", sys.argv[4])
