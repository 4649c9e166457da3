"""Reads other libraries' own forms: Qiskit's operators and their reprs, Cirq's JSON and repr, and OpenFermion's files.

What Cirq, OpenFermion and PennyLane print is a written sum, which `sums` reads.
"""

from __future__ import annotations

import operator
import re
import struct
from collections.abc import Iterable, Mapping
from typing import Any

from runbench.problems.observables.algebra import FERMIONIC, in_mode_order
from runbench.problems.observables.lists import add_indexed, parse_python, read_collection
from runbench.problems.observables.observable import Reading
from runbench.problems.observables.parts import Factor, Strings, Unreadable, check_term_count, coefficient, shown

PRINTED_QISKIT_NAMES = ("SparsePauliOp(", "<SparseObservable", "Pauli(")

_PAULI = re.compile(r"Pauli\('(?P<phase>-?i?)(?P<label>[IXYZ]++)'\)")
_PHASES = {"": 1, "-": -1, "i": 1j, "-i": -1j}
_OBSERVABLE = re.compile(
    r"<SparseObservable with (?P<count>\d{1,9}) terms? on (?P<width>\d{1,9}) qubits?: (?P<terms>[^>]*+)>"
)
_OBSERVABLE_TERM = re.compile(r"\s*+\((?P<coefficient>[^()]*+)\)\((?P<factors>[^()]*+)\)\s*+")
_OBSERVABLE_FACTOR = re.compile(r"[XYZ01rl+-]_\d{1,9}")
_ROUNDED = "Qiskit prints a SparsePauliOp with about eight digits; its to_list() or the operator itself is exact"
QUBIT_REPR = r"cirq\.\w++\((?:'[^'\n]*+'|[^()'\n]*+)\)"

_CIRQ_SUM_START = "cirq.PauliSum(cirq.LinearDict({"
_CIRQ_SUM_END = "}))"
_CIRQ_SUM_ITEM = re.compile(
    r"\s*+frozenset\((?:\{(?P<factors>[^{}]*+)\})?\):\s*+(?:np\.\w++(?=\())?(?P<coefficient>[^,]++)(?:,|\Z)"
)
_CIRQ_SUM_FACTOR = re.compile(rf"\s*+\((?P<qubit>{QUBIT_REPR}),\s*+cirq\.(?P<letter>[XYZ])\)(?:,|\Z)")
_CIRQ_LETTERS = {"_PauliX": "X", "_PauliY": "Y", "_PauliZ": "Z"}
_NOT_CIRQ_PAULIS = (
    "this is not a whole Cirq PauliSum or PauliString with numeric coefficients; write cirq.to_json of one"
)
_HEADING = re.compile(r"\s*+(?P<kind>[A-Z][a-z]++Operator):")
_DAMAGED = "this OpenFermion file is damaged or cut short; save it again, or with plain_text=True"
_REMEMBERED = 0x80  # marshal's flag on a value that later ones may refer to
_DEEPEST = 5  # the file, its dict, a string, a factor, its index
_END_OF_DICT = object()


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


def repr_site(text: str, strings: Strings) -> int:
    """The site of a qubit that matches QUBIT_REPR."""
    kind, _, arguments = text.removeprefix("cirq.")[:-1].partition("(")
    return _cirq_site(kind, arguments.strip("'"), strings)


def _cirq_site(kind: str, coordinates: str, strings: Strings) -> int:
    """Each kind of qubit is looked up by the name that Cirq prints for it."""
    if kind in ("LineQubit", "GridQubit"):
        return strings.cirq_site(f"q({coordinates})")
    if kind == "NamedQubit" and strings.register.names:
        return strings.cirq_site(coordinates)
    raise Unreadable(
        f"the {kind[:30]} {shown(coordinates)} has no number; use LineQubits, "
        "or a circuit exported by Cirq with its '// Qubits:' comment"
    )


def read_cirq_sum_repr(text: str, reading: Reading) -> None:
    """Scanned item by item, because Python's parser would take gigabytes for a long sum."""
    text = text.strip()
    if not (text.startswith(_CIRQ_SUM_START) and text.endswith(_CIRQ_SUM_END)):
        raise Unreadable(_NOT_CIRQ_PAULIS)
    check_term_count(text.count("frozenset"))
    strings = reading.strings
    for number, item in enumerate(_scan(_CIRQ_SUM_ITEM, text[len(_CIRQ_SUM_START) : -len(_CIRQ_SUM_END)]), start=1):
        reading.entry = number
        factors = []
        for factor in _scan(_CIRQ_SUM_FACTOR, item["factors"] or ""):
            factors.append(strings.factor(repr_site(factor["qubit"], strings), factor["letter"]))
        reading.add(strings.join(factors), coefficient(item["coefficient"]))


