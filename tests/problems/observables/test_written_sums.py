from pathlib import Path

import pytest

from runbench.errors import BadOption
from runbench.problems.observables import Register, read_observable
from runbench_drivers import Term

QUBITS = Register("pauli", 3)
MODES = Register("majorana", 14)


@pytest.mark.parametrize(
    ("text", "spelled"),
    [
        ("z1z0 − .5 x_2 # note", "Z0 Z1 - 0.5*X2"),
        ("Z0\r\n\r\n-2E-5*Z1*I2\nZ0", "2.0*Z0 - 2e-05*Z1"),
        ("- -Z0 + -1", "- 1.0 + Z0"),
        ("-Z0 - 1", "- 1.0 - Z0"),
        ("Z0 Z1 - 0.5", "- 0.5 + Z0 Z1"),
        ("0.5*Z0 -1", "- 1.0 + 0.5*Z0"),
        ("48.0\n-0.5*Z0 Z1\n-0.5*Z1 Z2", "48.0 - 0.5*Z0 Z1 - 0.5*Z1 Z2"),
        ("48.0\nZ0\nZ1", "48.0 + Z0 + Z1"),
        ("48.0\n0.5\tZ0\nZ1\tZ2", "48.0 + 0.5*Z0 + Z1 Z2"),
        ("* Z0\n* Z1", "Z0 + Z1"),
        ("Z0 * -0.5", "- 0.5*Z0"),
        ("2 * (Z(0) + X(1))", "2.0*Z0 + 2.0*X1"),
        ("(1 + Z0) * (1 - Z1)", "1.0 + Z0 - Z0 Z1 - Z1"),
        ("1j * X(0) @ Y(0)", "- Z0"),
        ("(X(0) + Y(0)) @ (X(0) + Y(0)) + Z(1)", "2.0 + Z1"),
        ("(0.5+1j) [Z0] +\n(0.5-1j) [Z0]", "Z0"),
        ("(0.5+1e-17j) [Z0] +\n1e-17j [Z1]", "0.5*Z0"),
    ],
)
def test_a_sum_has_one_spelling(text, spelled):
    assert read_observable(text, QUBITS).text == spelled
    assert read_observable(spelled, QUBITS) == read_observable(text, QUBITS)


@pytest.mark.parametrize(
    "text",
    [
        "Z1 0.5*Z2",
        "0,5*Z1",
        "nan*Z1",
        "1e999*Z1",
        "Z1 - Z1",
        "Z1 +",
        "ZZ",
        "N1",
        "Z1.5",
        "",
        "Z0 Z0",
        "Z0,Z1",
        "i*Z0",
        "I*Z0",
        "(0.5 + 0.1*I)*Z0",
        "0.5+0j*Z0 + Z1",
        "(Z0\nZ1)",
        "(Z0",
        "Z0)",
        "Z0**2",
        "Z0\n*0.5",
        "(Z0 + Z1)\n* (X0 + X1)",
        "* -0.5 Z0\n* -0.3 Z1",
        "Z0 + ... + Z2",
        "ZZI IXI",
        "0 ZZI 0.5",
        "0 ZZI -0.5",
        "ZZI 0.5 -0.1",
        "ZZI -0.5 + IXI",
    ],
)
def test_an_ambiguous_observable_is_refused(text):
    with pytest.raises(BadOption):
        read_observable(text, QUBITS, "left")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("Z0 Z1 -0.5\nZ0 +0.25\n", 1),
        ("0.5*X0\nZ0 Z1 -0.5", 2),
        ("Z0 Z1 0.5", 1),
        ("Z0 Z1 (0.5+0j)", 1),
        ("[Z0 Z1] -0.5", 1),
        ("Z0 Z1 -0.5 Z0 +0.25", 1),
        ("Z0 Z1 - 0.5\nZ0 + 0.25", 1),
        ("0 Z0 Z1 -0.5\n1 Z0 -0.25", 1),
        ("Z0 Z1\n-0.5\nZ0\n0.25\n", 2),
        ("-0.5\nZ0 Z1\n0.25\nZ0\n", 1),
        ("-0.5\nZ0 Z1\n0.25\nZ0\n2*X1", 1),
        ("Z0 Z1\n-0.5", 2),
        ("-0.5\nZ0 Z1", 1),
        ("Z0\nZ1\n0.5\n0.25", 3),
        ("ZZI\n-0.5", 2),
    ],
)
def test_a_coefficient_never_becomes_a_constant(text, line):
    path = Path("terms.txt")
    path.write_text(text)
    with pytest.raises(BadOption, match=rf"terms\.txt, line {line}: .*put a coefficient first"):
        read_observable(path, QUBITS, "left")


@pytest.mark.parametrize("text", ["0.5*ZZI - IXI", "0.5 ZZI\n-1 IXI", "ZZI 0.5\nIXI -1", "ZZI +0.5\nixi (-1+0j)"])
def test_dense_labels_are_read_from_the_end_that_is_named(text):
    assert read_observable(text, QUBITS, "left").text == "0.5*Z0 Z1 - X1"
    assert read_observable(text, QUBITS, "right").text == "- X1 + 0.5*Z1 Z2"


