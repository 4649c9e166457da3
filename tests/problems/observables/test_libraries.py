import json
import marshal
from pathlib import Path

import numpy as np
import pytest
from qiskit.circuit import Parameter
from qiskit.quantum_info import Pauli, SparseObservable, SparsePauliOp

from runbench.errors import BadOption, RunbenchWarning
from runbench.problems.observables import Register, read_observable, split_observables

QUBITS = Register("pauli", 3)
EXPORTED = Register("pauli", 3, names={"q(2)": 0, "q(0,1)": 1, "anna": 2})
SPELLED = "2.0 - 0.5*Z0 Y1 + 0.25*X2"
OPERATOR = SparsePauliOp(["III", "IYZ", "XII"], [2, -0.5, 0.25])
OPENFERMION_TERMS = {(): 2 + 0j, ((0, "Z"), (1, "Y")): -0.5 + 0j, ((2, "X"),): 0.25 + 0j}


def cirq_json(letter="X", exponent=1.0, **qubit):
    gate = {"cirq_type": f"_Pauli{letter}", "exponent": exponent, "global_shift": 0.0}
    value = {"cirq_type": "complex", "real": 0.5, "imag": 0.0}
    return json.dumps({"cirq_type": "PauliString", "qubit_pauli_map": [[qubit, gate]], "coefficient": value})


@pytest.mark.parametrize(
    "text",
    [
        "2.0 [] +\n-0.5 [Z0 Y1] +\n(0.25+0j) [X2]",
        "QubitOperator:\n(2+0j) [] +\n(-0.5-0j) [Z0 Y1] +\n(0.25+0j) [X2]",
        repr(OPENFERMION_TERMS),
        "2 * I([0, 1]) + -0.5 * (Z(0) @ Y(1)) + 0.25 * X(2)",
        "(\n    2.0 * I()\n  + -0.5 * (Z(0) @ Y(1))\n  + (0.25+0j) * X(2)\n)",
        "0.5 * (4 * I(0) + (-1 * Z(0)) @ Y(1) + 0.5 * X(2))",
        "2.0 * I\n+ -0.5 * Z(0) @ Y(1)\n+ 0.25 * X(2)",
        "  (2) [I0]\n+ (-0.5) [Z0 Y1]\n+ (0.25) [X2]",
        "(2*(Identity(wires=[0]))) + (-0.5*(PauliZ(wires=[0]) @ PauliY(wires=[1]))) + (0.25*(PauliX(wires=[2])))",
        "cirq.PauliSum(cirq.LinearDict({frozenset(): (2+0j), frozenset({(cirq.LineQubit(1), cirq.Y), "
        "(cirq.LineQubit(0), cirq.Z)}): (-0.5+0j), frozenset({(cirq.LineQubit(2), cirq.X)}): (0.25+0j)}))",
        "SparsePauliOp(['III', 'IYZ', 'XII'],\n              coeffs=[ 2.  +0.j, -0.5 +0.j,  0.25+0.j])",
        "<SparseObservable with 3 terms on 3 qubits: (2+0j)() + (-0.5+0j)(Y_1 Z_0) + (0.25+0j)(X_2)>",
        "[('', [], np.complex128(2+0j)), ('ZY', [0, 1], np.complex128(-0.5+0j)), ('X', [2], (0.25+0j))]",
    ],
)
def test_printed_operators_need_no_qubit_order(text):
    assert read_observable(text, QUBITS).text == SPELLED


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("0.5 [0^ 1]", "FermionOperator is not supported"),
        ("FermionOperator:\n1.0 []", "FermionOperator is not supported"),
        ("0.5 [Z0] +", "cut off"),
        ("X('a') @ Z(0)", "not an integer"),
        ("X('0')", "not an integer"),
        ("2 * I(['a', 'b']) + Z(0)", "not an integer"),
        ("PauliZ(wires=['a'])", "not an integer"),
        ("(0.5) [Za]", "integer wire"),
        ("1.0 * X(a)", "integer wires"),
        ("X(q(0, 1))", "LineQubits"),
        ("cirq.X(cirq.NamedQubit('q(0)'))", "LineQubits"),
        (cirq_json(cirq_type="GridQubit", row=0, col=1), "LineQubits"),
        (cirq_json(exponent=0.5, cirq_type="LineQubit", x=0), "not a whole Cirq"),
        ('{"cirq_type": "PauliSum", "items": [3]}', "not a whole Cirq"),
        ("SparsePauliOp(['ZII', 'IZI'],\n coeffs=[1.+0.j, ..., 1.+0.j])", "line 2: '...' stands for"),
        ("SparsePauliOp(['ZII', 'IZI'], coeffs=[1.+0.j])", "a coefficient for each"),
        ("<SparseObservable with 2 terms on 3 qubits: (1+0j)(Z_0)>", "cut short"),
        ("<SparseObservable with 1 term on 2 qubits: (1+0j)(Z_0)>", "2 qubits wide"),
        (SparsePauliOp("ZZ"), "2 qubits wide"),
        (SparseObservable("ZZ"), "2 qubits wide"),
        (SparsePauliOp(["ZZZ"], np.array([Parameter("a")])), "unbound"),
        (Pauli("iZZZ"), "not Hermitian"),
        (np.eye(4), "2 qubits wide"),
        (np.ones(8), "shape"),
        (np.triu(np.ones((8, 8))), "not Hermitian"),
        (np.full((8, 8), np.nan), "finite"),
        (object(), "cannot read an object"),
    ],
)
def test_a_refusal_names_its_cause(given, cause):
    with pytest.raises(BadOption, match=cause):
        read_observable(given, QUBITS, "right")


