"""A small file that stands for a vast circuit is refused before the work, under a cap on memory and CPU time."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Gate
from qiskit.circuit.library import QFTGate

import runbench
from helpers import MIB, cli
from runbench.problems.circuits.loading import load_circuit

QASM2 = 'OPENQASM 2.0; include "qelib1.inc";\n'
QASM3 = 'OPENQASM 3.0; include "stdgates.inc";\n'


def doubling(levels, bottom="rx(t) a;"):
    gates = [f"gate g{n}(t) a {{ g{n - 1}(t + 1) a; g{n - 1}(t / 2) a; }}" for n in range(1, levels + 1)]
    return "\n".join([f"gate g0(t) a {{ {bottom} }}", *gates, f"qreg q[1]; g{levels}(0.1) q[0];"])


def chain(levels):
    return "gate g0 a { x a; }" + "".join(f"gate g{n} a {{ g{n - 1} a; }}" for n in range(1, levels + 1))


VAST = {
    "doubling": QASM2 + doubling(40),
    "doubling in OpenQASM 3": QASM3 + doubling(40),
    "doubling of nothing": QASM2 + doubling(40, bottom=""),
    "broadcast": QASM2 + "qreg q[16000];" + "h q;" * 20_000,
    "broadcast measurements": QASM2 + "qreg q[16000]; creg c[16000];" + "measure q -> c;" * 20_000,
    "registers": QASM2 + "".join(f"qreg r{n}[16000];" for n in range(5000)),
    "register in an include": QASM2 + 'include "vast.inc";',
    "register by a constant": QASM3 + "const int n = 10**9; qubit[n] q;",
    "physical qubit": QASM3 + "x $999999999999;",
    "includes itself": QASM2 + 'include "c.qasm";',
    "deep definitions": QASM2 + chain(5000) + "qreg q[1]; g5000 q[0];",
    "a long chain called often": QASM2 + chain(150) + "qreg q[16000];" + "g150 q;" * 100,
    "deep brackets": QASM2 + f"qreg q[1]; rx({'(' * 50_000}1{')' * 50_000}) q[0];",
    "deep boxes": QASM3 + f"qubit q; {'box {' * 50_000} x q; {'}' * 50_000}",
    "loop": QASM3 + "qubit q; for int i in [0:10**15] { }",
    "nested loops": QASM3 + "qubit q; for int i in [1:2000] { for int j in [1:2000] { x q; } }",
    "loop in a gate": QASM3 + "qubit q; gate g a { for int i in [0:10**15] { x a; } }",
    "aliases": QASM3 + "qubit[16000] q; qubit r;" + "".join(f"let a{n} = q ++ r;" for n in range(20_000)),
    "power": QASM3 + "qubit q; pow(10**12) @ h q;",
    "power of a number": QASM3 + "qubit q; rx(9**9**9**9) q;",
    "digits": QASM3 + f"qubit q; rx({'9' * 100_000}) q;",
    "flat": QASM2 + "qreg q[1];" + "x q[0];" * 2_200_000,
}


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


@pytest.mark.parametrize("name", VAST)
def test_a_vast_circuit_is_refused_in_one_line(name):
    Path("c.qasm").write_text(VAST[name])
    Path("vast.inc").write_text("qreg q[1000000000];")
    result = cli("depth", "--circuit", "c.qasm", "--observable", "Z0", expect=2, preexec_fn=capped)
    assert result.stderr.startswith("error: --circuit: cannot run c.qasm: ")
    assert result.stderr.count("\n") == 1


def test_gates_in_memory_that_double_or_loop_are_refused_before_they_are_made():
    circuit = QuantumCircuit(1)
    circuit.rx(0.1, 0)
    for level in range(40):
        gate = Gate(f"g{level}", 1, [])
        gate.definition, circuit = circuit, QuantumCircuit(1)
        circuit.append(gate, [0], copy=False)
        circuit.append(gate, [0], copy=False)
    looped = QuantumCircuit(1)
    with looped.for_loop(range(10**9)):
        looped.x(0)
    fourier = QuantumCircuit(3000)
    fourier.append(QFTGate(3000), range(3000))
    for vast in (circuit, looped, fourier):
        with pytest.raises(runbench.BadInput, match="limit of 2,000,000 gates"):
            load_circuit(vast)


@pytest.mark.slow
def test_nesting_takes_no_more_memory_than_the_flat_circuit():
    def gates_and_peak(text):
        Path("c.qasm").write_text(QASM2 + text)
        program = (
            "from pathlib import Path; from runbench.problems.circuits.loading import load_circuit\n"
            "print(len(load_circuit(Path('c.qasm')).gates), open('/proc/self/status').read().split('VmHWM:')[1])"
        )
        return list(map(int, subprocess.check_output([sys.executable, "-c", program]).split()[:2]))

    nested, flat = gates_and_peak(doubling(17)), gates_and_peak("qreg q[1];" + "rx(0.1) q[0];" * 2**17)
    assert nested[0] == flat[0] == 131_072
    assert nested[1] <= flat[1]
