import math
from pathlib import Path

import numpy as np
import pytest
import qiskit
from qiskit import qasm3
from qiskit.quantum_info import Operator

import runbench
from runbench.problems.circuits.loading import load_circuit
from runbench.problems.tensors import apply_gate, unitary
from runbench_drivers import Clifford, Rotation

QASM2 = 'OPENQASM 2.0;\ninclude "qelib1.inc";\nqreg q[3];\ncreg c[3];\n'
QASM3 = 'OPENQASM 3.0;\ninclude "stdgates.inc";\nqubit[3] q;\nbit[3] c;\n'


def load(text):
    Path("c.qasm").write_text(text)
    return load_circuit(Path("c.qasm"))


def angles(body, header=QASM3):
    return [gate.angle for gate in load(header + body).gates]


@pytest.mark.parametrize("header", [QASM2, QASM3])
@pytest.mark.parametrize("extra", ["", "/2*2"])
def test_arguments_are_bound_in_the_order_of_the_parameters(header, extra):
    body = f"gate g(theta, phi) a {{ ry(theta{extra}) a; rz(phi) a; }}\ng(0.3, 1.2) q[0];"
    assert load(header + body).gates == (Rotation("Y", (0,), 0.3), Rotation("Z", (0,), 1.2))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("rx(4/2) q[0]; rx(1.0/4) q[0]; rx(pi*3/4) q[0]; rx(3*π/4) q[0];", [2, 0.25, 0.75 * math.pi, 0.75 * math.pi]),
        ("gate g(t) a { rx(t/2) a; } g(1) q[0];", [0.5]),
        ("const float t = 1; rx(t/2) q[0];", [0.5]),
        ("const int n = 3; const int half = n/2; rx(half) q[n/2];", [1]),
        ("rx(float(1)/2) q[0]; rx(2**3) q[0]; rx(-2.0**2) q[0]; rx(7%4) q[0];", [0.5, 8, -4, 3]),
        ("const float t = 0.3; gate g(t) a { rx(t) a; } gate f a { rx(t) a; } g(1) q[0]; f q[0];", [1, 0.3]),
        ("gate g(tau) a { rx(tau) a; } g(0.1) q[0]; rx(tau) q[0];", [0.1, math.tau]),
        ("for int i in [1:3] { rx(i) q[0]; }", [1, 2, 3]),
        ("for int i in [5:-2:1] rx(i) q[0];", [5, 3, 1]),
        ("for float t in {0.5, 1} { rx(t/2) q[0]; }", [0.25, 0.5]),
        ("for uint i in [1:2] { for int j in [i:2] { const int k = 10*i; rx(k + j) q[j]; } }", [11, 12, 22]),
        ("gate g a { for int i in [1:2] { rx(i) a; } } g q[0];", [1, 2]),
        ("const angle[2] a = 1.5; const float[32] b = 0.1; rx(a) q[0]; rx(b) q[0];", [math.pi / 2, np.float32(0.1)]),
        ("/* rx(1/2) q[0]; */ rx(0.1) q[0]; // rx(1/2) q[0];", [0.1]),
        ("@note rx(1) q[0];\nbox [10ns] { rx(0.1) q[0]; delay[4dt] q; }\npragma rx(1) q[0];", [0.1]),
        ("pow(1024) @ rx(0.5) q[0]; inv @ rx(0.1) q[0];", [512, -0.1]),
    ],
)
def test_openqasm_3_angles(body, expected):
    assert angles(body) == pytest.approx(expected, abs=1e-15)


def test_openqasm_2_has_no_integers_and_no_keywords_of_openqasm_3():
    body = "gate box(angle) input { rx(angle) input; }\nbox(3/4) q[0]; rx(-2^2) q[0]; gphase(0.2) q[0]; gphase(0.2) ;"
    assert angles(body, QASM2) == [0.75, -4]


@pytest.mark.parametrize(
    "body",
    [
        "rx(3/4*pi) q[0];", "rx(3*1/4*pi) q[0];", "rx(pi*(3/4)) q[0];", "rx((1 + 2)/4) q[0];", "rx(2**-1) q[0];",
        "rx(sin(1/2)) q[0];", "const int n = 3; rx(n/2) q[0];", "const float t = 1/2; rx(t) q[0];",
        "for int i in [0:2] { rx(i/2) q[0]; }", "gate g(t) a { rx(1/2*t) a; } g(1) q[0];", "pow(1/2) @ x q[0];",
    ],
)  # fmt: skip
def test_integer_division_that_would_change_an_angle_is_refused(body):
    with pytest.raises(runbench.BadInput, match=r"line 5: OpenQASM 3 rounds .* to a whole number; write \d\.0"):
        load(QASM3 + body)


