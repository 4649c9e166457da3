"""Each reader of circuits and observables, on a small input and on ten times as much.

Usage: python benchmarks/readers.py
"""

import json
import random
from pathlib import Path
from time import perf_counter

from qiskit import QuantumCircuit, qpy
from qiskit.quantum_info import SparseObservable, SparsePauliOp
from timing import FOLDER, in_turns, show, wall
from timing import runbench as command

import runbench

WIDTH, LARGE = 40, 100_000


def saved(name, text):
    path = FOLDER / name
    path.write_text(text)
    return path


def gates(count):
    draw = random.Random(count)
    for _ in range(count):
        a, b = draw.sample(range(WIDTH), 2)
        yield draw.choice(
            [("cx", [], [a, b]), ("rz", [draw.random()], [a]), ("h", [], [a]), ("rzz", [draw.random()], [a, b])]
        )


def qasm(count, header, spell=repr, prefix=""):
    lines = [header]
    for name, angles, qubits in gates(count):
        arguments = f"({spell(angles[0])})" if angles else ""
        lines.append(f"{prefix}{name}{arguments} {', '.join(f'q[{qubit}]' for qubit in qubits)};")
    return saved(f"circuit-{count}.qasm", "\n".join(lines))


def in_memory(count):
    circuit = QuantumCircuit(WIDTH)
    for name, angles, qubits in gates(count):
        getattr(circuit, name)(*angles, *qubits)
    return circuit


def as_qpy(count):
    path = FOLDER / f"circuit-{count}.qpy"
    with path.open("wb") as file:
        qpy.dump(in_memory(count), file)
    return path


QASM2 = f'OPENQASM 2.0; include "qelib1.inc"; qreg q[{WIDTH}];'
QASM3 = f'OPENQASM 3.0; include "stdgates.inc"; gate rzz(t) a, b {{ cx a, b; rz(t) b; cx a, b; }} qubit[{WIDTH}] q;'
CIRCUITS = {
    "OpenQASM 2": lambda count: qasm(count, QASM2),
    "OpenQASM 3": lambda count: qasm(count, QASM3),
    "OpenQASM 3 with modifiers and division": lambda count: qasm(count, QASM3, "-pi*{!r}/3".format, "inv @ "),
    "QPY": as_qpy,
    "QuantumCircuit": in_memory,
}


def terms(count):
    draw = random.Random(count)
    for _ in range(count):
        qubits = sorted(draw.sample(range(WIDTH), 6))
        yield "".join(draw.choices("XYZ", k=6)), qubits, draw.gauss()


def written(count, term, factor, between, joint):
    lines = (term.format(c, between.join(map(factor.format, letters, qubits))) for letters, qubits, c in terms(count))
    return saved(f"observable-{count}.txt", joint.join(lines))


def operator(count):
    return SparsePauliOp.from_sparse_list(terms(count), WIDTH)


def pairs(count):
    return [(label, float(coefficient.real)) for label, coefficient in operator(count).to_list()]


OBSERVABLES = {
    "plain text": lambda count: written(count, "{}*{}", "{}{}", " ", "\n"),
    "OpenFermion": lambda count: written(count, "({}+0j) [{}]", "{}{}", " ", " +\n"),
    "PennyLane": lambda count: written(count, "{} * ({})", "{}({})", " @ ", " + "),
    "Cirq": lambda count: written(count, "({}+0j)*{}", "{}(q({}))", "*", "+"),
    "Qiskit's printed pairs": lambda count: saved(f"pairs-{count}.txt", str(operator(count).to_list())),
    "JSON": lambda count: saved(f"pairs-{count}.json", json.dumps(pairs(count))),
    "CSV": lambda count: saved(f"pairs-{count}.csv", "\n".join(f"{label},{c}" for label, c in pairs(count))),
    "SparsePauliOp": operator,
    "SparseObservable": lambda count: SparseObservable(operator(count)),
}


def through_api(circuit, observable):
    start = perf_counter()
    sweep = runbench.Sweep(circuit=circuit, observable=observable, qubit_order="right", engines="monoprop")
    runbench.plan(runbench.Campaign(sweeps=[sweep], output=FOLDER / "none.jsonl"))
    return perf_counter() - start


def through_command(circuit, observable):
    flags = ("--circuit", circuit, "--observable", observable, "--qubit-order", "right", "--engines", "monoprop")
    return wall(command("depth", *flags, "--dry-run"))


def growth(what, small, large):
    """`small` and `large` are each a circuit and an observable."""
    small_s, large_s = in_turns(3, lambda: through_api(*small), lambda: through_api(*large))
    measured = f"API {large_s:.2f} s ({large_s / small_s:.1f}×)"
    if all(isinstance(each, Path | str) for each in large):
        measured += f", command {through_command(*large):.2f} s"
    show(f"{LARGE:,} {what}, over a tenth", measured, "at most 12×")


if __name__ == "__main__":
    for name, make in CIRCUITS.items():
        growth(f"gates of {name}", (make(LARGE // 10), "Z0"), (make(LARGE), "Z0"))
    layer = saved("layer.qasm", f"{QASM2} h q;")
    for name, make in OBSERVABLES.items():
        growth(f"terms of {name}", (layer, make(LARGE // 10)), (layer, make(LARGE)))
