import json
import marshal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from qiskit.quantum_info import SparseObservable, SparsePauliOp

from runbench.errors import BadOption
from runbench.problems.observables import Register, read_observable
from runbench_drivers import Term

WIDTH = 5
QUBITS = Register("pauli", WIDTH)
STRINGS = st.dictionaries(st.integers(0, WIDTH - 1), st.sampled_from("XYZ"), max_size=4).map(
    lambda letters: tuple(sorted(letters.items()))
)
FINITE = st.floats(allow_nan=False, allow_infinity=False).filter(bool)
OPERATORS = st.dictionaries(STRINGS, FINITE, min_size=1, max_size=5).filter(any)


def spell(string, form="{p}{q}", between=" ", identity="I"):
    return between.join(form.format(p=letter, q=qubit) for qubit, letter in string) or identity


def label(string):
    return "".join(dict(string).get(qubit, "I") for qubit in reversed(range(WIDTH)))


def pairs(operator):
    return [(label(string), value) for string, value in operator.items()]


def triples(operator):
    return [(spell(string, "{p}", "", ""), [q for q, _ in string], value) for string, value in operator.items()]


def marshalled(operator):
    path = Path("operator.data")
    path.write_bytes(marshal.dumps(("QubitOperator", {s: complex(c) for s, c in operator.items()})))
    return path


def cirq_repr(operator):
    items = []
    for string, value in operator.items():
        factors = spell(string, "(cirq.LineQubit({q}), cirq.{p})", ", ", "")
        items.append(f"frozenset({'{' + factors + '}' if factors else ''}): {complex(value)}")
    return "cirq.PauliSum(cirq.LinearDict({" + ", ".join(items) + "}))"


def cirq_json(operator):
    items = []
    for string, value in operator.items():
        factors = [
            [{"cirq_type": "LineQubit", "x": q}, {"cirq_type": f"_Pauli{p}", "exponent": 1.0, "global_shift": 0.0}]
            for q, p in string
        ]
        items.append([factors, {"cirq_type": "complex", "real": value, "imag": 0.0}])
    return json.dumps({"cirq_type": "PauliSum", "items": items})


WRITERS = {
    "plain": lambda o: "+".join(f"{c!r} * {spell(s[::-1], identity='i0').lower()}" for s, c in o.items()),
    "lines": lambda o: "\r\n".join(f"{c!r} {spell(s, identity='')}" for s, c in o.items()),
    "openfermion": lambda o: " +\n".join(f"{complex(c)} [{spell(s, identity='')}]" for s, c in o.items()),
    "marshal": marshalled,
    "pennylane": lambda o: " + ".join(f"{c} * ({spell(s, '{p}({q})', ' @ ', 'I()')})" for s, c in o.items()),
    "pauli_rep": lambda o: "\n+ ".join(f"{c} * {spell(s, '{p}({q})', ' @ ')}" for s, c in o.items()),
    "cirq str": lambda o: "+".join(f"{complex(c)}*{spell(s, '{p}(q({q}))', '*')}" for s, c in o.items()),
    "cirq repr": cirq_repr,
    "cirq json": cirq_json,
    "SparsePauliOp": lambda o: SparsePauliOp.from_list(pairs(o)),
    "SparseObservable": lambda o: repr(SparseObservable.from_list(pairs(o))),
    "pairs": pairs,
    "printed pairs": lambda o: repr(SparsePauliOp.from_list(pairs(o)).to_list()),
    "printed triples": lambda o: repr(triples(o)),
    "dense first": lambda o: "\n".join(f"{word} {c}" for word, c in pairs(o)),
    "dense last": lambda o: " + ".join(f"{c}*{word}" for word, c in pairs(o)),
    "json dict": lambda o: json.dumps(dict(pairs(o))),
    "json objects": lambda o: json.dumps([{"label": word, "coefficient": [c, 0]} for word, c in pairs(o)]),
    "json columns": lambda o: json.dumps([list(o.values()), [spell(s) for s in o]]),
    "csv": lambda o: "\n".join(f"{spell(s)},{c}" for s, c in o.items()),
    "tsv": lambda o: "\n".join(f"{row}\t{c}\t{word}" for row, (word, c) in enumerate(pairs(o))),
    "semicolons": lambda o: "\n".join(f"{word};{c}".replace(".", ",") for word, c in pairs(o)),
}


def terms_of(operator):
    return {Term(letters, tuple(qubits), value) for letters, qubits, value in triples(operator)}


@pytest.mark.parametrize("form", WRITERS)
@given(operator=OPERATORS)
def test_an_observable_survives_being_written_and_read(form, operator):
    observable = read_observable(WRITERS[form](operator), QUBITS, "right")
    assert set(observable.terms()) == terms_of(operator)
    assert read_observable(observable.text, QUBITS) == observable


@given(st.dictionaries(STRINGS, st.integers(-99, 99).filter(bool), min_size=1, max_size=5).filter(any))
def test_a_matrix_and_a_printed_sparse_pauli_op_give_their_terms_back(operator):
    written = SparsePauliOp.from_list(pairs(operator))
    for form in (written.to_matrix(), repr(written)):
        assert set(read_observable(form, QUBITS, "right").terms()) == terms_of(operator)


def assert_observable_or_refusal(value):
    try:
        observable = read_observable(value, QUBITS, "right")
    except BadOption as error:
        assert str(error).startswith("--observable: ")
    else:
        assert read_observable(observable.text, QUBITS) == observable


@settings(max_examples=500)
@given(st.text("XYZIN0129 +-*.eEj\n#,;\t()[]{}@:'\"", max_size=14) | st.text(max_size=8))
def test_any_text_is_an_observable_or_a_clear_refusal(text):
    assert_observable_or_refusal(text)


@settings(max_examples=500)
@given(OPERATORS, st.sampled_from(list(WRITERS)), st.data())
def test_any_damaged_text_is_an_observable_or_a_clear_refusal(operator, form, data):
    text = str(WRITERS[form](operator))
    start = data.draw(st.integers(0, len(text)))
    end = start + data.draw(st.integers(0, 6))
    assert_observable_or_refusal(text[:start] + data.draw(st.text("Z1-,.[]()'\"\n", max_size=2)) + text[end:])


KEYS = st.sampled_from(["Z0", "ZZIII", "Z", "", "1", "label", "coeff", "terms", "qubits", "real", "imag", "name"])
DATA = st.recursive(
    KEYS | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=300)
@given(DATA)
def test_any_data_is_an_observable_or_a_clear_refusal(data):
    assert_observable_or_refusal(data)
    assert_observable_or_refusal(json.dumps(data))