@pytest.mark.parametrize(
    ("body", "sites"),
    [
        ("x q;", [(0,), (1,), (2,)]),
        ("x q[-1]; x q[0:1]; x q[{2, 0}]; x q[2:-1:0]; x q[1:];", [(site,) for site in (2, 0, 1, 2, 0, 2, 1, 0, 1, 2)]),
        ("qubit a; qubit[3] r; cx a, r; cx q, r;", [(3, 4), (3, 5), (3, 6), (0, 4), (1, 5), (2, 6)]),
        ("let both = q[2:2] ++ q[0:0]; cx both[0], both[1];", [(2, 0)]),
        ("for int i in [0:1] { let p = q[i:i+1]; cx p[0], p[1]; }", [(0, 1), (1, 2)]),
        ("reset q; x q[1]; reset q[0]; c = measure q;", [(1,)]),
    ],
)
def test_qubits_are_numbered_in_the_order_of_their_registers(body, sites):
    assert [gate.sites for gate in load(QASM3 + body).gates] == sites


@pytest.mark.parametrize(
    "body",
    [
        "gate g(_t) _a, b { cx _a, b; rz(-_t) b; gphase(0.4); }\nctrl @ g(3*pi/8) q[2], q[0], q[1];\nh q;",
        "inv @ s q[0]; ctrl @ rx(0.2) q[0], q[1]; phase(0.1) q[2]; negctrl(2) @ h q[2], q[0], q[1];",
        "pow(0.5) @ swap q[0], q[2]; ctrl @ gphase(0.3) q[1]; U(0.1, 0.2, 0.3) q[0]; u2(0.4, 0.5) q[1];",
    ],
)
def test_qiskits_own_reader_agrees(body):
    ours = Operator(unitary(load(QASM3 + body).gates, 3)).reverse_qargs()
    assert ours.equiv(Operator(qasm3.loads(QASM3 + body)))


def test_many_controls_take_polynomially_many_gates():
    controls = ", ".join(f"q[{site}]" for site in range(10))
    gates = load(f'include "stdgates.inc"; qubit[11] q; negctrl @ ctrl(9) @ ry(0.6) {controls}, q[10];').gates
    state = np.ones((2,) * 11 + (1,), dtype=complex)
    for gate in gates:
        state = apply_gate(state, gate)
    expected = np.ones(2**11)
    expected[[0b01111111110, 0b01111111111]] = math.cos(0.3) - math.sin(0.3), math.cos(0.3) + math.sin(0.3)
    assert state.ravel() / state.ravel()[0] == pytest.approx(expected, abs=1e-10)
    wide = ", ".join(f"q[{site}]" for site in range(31))
    assert len(load(f'include "stdgates.inc"; qubit[31] q; ctrl(30) @ x {wide};').gates) < 100_000


def test_a_files_own_definition_wins_over_the_standard_gate_of_that_name():
    assert load(QASM2 + "gate rzz(t) a, b { rx(t) a; }\nrzz(0.5) q[1], q[2];").gates == (Rotation("X", (1,), 0.5),)


def test_a_definition_that_only_spells_out_the_standard_gate_stays_one_rotation():
    ladder = "gate rzz(t) a, b {{ cx a, b; rz({}) b; cx a, b; }}\nrzz(0.5) q[1], q[2];"
    assert load(QASM3 + ladder.format("t")).gates == (Rotation("ZZ", (1, 2), 0.5),)
    assert len(load(QASM3 + ladder.format("sqrt(t*t)")).gates) == 3


@pytest.mark.parametrize("header", [QASM2, QASM3])
def test_an_included_definition_counts_like_an_inline_one_and_is_read_afresh(header):
    Path("lib").mkdir()
    Path("lib/outer.inc").write_text('include "inner.inc";\ngate turn(t) a { sx a; ry(t) a; }')
    Path("c.qasm").write_text(header + 'include "lib/outer.inc";\nturn(0.3) q[0];')
    for name in ("h", "x"):
        Path("lib/inner.inc").write_text(f"gate sx a {{ {name} a; }}")
        assert load_circuit(Path("c.qasm")).gates == (Clifford(name, (0,)), Rotation("Y", (0,), 0.3))
    Path("lib/inner.inc").write_text("\ngate sx a { h a }")
    with pytest.raises(runbench.BadInput, match=r"inner\.inc, line 2: unexpected '}'"):
        load_circuit(Path("c.qasm"))