def _scan(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Matches that cover the text, so that nothing is skipped."""
    matches = []
    position = 0
    while position < len(text):
        match = pattern.match(text, position)
        if not match:
            raise Unreadable(_NOT_CIRQ_PAULIS)
        matches.append(match)
        position = match.end()
    return matches


def is_cirq_json(data: object) -> bool:
    return isinstance(data, Mapping) and "cirq_type" in data


def read_cirq_json(data: Mapping[str, Any], reading: Reading) -> None:
    try:
        items = _cirq_json_items(data)
        check_term_count(len(items))
        for number, (pairs, value) in enumerate(items, start=1):
            reading.entry = number
            factors = [_cirq_json_factor(qubit, gate, reading.strings) for qubit, gate in pairs]
            reading.add(reading.strings.join(factors), coefficient(value))
    except (KeyError, TypeError, ValueError):  # JSON of any other shape
        raise Unreadable(_NOT_CIRQ_PAULIS) from None


def _cirq_json_items(data: Mapping[str, Any]) -> Any:
    """A PauliSum's list of terms, each as its (qubit, gate) pairs and its coefficient."""
    if data["cirq_type"] == "PauliSum":
        return data["items"]
    if data["cirq_type"] == "PauliString":
        return [(data["qubit_pauli_map"], data["coefficient"])]
    if data["cirq_type"] == "SingleQubitPauliStringGateOperation":
        return [([(data["qubit"], data["pauli"])], 1.0)]
    raise Unreadable(_NOT_CIRQ_PAULIS)


def _cirq_json_factor(qubit: Mapping[str, Any], gate: Mapping[str, Any], strings: Strings) -> Factor:
    if gate["exponent"] != 1 or gate["global_shift"] != 0:
        raise Unreadable(_NOT_CIRQ_PAULIS)
    coordinates = ",".join(str(qubit[key]) for key in ("x", "row", "col", "name") if key in qubit)
    return strings.factor(_cirq_site(str(qubit["cirq_type"]), coordinates, strings), _CIRQ_LETTERS[gate["cirq_type"]])


def without_heading(text: str, reading: Reading) -> str:
    """The sum in a plain-text file, whose first line names the operator's class."""
    match = _HEADING.match(text)
    if not match:
        return text
    _check_kind(match["kind"], reading)
    return text[: match.start("kind")] + text[match.end() :]


def is_marshalled(data: bytes) -> bool:
    """Whether the bytes start as a marshalled pair does."""
    return data[:2] in (b")\x02", b"\xa9\x02")


def read_marshalled(data: bytes, reading: Reading) -> None:
    try:
        kind, terms = _Unmarshaller(data).read(depth=1)
        factor_count = sum(len(factors) for factors, _ in terms)
    except (struct.error, IndexError, TypeError, ValueError):
        raise Unreadable(_DAMAGED) from None
    if factor_count > len(data):  # only repeated references could hold more factors than bytes
        raise Unreadable(_DAMAGED)
    _check_kind(kind, reading)
    if kind == "FermionOperator":
        read_fermion_terms(terms, reading)
    else:
        read_collection({"terms": terms}, reading)


def read_fermion_terms(terms: Iterable[Any], reading: Reading) -> None:
    """The items of a FermionOperator's `terms`: pairs of a mode and 1 to create or 0 to annihilate, and a number."""
    _check_kind("FermionOperator", reading)
    for reading.entry, (factors, value) in enumerate(terms, start=1):
        try:
            operators = [(operator.index(mode), {0: False, 1: True}[action]) for mode, action in factors]
        except (TypeError, ValueError, KeyError):
            raise Unreadable(f"{shown(factors)} is not a product of creation and annihilation operators") from None
        for string, sign in in_mode_order(operators, reading.strings):
            reading.add(string, sign * coefficient(value))


def _check_kind(kind: object, reading: Reading) -> None:
    if kind == "FermionOperator" and reading.register.family != "majorana":
        raise Unreadable(FERMIONIC)
    if kind not in ("QubitOperator", "FermionOperator"):
        raise Unreadable(f"a {shown(kind)} is not supported; save a QubitOperator or a FermionOperator")


class _Unmarshaller:
    """Reads the few types that save_operator writes, because Python's marshal may crash on a damaged file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._position = 0
        self._remembered: list[Any] = []

    def read(self, depth: int) -> Any:
        if depth > _DEEPEST:
            raise ValueError("nested too deeply")
        code = self._data[self._position]
        self._position += 1
        if not code & _REMEMBERED:
            return self._value(chr(code), depth)
        place = len(self._remembered)
        self._remembered.append(None)
        self._remembered[place] = self._value(chr(code - _REMEMBERED), depth)
        return self._remembered[place]

    def _value(self, code: str, depth: int) -> Any:
        if code == "r":
            return self._remembered[self._unpack("<I")]
        if code == "i":
            return self._unpack("<i")
        if code in ")(":
            length = self._unpack("B" if code == ")" else "<I")
            return tuple([self.read(depth + 1) for _ in range(length)])
        if code == "y":
            return complex(self._unpack("<d"), self._unpack("<d"))
        if code in "zZaAut":
            length = self._unpack("B" if code in "zZ" else "<I")
            return self._unpack(f"{length}s").decode()
        if code == "0":
            return _END_OF_DICT
        if code == "{":
            return self._items(depth)
        raise ValueError("not a type that save_operator writes")

    def _items(self, depth: int) -> list[tuple[Any, Any]]:
        items = []
        while (key := self.read(depth + 1)) is not _END_OF_DICT:
            items.append((key, self.read(depth + 1)))
            check_term_count(len(items))
        return items

    def _unpack(self, layout: str) -> Any:
        (value,) = struct.unpack_from(layout, self._data, self._position)
        self._position += struct.calcsize(layout)
        return value