def test_openfermions_binary_file_is_read_and_every_cut_of_it_refused():
    path = Path("operator.data")
    data = marshal.dumps(("QubitOperator", OPENFERMION_TERMS))
    path.write_bytes(data)
    assert read_observable(path, QUBITS).text == SPELLED
    for length in range(len(data)):
        path.write_bytes(data[:length])
        with pytest.raises(BadOption):
            read_observable(path, QUBITS)
    path.write_bytes(marshal.dumps(("FermionOperator", {((0, 1), (1, 0)): 1 + 0j})))
    with pytest.raises(BadOption, match="FermionOperator is not supported"):
        read_observable(path, QUBITS)


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("(0.5+0j)*X(q(2))*Y(q(0, 1))*Z(anna)", "0.5*X0 Y1 Z2"),
        ("((0.5+0j)*cirq.X(cirq.LineQubit(2))*cirq.Y.on(cirq.GridQubit(0, 1)))", "0.5*X0 Y1"),
        ("cirq.PauliSum(cirq.LinearDict({frozenset({(cirq.NamedQubit('anna'), cirq.Z)}): (1+0j)}))", "Z2"),
        (cirq_json(cirq_type="LineQubit", x=2), "0.5*X0"),
        (cirq_json(cirq_type="GridQubit", row=0, col=1), "0.5*X1"),
        (cirq_json(cirq_type="NamedQubit", name="anna"), "0.5*X2"),
    ],
)
def test_cirqs_qubits_are_numbered_as_its_export_numbers_them(text, spelled):
    assert read_observable(text, EXPORTED).text == spelled


def test_a_cirq_qubit_that_the_export_lacks_is_refused():
    with pytest.raises(BadOption, match=r"no qubit 'q\(0\)'"):
        read_observable("X(q(0))", EXPORTED)
    with pytest.raises(BadOption, match="qubit named 1"):
        read_observable("X(1)", Register("pauli", 2, names={"1": 0, "2": 1}))


def test_rounded_printing_is_read_with_a_warning():
    with pytest.warns(RunbenchWarning, match=r"cirq\.to_json or repr"):
        assert read_observable("-0.500*Z(q(0))*Y(q(1))+0.250*X(q(2))+2.000*I", QUBITS).text == SPELLED
    with pytest.warns(RunbenchWarning, match="eight digits"):
        assert read_observable(repr(SparsePauliOp("IIZ", 1 / 3)), QUBITS).text == "0.33333333*Z0"


@pytest.mark.parametrize("given", [OPERATOR, SparseObservable(OPERATOR), repr(OPERATOR)])
def test_qiskit_knows_its_own_order(given):
    assert read_observable(given, QUBITS).text == read_observable(given, QUBITS, "right").text == SPELLED
    with pytest.raises(BadOption, match=r"--qubit-order: .*contradicts"):
        read_observable(given, QUBITS, "left")


@pytest.mark.parametrize("given", [Pauli("-IXZ"), "Pauli('-IXZ')"])
def test_a_pauli_keeps_its_sign(given):
    assert read_observable(given, QUBITS).text == "- Z0 X1"


@pytest.mark.parametrize("label", ["0+Z", "1-r", "lXI"])
def test_projectors_expand_as_qiskit_expands_them(label):
    operator = SparseObservable(label)
    expected = read_observable(SparsePauliOp.from_sparse_observable(operator), QUBITS)
    for given in (operator, repr(operator), operator.to_sparse_list()):
        assert read_observable(given, QUBITS) == expected


@pytest.mark.parametrize("array", [OPERATOR.to_matrix(), np.array(OPERATOR.to_list()), OPERATOR.to_list(array=True)])
def test_arrays_need_the_qubit_order(array):
    np.save("operator.npy", array)
    for given in (array, Path("operator.npy")):
        assert read_observable(given, QUBITS, "right").text == SPELLED
        assert read_observable(given, QUBITS, "left").text == "2.0 + 0.25*X0 - 0.5*Y1 Z2"
        with pytest.raises(BadOption, match="--qubit-order"):
            read_observable(given, QUBITS)


def test_a_pickled_array_is_not_loaded():
    np.save("operator.npy", np.array([("Z0", 1.0)], dtype=object))
    with pytest.raises(BadOption, match="unsafe"):
        read_observable(Path("operator.npy"), QUBITS)


@pytest.mark.parametrize(
    "given",
    ["Z0", Path("a"), OPERATOR, {"Z0": 1}, [("Z0", 1), ("Z1", 2)], [("Z", [0], 1)], ("Z0", 1), [[1, 0], [0, -1]]],
)
def test_terms_are_one_observable(given):
    (only,) = split_observables(given)
    assert only is given


@pytest.mark.parametrize("given", [["Z0", "Z1"], (Path("a"), OPERATOR), [np.eye(2), np.eye(2)], ["Z0", {"Z1": 1}]])
def test_a_list_of_observables_is_several(given):
    assert list(map(id, split_observables(given))) == list(map(id, given))


@pytest.mark.parametrize("given", [[{"Z0": 1}, {"Z1": 1}], [[("Z0", 1)], [("Z1", 1), ("Z2", 1)]]])
def test_a_list_of_dicts_or_of_lists_of_terms_is_several(given):
    assert split_observables(given) == given
