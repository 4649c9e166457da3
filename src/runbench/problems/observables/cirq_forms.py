"""Cirq's JSON, and the repr of its PauliSum. Its other printed forms are written sums."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from runbench.problems.observables.coefficients import coefficient
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable, check_term_count, shown
from runbench.problems.observables.strings import Factor, Strings

QUBIT_REPR = r"cirq\.\w++\((?:'[^'\n]*+'|[^()'\n]*+)\)"

_SUM_START = "cirq.PauliSum(cirq.LinearDict({"
_SUM_END = "}))"
_SUM_ITEM = re.compile(
    r"\s*+frozenset\((?:\{(?P<factors>[^{}]*+)\})?\):\s*+(?:np\.\w++(?=\())?(?P<coefficient>[^,]++)(?:,|\Z)"
)
_SUM_FACTOR = re.compile(rf"\s*+\((?P<qubit>{QUBIT_REPR}),\s*+cirq\.(?P<letter>[XYZ])\)(?:,|\Z)")
_LETTERS = {"_PauliX": "X", "_PauliY": "Y", "_PauliZ": "Z"}
_NOT_PAULI = "this is not a whole Cirq PauliSum or PauliString with numeric coefficients; write cirq.to_json of one"


def repr_site(text: str, strings: Strings) -> int:
    """The site of a qubit that matches QUBIT_REPR."""
    kind, _, arguments = text.removeprefix("cirq.")[:-1].partition("(")
    return _site(kind, arguments.strip("'"), strings)


def _site(kind: str, coordinates: str, strings: Strings) -> int:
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
    if not (text.startswith(_SUM_START) and text.endswith(_SUM_END)):
        raise Unreadable(_NOT_PAULI)
    check_term_count(text.count("frozenset"))
    strings = reading.strings
    for number, item in enumerate(_scan(_SUM_ITEM, text[len(_SUM_START) : -len(_SUM_END)]), start=1):
        reading.entry = number
        factors = []
        for factor in _scan(_SUM_FACTOR, item["factors"] or ""):
            factors.append(strings.factor(repr_site(factor["qubit"], strings), factor["letter"]))
        reading.add(strings.join(factors), coefficient(item["coefficient"]))


def _scan(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Matches that cover the text, so that nothing is skipped."""
    matches = []
    position = 0
    while position < len(text):
        match = pattern.match(text, position)
        if not match:
            raise Unreadable(_NOT_PAULI)
        matches.append(match)
        position = match.end()
    return matches


def is_cirq_json(data: object) -> bool:
    return isinstance(data, Mapping) and "cirq_type" in data


def read_cirq_json(data: Mapping[str, Any], reading: Reading) -> None:
    try:
        items = _json_items(data)
        check_term_count(len(items))
        for number, (pairs, value) in enumerate(items, start=1):
            reading.entry = number
            factors = [_json_factor(qubit, gate, reading.strings) for qubit, gate in pairs]
            reading.add(reading.strings.join(factors), coefficient(value))
    except (KeyError, TypeError, ValueError):  # JSON of any other shape
        raise Unreadable(_NOT_PAULI) from None


def _json_items(data: Mapping[str, Any]) -> Any:
    """A PauliSum's list of terms, each as its (qubit, gate) pairs and its coefficient."""
    if data["cirq_type"] == "PauliSum":
        return data["items"]
    if data["cirq_type"] == "PauliString":
        return [(data["qubit_pauli_map"], data["coefficient"])]
    if data["cirq_type"] == "SingleQubitPauliStringGateOperation":
        return [([(data["qubit"], data["pauli"])], 1.0)]
    raise Unreadable(_NOT_PAULI)


def _json_factor(qubit: Mapping[str, Any], gate: Mapping[str, Any], strings: Strings) -> Factor:
    if gate["exponent"] != 1 or gate["global_shift"] != 0:
        raise Unreadable(_NOT_PAULI)
    coordinates = ",".join(str(qubit[key]) for key in ("x", "row", "col", "name") if key in qubit)
    return strings.factor(_site(str(qubit["cirq_type"]), coordinates, strings), _LETTERS[gate["cirq_type"]])
