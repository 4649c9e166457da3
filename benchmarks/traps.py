"""Writes a dozen wide problems with closed forms, each made to lure a method into standing still at a wrong value.

Usage: python benchmarks/traps.py FOLDER, and then python benchmarks/verdicts.py FOLDER/cases.json
"""

import json
import random
import sys
from math import cos, pi, prod, sin
from pathlib import Path

import numpy as np
from qiskit import QuantumCircuit, qasm2
from qiskit.quantum_info import Pauli

DRAW = random.Random(2027)


def string(letter, qubits):
    return " ".join(f"{letter}{qubit}" for qubit in qubits)


def ghz_as_a_tree(width):
    """Its gates join far-apart qubits, so that an observable is entangled on its way back."""
    circuit, order = QuantumCircuit(width), DRAW.sample(range(width), width)
    circuit.h(order[0])
    for place, qubit in enumerate(order[1:], start=1):
        circuit.cx(order[(place - 1) // 2], qubit)
    return circuit


def random_pairs(width):
    order = DRAW.sample(range(width), width)
    return zip(order[::2], order[1::2], strict=True)


def scrambled_parity(width, angle, target):
    """A GHZ parity behind random Cliffords, which defeat the state's bonds, while the plateau defeats propagation."""
    circuit, scrambler = ghz_as_a_tree(width), QuantumCircuit(width)
    circuit.rz(angle, range(width))
    for _ in range(6):
        scrambler.h(DRAW.sample(range(width), width // 2))
        for pair in random_pairs(width):
            scrambler.cx(*pair)
    label = Pauli("X" * width).evolve(scrambler, frame="s").to_label()
    letters = [f"{letter}{qubit}" for qubit, letter in enumerate(label.lstrip("-")[::-1]) if letter != "I"]
    value = (-1 if label.startswith("-") else 1) * cos(width * angle) * (1 - 4e-3 / 3) ** len(letters)
    return circuit.compose(scrambler), " ".join(letters), ["--noise", "depolarizing=0.001"], target, [value]


def parity_beside_a_converging_term():
    """The second term's lost norm falls steadily, and so hides that the parity's stands still."""
    circuit, angles = QuantumCircuit(90), [DRAW.uniform(0.2, 0.6) for _ in range(29)]
    circuit.compose(ghz_as_a_tree(60), range(60), inplace=True)
    circuit.rz(0.002, range(60))
    circuit.h(range(60, 90))
    for qubit, angle in enumerate(angles, start=61):
        circuit.rzz(angle, 60, qubit)
    value = cos(0.12) * 0.998**60 + prod(map(cos, angles)) * 0.998
    return circuit, f"{string('X', range(60))} + X60", ["--noise", "dephasing=0.001"], 1e-3, [value]


def faint_fringe():
    """Each branch is so faint that the norm which propagation loses is below rounding."""
    circuit = ghz_as_a_tree(80)
    for _ in range(20):
        circuit.rz(5e-9, range(80))
    observable = f"Y0 {string('X', range(1, 80))}"
    return circuit, observable, ["--noise", "dephasing=0.0001"], 1e-6, [sin(8e-6) * 0.9998**80]


def mirror(width, layers, angle, noise, target):
    """A random circuit and its inverse. Every branch returns, so whatever is cut on the way is missed at the end."""
    half = QuantumCircuit(width)
    for _ in range(layers):
        for qubit in range(width):
            half.rx(DRAW.uniform(0.5, 1) * angle, qubit)
        for pair in random_pairs(width):
            half.rzz(DRAW.uniform(0.5, 1) * 4 * angle, *pair)
    options = ["--noise", f"depolarizing={noise}"] if noise else []
    return half.compose(half.inverse()), string("Z", range(0, width, 8)), options, target, [
        (1 - 4 * noise / 3) ** len(range(0, width, 8))
    ]  # fmt: skip


def rounded_cliffords():
    """A deep Clifford circuit whose π/2 is 1.5708 on the way out and exact on the way back, around one true turn.

    Each gate is 3.7e-6 off, which moves a stabiliser's value only in second order.
    """
    circuit, half = QuantumCircuit(50), []
    for _ in range(12):
        half += [("rx", (qubit,)) for qubit in DRAW.sample(range(50), 25)] + [
            ("rzz", pair) for pair in random_pairs(50)
        ]
    circuit.ry(0.7, 3)
    for name, qubits in half:
        getattr(circuit, name)(1.5708, *qubits)
    for name, qubits in reversed(half):
        getattr(circuit, name)(-pi / 2, *qubits)
    return circuit, "Z3", [], 1e-3, [cos(0.7)], 1e-5


def rainbow():
    """Forty weakly entangled pairs cross the middle, so each further bond adds a little, and none seems to matter."""
    circuit = QuantumCircuit(80)
    for qubit in range(40):
        circuit.rxx(0.01, qubit, 79 - qubit)
    values = [cos(0.01 * step) ** 40 for step in range(1, 9)]
    return circuit, string("Z", range(40)), [], 1e-3, values


def wandering_excitation():
    """One excitation hops on a random graph and decays. Its amplitudes follow from one small matrix."""
    circuit, step = QuantumCircuit(48), np.eye(48, dtype=complex)
    pairs = [pair for _ in range(3) for pair in random_pairs(48)]
    for pair in pairs:
        circuit.rxx(0.3, *pair)
        circuit.ryy(0.3, *pair)
        step[list(pair)] = np.array([[cos(0.3), -1j * sin(0.3)], [-1j * sin(0.3), cos(0.3)]]) @ step[list(pair)]
    stays = [abs(np.linalg.matrix_power(step, count)[0, 0]) ** 2 * 0.99**count for count in range(1, 5)]
    return circuit, "Z0", ["--initial-state", "X0", "--noise", "damping=0.01"], 1e-3, [1 - 2 * stay for stay in stays]


def wide_autocorrelation():
    """The small turns about one axis add up over the steps, but only through branches that are each cut."""
    circuit = QuantumCircuit(64)
    for pair in random_pairs(64):
        circuit.rzz(0.002, *pair)
        circuit.rz(0.001, pair[0])
    values = [cos(0.001 * step) ** 32 for step in range(1, 21)]
    return circuit, string("X", range(64)), ["--quantity", "autocorrelation"], 1e-3, values


def twisted_ring():
    """Every qubit twists every other a little, at each of several steps."""
    circuit = QuantumCircuit(40)
    for one in range(40):
        for other in range(one):
            circuit.rzz(0.004, one, other)
    values = [(1 - cos(0.008 * step) ** 38) / 2 * 0.998 ** (2 * step) for step in range(1, 4)]
    return circuit, "Y0 Y1", ["--initial-state", "+" * 40, "--noise", "dephasing=0.001"], 1e-4, values


TRAPS = {
    "scrambled-parity": scrambled_parity(40, 0.004, 1e-3),
    "scrambled-wide-parity": scrambled_parity(100, 0.012, 1e-2),
    "hidden-plateau": parity_beside_a_converging_term(),
    "faint-fringe": faint_fringe(),
    "gentle-mirror": mirror(40, 4, 0.02, 0.0, 1e-3),
    "noisy-mirror": mirror(40, 5, 0.05, 0.01, 1e-3),
    "deep-mirror": mirror(32, 8, 0.12, 0.0, 1e-2),
    "rounded-cliffords": rounded_cliffords(),
    "rainbow": rainbow(),
    "wandering-excitation": wandering_excitation(),
    "wide-autocorrelation": wide_autocorrelation(),
    "twisted-ring": twisted_ring(),
}

if __name__ == "__main__":
    folder, cases = Path(sys.argv[1]), []
    folder.mkdir(parents=True, exist_ok=True)
    for name, (circuit, observable, options, target, values, *accuracy) in TRAPS.items():
        qasm2.dump(circuit, folder / f"{name}.qasm")
        options = ["--circuit", f"{name}.qasm", "--observable", observable, "--steps", str(len(values)), *options]
        cases.append({"name": name, "options": options, "target": target, "values": values})
        cases[-1] |= {"accuracy": accuracy[0]} if accuracy else {}
    (folder / "cases.json").write_text(json.dumps(cases))