@pytest.mark.parametrize("given", ["ZIZ", "ZIZ,1", '{"ZIZ": 1}', [("ZIZ", 1)], "[('ZIZ', np.complex128(1+0j))]"])
def test_even_a_palindrome_needs_the_qubit_order(given):
    with pytest.raises(
        BadOption, match=r"--qubit-order right \(as in Qiskit\).*left \(as in Cirq and PennyLane\)"
    ) as caught:
        read_observable(given, QUBITS)
    assert caught.value.option == "qubit_order"


def test_a_label_is_as_wide_as_the_register_unless_that_is_open_ended():
    physical = Register("pauli", 3, open_ended=True)
    assert read_observable("ZIIII + X900", physical, "right").sites == {4, 900}
    for text, register in [("ZI", QUBITS), ("ZIII", QUBITS), ("ZI", physical), ("ZIII + ZIIII", physical)]:
        with pytest.raises(BadOption, match="qubits wide"):
            read_observable(text, register, "right")


def test_an_unknown_qubit_order_is_refused():
    with pytest.raises(BadOption, match="--qubit-order: unknown"):
        read_observable("Z0", QUBITS, "little")


def test_an_operator_that_is_not_hermitian_is_refused_at_its_line():
    with pytest.raises(BadOption, match=r"line 2: 'X1' .* not Hermitian"):
        read_observable("0.5 [Z0] +\n(1+1e-6j) [X1] +\n1e9 []", QUBITS)


def test_a_file_of_terms_may_be_untidy_and_its_mistakes_have_a_line():
    path = Path("terms.txt")
    register = Register("pauli", 8)
    path.write_bytes("# energy\r\n\r\n 0.7 x1 y5 \r\n-0.4*Y6\r\n".encode("utf-8-sig"))
    assert read_observable(path, register).terms() == [Term("XY", (1, 5), 0.7), Term("Y", (6,), -0.4)]
    path.write_text("Z0\nZ8\n")
    with pytest.raises(BadOption, match=r"terms\.txt, line 2: Z8 is outside"):
        read_observable(path, register)
    path.write_bytes("Z0".encode("utf-16"))
    with pytest.raises(BadOption, match="UTF-8"):
        read_observable(path, register)
    with pytest.raises(BadOption, match=r"cannot read absent\.txt"):
        read_observable(Path("absent.txt"), register)


def test_a_product_of_occupation_numbers_expands_to_majorana_strings():
    observable = read_observable("n1 N0", MODES)
    assert (observable.text, observable.sites) == ("N0 N1", {0, 1})
    assert sorted(observable.terms()) == [
        Term("", (), 0.25),
        Term("", (0, 1), 0.25),
        Term("", (0, 1, 2, 3), -0.25),
        Term("", (2, 3), 0.25),
    ]
    assert read_observable("N0 * (N0 + N1)", MODES).text == "N0 + N0 N1"


@pytest.mark.parametrize("text", ["Z0", "Z(0)", "Z" * 14, "N14", " ".join(f"N{mode}" for mode in range(13))])
def test_modes_take_only_short_products_of_occupation_numbers(text):
    with pytest.raises(BadOption):
        read_observable(text, MODES, "left")


LONG = 200_000
PATHOLOGICAL = {
    "product of sums": "*".join(f"(X{q} + Y{q})" for q in range(40)),
    "sum of products": " + ".join(["*".join(f"(X{q} + Y{q})" for q in range(19))] * 2),
    "projectors": repr([("0" * 40, list(range(40)), 1.0)]),
    "parentheses": "(" * LONG + "Z0" + ")" * LONG,
    "lists": "[" * LONG + "]" * LONG,
    "dicts": '{"terms":' * LONG,
    "arithmetic": "[('Z0', " + "1+" * LONG + "1)]",
    "exponent": "1e" + "9" * LONG + "*Z0",
    "digits": "9" * LONG + "?",
    "index": "Z" + "9" * LONG,
    "integer": '[["Z0", ' + "9" * 4000 + "]]",
    "longer integer": '[["Z0", ' + "9" * LONG + "]]",
    "hexadecimal": "[('Z', [0x" + "9" * LONG + "], 1)]",
    "spaces": "Z0" + " " * LONG + "?",
    "signs": "-" * LONG,
    "factors": "2*" * LONG + "Z0",
    "cells": "Z0" + ",1" * LONG,
    "cell": "Z0," + "1" * LONG,
    "quotes": '[["Z' + " 'Z" * LONG,
}


@pytest.mark.parametrize("name", PATHOLOGICAL)
def test_pathological_input_ends_in_a_short_refusal(name):
    with pytest.raises(BadOption) as caught:
        read_observable(PATHOLOGICAL[name], Register("pauli", 40), "left")
    assert len(str(caught.value)) < 300


@pytest.mark.parametrize("given", ["Z0\n" * 6, "Z0,1\n" * 6, [("Z0", 1)] * 6, repr([("Z0", 1)] * 6)])
def test_every_form_holds_to_the_limit_on_terms(given, monkeypatch):
    monkeypatch.setattr("runbench.problems.observables.parts.MAX_OBSERVABLE_TERMS", 5)
    with pytest.raises(BadOption, match="limit of 5 terms"):
        read_observable(given, QUBITS)
