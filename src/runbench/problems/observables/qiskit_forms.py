"""Qiskit's operators, as objects and as printed."""

from __future__ import annotations

import re
from typing import Any

from runbench.problems.observables.coefficients import coefficient
from runbench.problems.observables.lists import read_collection
from runbench.problems.observables.literals import parse_python
from runbench.problems.observables.projectors import add_indexed
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable, check_term_count, shown

PRINTED_NAMES = ("SparsePauliOp(", "<SparseObservable", "Pauli(")

_PAULI = re.compile(r"Pauli\('(?P<phase>-?i?)(?P<label>[IXYZ]++)'\)")
_PHASES = {"": 1, "-": -1, "i": 1j, "-i": -1j}
_OBSERVABLE = re.compile(
    r"<SparseObservable with (?P<count>\d{1,9}) terms? on (?P<width>\d{1,9}) qubits?: (?P<terms>[^>]*+)>"
)
_OBSERVABLE_TERM = re.compile(r"\s*+\((?P<coefficient>[^()]*+)\)\((?P<factors>[^()]*+)\)\s*+")
_OBSERVABLE_FACTOR = re.compile(r"[XYZ01rl+-]_\d{1,9}")
_ROUNDED = "Qiskit prints a SparsePauliOp with about eight digits; its to_list() or the operator itself is exact"


def is_qiskit_object(given: object) -> bool:
    """Told by the names of its classes, so that Qiskit is imported only when it is met."""
    return any(kind.__module__.partition(".")[0] == "qiskit" for kind in type(given).__mro__)


def read_qiskit_object(operator: Any, reading: Reading) -> None:
    from qiskit.quantum_info import Pauli, SparseObservable, SparsePauliOp

    if not isinstance(operator, Pauli | SparsePauliOp | SparseObservable):
        raise Unreadable(f"a {type(operator).__name__} is not a sum of Pauli strings; make a SparsePauliOp of it")
    reading.strings.adopt_qiskit_order()
    reading.strings.check_width(operator.num_qubits, "the operator")
    if isinstance(operator, Pauli):
        operator = SparsePauliOp(operator)
    check_term_count(len(operator))
    if isinstance(operator, SparseObservable):
        read_collection(operator.to_sparse_list(), reading)
        return
    for number, (label, value) in enumerate(operator.to_list(), start=1):
        reading.entry = number
        if is_qiskit_object(value):
            if value.parameters:
                raise Unreadable(f"the coefficient {shown(str(value))} is unbound; call assign_parameters first")
            value = value.numeric()
        reading.add(reading.strings.dense(label), coefficient(value))


def read_printed_qiskit(text: str, reading: Reading) -> None:
    reading.strings.adopt_qiskit_order()
    if text.lstrip().startswith("SparsePauliOp("):
        _read_sparse_pauli_op(text, reading)
    elif text.lstrip().startswith("<"):
        _read_sparse_observable(text.strip(), reading)
    else:
        _read_pauli(text.strip(), reading)


def _read_pauli(text: str, reading: Reading) -> None:
    match = _PAULI.fullmatch(text)
    if not match:
        raise Unreadable(f"{shown(text)} is not a whole Pauli label; give its to_label() and --qubit-order right")
    reading.add(reading.strings.dense(match["label"]), _PHASES[match["phase"]])


def _read_sparse_pauli_op(text: str, reading: Reading) -> None:
    """Without its name and keyword, the printed form is two parallel lists."""
    data = parse_python(text.replace("SparsePauliOp", "", 1).replace("coeffs=", "", 1), reading)
    read_collection(data, reading)
    if len(data) == 2 and isinstance(data[1], tuple) and any(map(_looks_rounded, data[1])):
        reading.warning = _ROUNDED


def _looks_rounded(value: object) -> bool:
    """Whether a number uses about as many digits as NumPy prints."""
    if not isinstance(value, float | complex):
        return False
    return value.real not in (round(value.real, 6), float(f"{value.real:.3g}"))


def _read_sparse_observable(text: str, reading: Reading) -> None:
    damaged = Unreadable("this SparseObservable is cut short or altered; print it again, or give its to_sparse_list()")
    match = _OBSERVABLE.fullmatch(text)
    if not match:
        raise damaged
    reading.strings.check_width(int(match["width"]), "the operator")
    count = int(match["count"])
    check_term_count(count)
    if count == 0:
        return
    pieces = re.split(r"(?<=\))\s++\+", match["terms"])
    if len(pieces) != count:
        raise damaged
    for number, piece in enumerate(pieces, start=1):
        reading.entry = number
        term = _OBSERVABLE_TERM.fullmatch(piece)
        if not term:
            raise damaged
        factors = term["factors"].split()
        if not all(map(_OBSERVABLE_FACTOR.fullmatch, factors)):
            raise damaged
        letters = "".join(factor[0] for factor in factors)
        add_indexed(letters, [int(factor[2:]) for factor in factors], coefficient(term["coefficient"]), reading)
