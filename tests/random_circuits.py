"""Random circuits with own gates, nesting, modifiers and expressions, and their matrices from no parser at all."""

import math
from dataclasses import dataclass
from functools import reduce

import numpy as np
from hypothesis import strategies as st
from qiskit import QuantumCircuit
from qiskit.circuit import AnnotatedOperation, ControlModifier, Gate, InverseModifier, PowerModifier
from qiskit.circuit.library import get_standard_gate_name_mapping
from scipy.linalg import block_diag, expm

from runbench.problems.circuits.loading import load_circuit

WIDTH = 5
X, Y, Z = np.array([[0, 1], [1, 0]]), np.array([[0, -1j], [1j, 0]]), np.diag([1, -1])
H, SWAP = (X + Z) / math.sqrt(2), np.eye(4)[[0, 2, 1, 3]]


def turn(*paulis):
    return lambda angle: expm(-0.5j * angle * reduce(np.kron, paulis))


def control(matrix, state=1):
    return block_diag(*[np.eye(len(matrix)), matrix][:: 1 if state else -1])


def phase(angle):
    return np.diag([1, np.exp(1j * angle)])


def euler(theta, phi, lam):
    return phase(phi) @ turn(Y)(theta) @ phase(lam)


# By name: the number of angles, and the matrix with the first qubit as its most significant bit.
STANDARD = {
    "x": (0, lambda: X), "y": (0, lambda: Y), "z": (0, lambda: Z), "h": (0, lambda: H),
    "s": (0, lambda: phase(math.pi / 2)), "sdg": (0, lambda: phase(-math.pi / 2)), "t": (0, lambda: phase(math.pi / 4)),
    "sx": (0, lambda: H @ phase(math.pi / 2) @ H), "sxdg": (0, lambda: H @ phase(-math.pi / 2) @ H),
    "rx": (1, turn(X)), "ry": (1, turn(Y)), "rz": (1, turn(Z)), "p": (1, phase), "rzz": (1, turn(Z, Z)),
    "cx": (0, lambda: control(X)), "cy": (0, lambda: control(Y)), "cz": (0, lambda: control(Z)),
    "ch": (0, lambda: control(H)), "swap": (0, lambda: SWAP), "cp": (1, lambda t: control(phase(t))),
    "crx": (1, lambda t: control(turn(X)(t))), "ccx": (0, lambda: control(control(X))),
    "cswap": (0, lambda: control(SWAP)), "cu": (4, lambda t, p, m, g: control(np.exp(1j * g) * euler(t, p, m))),
}  # fmt: skip


@dataclass
class Expression:
    text: str  # with ** for a power
    value: object  # a function of the parameters' values


@dataclass
class Call:
    name: str
    arguments: list
    qubits: list
    modifiers: list  # leftmost first: ("inv", None), ("pow", exponent), ("ctrl", state)


@dataclass
class Definition:
    parameters: list
    width: int
    body: list


