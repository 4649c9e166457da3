"""Reads the parts of a term, which are its string and its coefficient, and refuses those that make no sense."""

from __future__ import annotations

import numbers
import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from runbench.limits import MAX_OBSERVABLE_TERMS, MAX_QUBITS

# Rising sites and a letter for each. Plain tuples, because a million of them are hashed and sorted.
String = tuple[tuple[int, ...], str]
Factor = tuple[int, str]  # a site and its letter
IDENTITY: String = ((), "")

_FACTOR = r"[A-Za-z]_?\d{1,9}(?![\d.])"
SPARSE = rf"{_FACTOR}(?:[^\S\n]*+(?:\*[^\S\n]*+)?{_FACTOR}){{0,{MAX_QUBITS}}}"  # Z0 Z1, z0*z1, Z_0Z_1
DENSE = r"(?:[IXYZ]++|[ixyz]{2,}+)"  # not iZ or a lone i, where i may be the imaginary unit

_FACTORS = re.compile(_FACTOR)
_LABEL = re.compile(rf"(?P<dense>{DENSE})|(?P<sparse>{SPARSE})|\[\s*+(?P<bracketed>{SPARSE})?\s*+\]")
_LINE_QUBIT = re.compile(r"q\((\d{1,9})\)")
UNSIGNED = r"(?>(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?)"  # atomic, so that a long run of digits is scanned once

_REAL = re.compile(rf"[+-]?{UNSIGNED}")
_COMPLEX = re.compile(rf"(?:(?P<real>[+-]?{UNSIGNED}) *+(?=[+-]))?(?P<sign>[+-]?) *+(?P<imaginary>{UNSIGNED})[ijJ]")
_PART_NAMES = (("real", "imag"), ("re", "im"), ("real", "imaginary"))


class Unreadable(Exception):
    """A cause and its fix, to which `read_observable` adds the file and the line."""

    def __init__(self, problem: str, option: str = "observable") -> None:
        super().__init__(problem)
        self.option = option


def check_term_count(count: int) -> None:
    if count > MAX_OBSERVABLE_TERMS:
        raise Unreadable(f"it has more than the limit of {MAX_OBSERVABLE_TERMS:,} terms")


def shown(value: object) -> str:
    """A piece of the input, short enough for a message."""
    brief = reprlib.Repr()
    brief.maxstring = 44
    brief.maxlevel = 2
    try:
        return brief.repr(value)
    except ValueError:  # Python will not print an integer of thousands of digits
        return "a huge number"


@dataclass(frozen=True)
class Register:
    """The qubits or fermionic modes of a problem."""

    family: str  # "pauli" or "majorana"
    num_qubits: int
    open_ended: bool = False  # a circuit on physical qubits ($3) does not say how many the device has
    names: Mapping[str, int] = field(default_factory=dict, hash=False)  # of a Cirq export: {"q(2)": 0, "q(5)": 1}

    @property
    def capacity(self) -> int:
        """How many sites an observable may use."""
        return MAX_QUBITS if self.open_ended else self.num_qubits

    @property
    def unit(self) -> str:
        return "qubit" if self.family == "pauli" else "mode"


def spell(sites: tuple[int, ...], letters: str) -> str:
    return _template(letters) % sites


@lru_cache(maxsize=1024)
def _template(letters: str) -> str:
    """Such as "X%d Z%d", which many terms share."""
    return " ".join([f"{letter}%d" for letter in letters])


def is_label(value: object) -> bool:
    """Whether this is a dense label or a sparse string, on any register."""
    return isinstance(value, str) and _LABEL.fullmatch(value.strip()) is not None