def test_a_file_as_windows_saves_it_gives_the_same_gates():
    clean = load(QASM3 + "rx(0.3) q[0];\n#pragma braket verbatim\ncx q[0], q[1];").gates
    Path("c.qasm").write_bytes(Path("c.qasm").read_text().replace("\n", " // é\r\n\r\n").encode("utf-8-sig"))
    assert load_circuit(Path("c.qasm")).gates == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (QASM2 + "measure q[1] -> c[1]; h q[1];", "mid-circuit measurement of qubit 1"),
        (QASM3 + "for int i in [0:1] { h q[1]; c[1] = measure q[1]; }", "mid-circuit measurement of qubit 1"),
        (QASM2 + "h q[0]; reset q[0];", "reset of qubit 0 after a gate"),
        (QASM2 + "if (c == 1) x q[0];", r"control flow \(if\)"),
        (QASM3 + "for int i in [0:2] { x q[0]; break; }", r"control flow \(break\)"),
        (QASM3 + "float t = 0.1; t = 0.2; rx(t) q[0];", "assigns to a variable"),
        (QASM3 + "def f(qubit a) { x a; }", "'def', which runbench does not read"),
        (QASM3 + "input float theta; rx(theta) q[0];", r"unbound parameters \(theta\)"),
        (QASM2 + "opaque magic a; magic q[0];", "'magic' has no definition"),
        (QASM2 + "magic q[0];", "line 5: the gate 'magic' is not defined"),
        (QASM3 + "xx(0.1) q[0], q[1];", "'xx' is not defined"),
        (QASM2 + "gate g a { g a; } g q[0];", "'g' is not defined"),
        (QASM2 + "h q[0]\nh q[1];", "line 6"),
        (QASM3 + "barrier q\nh q[1];", "line 6"),
        (QASM3 + "rx(2^3) q[0];", "no power in OpenQASM 3"),
        (QASM3 + "rx(0,5) q[0];", "takes 1 angle, not 2"),
        (QASM3 + "rx(1/0) q[0];", "cannot work out"),
        (QASM3 + "rx(1e999) q[0];", "the angle inf"),
        (QASM3 + "const angle[-1] a = 1.0;", "no angle of -1 bits"),
        (QASM3 + "pow(1e999) @ x q[0];", "not a finite number"),
        (QASM3 + "x q[3];", "outside its register"),
        (QASM3 + "cx q[0], q[0];", "one qubit twice"),
        (QASM3 + "x q[0]; x $1;", "mixes declared qubits with physical"),
        (QASM3 + "ctrl @ U(0.1, 0, 0) q[0], q[1];", "different global phases"),
        (QASM3 + "gate g a { u3(0, 0.1, 0.2) a; } ctrl @ g q[0], q[1];", "different global phases"),
        (QASM3 + "x q[0];\n#pragma braket noise bit_flip(0.1) q[0]", "line 6: it has the pragma"),
        (QASM3 + "x q[0]; /* x q[1];", "unexpected"),
        (QASM2 + 'include "absent.inc";', "no file 'absent.inc'"),
        (QASM2, "no gates"),
    ],
)
def test_a_circuit_that_cannot_run_gets_a_message_naming_the_cause(text, cause):
    with pytest.raises(runbench.BadInput, match=cause):
        load(text)


def test_a_copy_of_the_standard_include_counts_only_where_it_differs():
    body = "h q[0]; ctrl @ x q[0], q[1]; cu(0.1, 0.2, 0.3, 0.4) q[0], q[1]; ctrl @ s q[1], q[2]; rx(0.3) q[2];"
    built_in = load(QASM3 + body).gates
    Path("stdgates.inc").write_text(Path(qiskit.__file__).with_name("qasm").joinpath("libs/stdgates.inc").read_text())
    assert load(QASM3 + body).gates == built_in
    Path("stdgates.inc").write_text("gate h a { U(0.3, 0, 0) a; }")
    assert load(QASM3 + "h q[0];").gates == (Rotation("Y", (0,), 0.3),)