class RandomCircuit:
    def __init__(self, draw, with_modifiers):
        self.draw, self.with_modifiers, self.definitions = draw, with_modifiers, {}
        for index in range(draw.randint(0, 3)):
            parameters = draw.sample(["theta", "phi", "alpha", "p10", "p2"], draw.randint(0, 3))
            width = draw.randint(1, 3)
            body = [self._call(width, parameters) for _ in range(draw.randint(1, 3))]
            self.definitions[f"own{index}"] = Definition(parameters, width, body)
        self.calls = [self._call(WIDTH, []) for _ in range(draw.randint(1, 5))]
        self.calls.append(Call("ry", [Expression("0.5", lambda _: 0.5)], [0], []))

    def _expression(self, parameters, depth=2):
        draw = self.draw
        if depth == 0 or draw.random() < 0.2:
            if parameters and draw.random() < 0.7:
                name = draw.choice(parameters)
                return Expression(name, lambda values: values[name])
            text = draw.choice(["pi", "2", ".5", "1e-1", f"{draw.uniform(0.1, 3):.3f}"])
            return Expression(text, lambda _: math.pi if text == "pi" else float(text))
        one, other = (self._expression(parameters, depth - 1) for _ in range(2))
        text, value = draw.choice([
            ("{0} + {1}", lambda a, b: a + b), ("{0} - ({1}) - 1", lambda a, b: a - b - 1),
            ("({0})*({1})", lambda a, b: a * b), ("({0})/4.0/2*({1})", lambda a, b: a / 8 * b),
            ("-({0})**2", lambda a, b: -(a**2)), ("sin({0}) * -cos({1})", lambda a, b: -math.sin(a) * math.cos(b)),
            ("pi*3/4 - ({0})", lambda a, b: 0.75 * math.pi - a),
            ("2.0**1.1**sin({0})", lambda a, b: 2**1.1 ** math.sin(a)),
        ])  # fmt: skip
        return Expression(text.format(one.text, other.text), lambda v: value(one.value(v), other.value(v)))

    def _call(self, width, parameters):
        draw = self.draw
        names = [name for name in [*STANDARD, *list(self.definitions) * 8] if self._width(name) <= width]
        name = draw.choice(names)
        count = len(self.definitions[name].parameters) if name in self.definitions else STANDARD[name][0]
        needed, modifiers = self._width(name), []
        while self.with_modifiers and len(modifiers) < 2 and draw.random() < 0.4:
            choices = [("inv", None), ("pow", draw.choice([2, -2, 0, 0.5, -0.3]))]
            modifiers.append(draw.choice(choices + [("ctrl", 1), ("ctrl", 0)] * (needed < width)))
            needed += modifiers[-1][0] == "ctrl"
        arguments = [self._expression(parameters) for _ in range(count)]
        return Call(name, arguments, draw.sample(range(width), needed), modifiers)

    def _width(self, name):
        if name in self.definitions:
            return self.definitions[name].width
        count, matrix = STANDARD[name]
        return len(matrix(*[0] * count)).bit_length() - 1

    def matrix(self, calls=None, width=WIDTH, values=None):
        total = np.eye(2**width, dtype=complex)
        for call in self.calls if calls is None else calls:
            others = [qubit for qubit in range(width) if qubit not in call.qubits]
            order = np.argsort([*call.qubits, *others])
            wide = np.kron(self._matrix_of(call, values), np.eye(2 ** len(others))).reshape([2] * 2 * width)
            total = wide.transpose([*order, *(order + width)]).reshape(2**width, -1) @ total
        return total

    def _matrix_of(self, call, values):
        angles = [argument.value(values) for argument in call.arguments]
        if own := self.definitions.get(call.name):
            matrix = self.matrix(own.body, own.width, dict(zip(own.parameters, angles, strict=True)))
        else:
            matrix = STANDARD[call.name][1](*angles)
        for kind, argument in reversed(call.modifiers):
            matrix = control(matrix, argument) if kind == "ctrl" else principal_power(matrix, argument, kind)
        return matrix

    def qasm(self, version):
        def statement(call, qubit):
            words = {"inv": lambda _: "inv", "pow": "pow({})".format, "ctrl": ["negctrl", "ctrl"].__getitem__}
            modifiers = "".join(f"{words[kind](argument)} @ " for kind, argument in call.modifiers)
            arguments = f"({', '.join(each.text for each in call.arguments)})" if call.arguments else ""
            return f"{modifiers}{call.name}{arguments} {', '.join(map(qubit, call.qubits))};"

        lines = ['OPENQASM 3.0; include "stdgates.inc";' if version == 3 else 'OPENQASM 2.0; include "qelib1.inc";']
        for name, own in self.definitions.items():
            body = " ".join(statement(call, "zyx".__getitem__) for call in own.body)
            lines.append(f"gate {name}({', '.join(own.parameters)}) {', '.join('zyx'[: own.width])} {{ {body} }}")
        lines.append("qubit[2] r; qubit[3] a;" if version == 3 else "qreg r[2]; qreg a[3];")
        lines += [statement(call, ["r[0]", "r[1]", "a[0]", "a[1]", "a[2]"].__getitem__) for call in self.calls]
        return "\n".join(lines).replace("**", "**" if version == 3 else "^")

    def qiskit(self, calls=None, width=WIDTH, values=None):
        circuit = QuantumCircuit(width)
        for call in self.calls if calls is None else calls:
            angles = [argument.value(values) for argument in call.arguments]
            if own := self.definitions.get(call.name):
                gate = self.qiskit(own.body, own.width, dict(zip(own.parameters, angles, strict=True))).to_gate()
            else:
                gate = get_standard_gate_name_mapping()[call.name].base_class(*angles)
            kinds = {"inv": lambda _: InverseModifier(), "pow": PowerModifier, "ctrl": lambda s: ControlModifier(1, s)}
            modifiers = [kinds[kind](argument) for kind, argument in reversed(call.modifiers)]
            circuit.append(AnnotatedOperation(gate, modifiers) if modifiers else gate, call.qubits)
        return circuit


def principal_power(matrix, exponent, kind):
    if kind == "inv":
        return matrix.conj().T
    values, vectors = np.linalg.eig(matrix)
    phases = np.angle(values * np.exp(-1e-9j)) + 1e-9  # so that -1 has the phase +π
    return vectors @ np.diag(np.exp(1j * exponent * phases)) @ np.linalg.inv(vectors)


QISKITS_GATES = [g for g in get_standard_gate_name_mapping().values() if isinstance(g, Gate) and g.num_qubits]


@st.composite
def qiskit_circuits(draw, width=4):
    """A few of Qiskit's standard gates."""
    circuit = QuantumCircuit(width)
    for gate in draw(st.lists(st.sampled_from(QISKITS_GATES), min_size=1, max_size=6)):
        angles = [draw(st.floats(0.01, 7)) for _ in gate.params]
        circuit.append(gate.base_class(*angles), draw(st.permutations(range(width)))[: gate.num_qubits])
    circuit.ry(0.5, 0)
    return circuit


def lower_circuit(given):
    return list(load_circuit(given).gates)