class Strings:
    """Makes the strings of one observable, and checks them against its register."""

    def __init__(self, register: Register, qubit_order: str | None) -> None:
        self.register = register
        self._qubit_order = qubit_order
        self._width: int | None = None
        self._letters = tuple("IXYZ" if register.family == "pauli" else "IN")
        self._known_factors: dict[str, Factor] = {}

    def factor(self, site: int, letter: str) -> Factor:
        unit = self.register.unit
        if letter not in self._letters:
            raise Unreadable(f"{letter[:9]}{shown(site)} does not act on a {unit}; use {', '.join(self._letters[1:])}")
        if not 0 <= site < self.register.capacity:
            last = self.register.capacity - 1
            raise Unreadable(f"{letter}{shown(site)} is outside the register, whose {unit}s are 0 to {last}")
        return site, letter

    def _parse_factor(self, text: str) -> Factor:
        if text not in self._known_factors:
            self._known_factors[text] = self.factor(int(text[1:].lstrip("_")), text[0].upper())
        return self._known_factors[text]

    def join(self, factors: Sequence[Factor]) -> String:
        """The string of checked factors, among which a repeated site is more likely a slip than a product."""
        if not factors:
            return IDENTITY
        sites, letters = zip(*sorted(factors))  # noqa: B905  (all are pairs, and `strict` slows every term)
        if len(set(sites)) < len(sites):
            repeated = next(site for place, site in enumerate(sites) if site == sites[place + 1])
            raise Unreadable(f"{self.register.unit} {repeated} appears twice in one term")
        if "I" in letters:
            return self.join([(site, letter) for site, letter in factors if letter != "I"])
        return sites, "".join(letters)

    def sparse(self, text: str) -> String:
        """From text that matches SPARSE."""
        try:
            factors = list(map(self._known_factors.__getitem__, text.split()))  # a long sum repeats a few factors
        except KeyError:
            factors = list(map(self._parse_factor, _FACTORS.findall(text)))
        return self.join(factors)

    def dense(self, label: str) -> String:
        """From a letter for every qubit; a lone I is the identity on any register."""
        if label == "I":
            return IDENTITY
        if self.register.family != "pauli":
            raise Unreadable(f"{shown(label)} does not act on modes; use occupation numbers, as in 'N4 N5'")
        what = f"the label {label!r}" if len(label) <= 40 else f"the label '{label[:40]}…'"
        order = self.qubit_order(what)
        self.check_width(len(label), what)
        letters = label.upper() if order == "left" else label.upper()[::-1]
        sites = tuple([site for site, letter in enumerate(letters) if letter != "I"])
        return sites, letters.replace("I", "")

    def label(self, text: str) -> String:
        """From a dense label or a sparse string, as a table or a list holds them."""
        match = _LABEL.fullmatch(text.strip())
        if not match:
            raise Unreadable(f"{shown(text)} is not a label; write it as in 'IXZ' or 'X1 Z0'")
        if match["dense"]:
            return self.dense(match["dense"])
        return self.sparse(match["sparse"] or match["bracketed"] or "")

    def qubit_order(self, what: str) -> str:
        """The end that is qubit 0, which is never guessed because libraries disagree."""
        if self._qubit_order is None:
            raise Unreadable(
                f"{what} does not say which end is qubit 0; "
                "give --qubit-order right (as in Qiskit) or --qubit-order left (as in Cirq and PennyLane)",
                option="qubit_order",
            )
        return self._qubit_order

    def adopt_qiskit_order(self) -> None:
        """Qiskit's operators have qubit 0 on the right, whatever the user says."""
        if self._qubit_order == "left":
            raise Unreadable(
                "'left' contradicts this Qiskit operator, which has qubit 0 on the right; leave --qubit-order out",
                option="qubit_order",
            )
        self._qubit_order = "right"

    def check_width(self, width: int, what: str) -> None:
        """A width other than the register's means that the observable was made for another circuit."""
        if width == self._width:
            return
        if not self.register.num_qubits <= width <= self.register.capacity:
            raise Unreadable(
                f"{what} is {width} qubits wide, but the register has {self.register.num_qubits}; "
                "make them agree, or name the qubits as in 'Z0 Z1'"
            )
        if self._width is not None:
            raise Unreadable(f"{what} is {width} qubits wide, but those before it are {self._width}; pad them alike")
        self._width = width

    def cirq_site(self, name: str) -> int:
        """Cirq's OpenQASM export renumbers qubits, so its list of names decides wherever there is one."""
        name = "".join(name.split())
        names = self.register.names
        if name in names:
            return names[name]
        if names:
            raise Unreadable(f"the circuit has no qubit {shown(name)}; its qubits are {shown(list(names))}")
        line_qubit = _LINE_QUBIT.fullmatch(name)
        if not line_qubit:
            raise Unreadable(
                f"the qubit {shown(name)} has no number; use integer wires or Cirq's LineQubits, "
                "or a circuit exported by Cirq with its '// Qubits:' comment"
            )
        return int(line_qubit[1])


def parse_number(text: str) -> complex | None:
    """The value of "-0.5", "(0.5+0j)" or "0.5+0i", and None for anything else."""
    text = text.strip().replace("−", "-")
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1].strip()
    if _REAL.fullmatch(text):
        return float(text)
    match = _COMPLEX.fullmatch(text)
    if not match:
        return None
    return complex(float(match["real"] or 0), float(match["sign"] + match["imaginary"]))


def coefficient(value: object) -> complex:
    """A number, its text, [re, im] or {"real": re, "imag": im}."""
    if isinstance(value, float | complex | str):
        return _number(value)
    if isinstance(value, list | tuple) and len(value) == 2:
        return from_parts(*value)
    if isinstance(value, Mapping):
        keys = set(value) - {"cirq_type", "__complex__"}  # tags that encoders add
        for real, imaginary in _PART_NAMES:
            if keys == {real, imaginary}:
                return from_parts(value[real], value[imaginary])
    return _number(value)


def from_parts(real: object, imaginary: object) -> complex:
    return _number(real) + 1j * _number(imaginary)


def _number(value: object) -> complex:
    if isinstance(value, str):
        parsed = parse_number(value)
        if parsed is not None:
            return parsed
    elif isinstance(value, numbers.Complex) and not isinstance(value, bool):
        try:
            return complex(value)
        except OverflowError:
            raise Unreadable("a coefficient is not a finite number") from None
    raise Unreadable(f"the coefficient {shown(value)} is not a number; write it as in -0.5")
