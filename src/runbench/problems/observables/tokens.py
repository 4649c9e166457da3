"""The words of a written sum, in every library's spelling, and the gaps between them."""

from __future__ import annotations

import re
from dataclasses import dataclass

from runbench.problems.observables.libraries import QUBIT_REPR, repr_site
from runbench.problems.observables.parts import (
    DENSE,
    IDENTITY,
    SPARSE,
    UNSIGNED,
    String,
    Strings,
    Unreadable,
    is_label,
    shown,
)

_IMAGINARY_PART = rf" *+[+-] *+{UNSIGNED}j"
_TOKENS = {
    "weighted": rf"(?P<number>{UNSIGNED}) *+(?P<star>\*)? *+(?P<string>{SPARSE})",  # the commonest term, in one step
    "loose_complex": UNSIGNED + _IMAGINARY_PART,
    "real": rf"{UNSIGNED}(?!j)",
    "sparse": SPARSE,
    "complex": rf"{UNSIGNED}j|\( *+[+-]?{UNSIGNED}(?:j|{_IMAGINARY_PART})? *+\)",
    "call": r"(?:Pauli[XYZ]|Identity|[IXYZ])\((?:[^()\n]*+|q\([^()\n]*+\))\)",  # Z(0), PauliZ(wires=[0]), Z(q(0))
    "cirq_repr": rf"cirq\.[IXYZ](?:\.on)?\({QUBIT_REPR}\)|cirq\.PauliString\(\)",
    "dense": rf"{DENSE}(?![\w(])",
    "fermions": r"\[[^\S\n]*+\d[^\[\]\n]*+\]",  # [3^ 1]
    "bracket": r"\[[^\[\]\n]*+\]",  # [Z0 Z1]
    "open": r"\(",
    "close": r"\)",
    "end": r"\Z",
    "other": r".",
}
TOKEN = re.compile(r"(?P<gap>[\s+*@-]*+)(?:" + "|".join(f"(?P<{kind}>{form})" for kind, form in _TOKENS.items()) + ")")

_OPERATORS = re.compile(r"[*@][+-]?|[+-]{0,2}\*?")
_WIRE = re.compile(r"\d{1,9}")


@dataclass(frozen=True, slots=True)
class Gap:
    """The spaces, signs and multiplication marks before a token."""

    newlines: int
    operators: str
    sign: float
    multiplies: bool
    star_starts_line: bool
    separates: bool  # it has a + or a -, and not after a *
    attached: bool  # its only operator is a sign that touches the token, as in "Z0 -0.5"
    spaced: bool  # it starts with white space

    @classmethod
    def parse(cls, text: str) -> Gap:
        operators = "".join(text.split())
        if not _OPERATORS.fullmatch(operators):
            raise Unreadable(f"cannot read {shown(operators)}; write terms as in '0.7*X1 Y5 - 0.4*Y6'")
        return cls(
            newlines=text.count("\n"),
            operators=operators,
            sign=(-1.0) ** operators.count("-"),
            multiplies=operators.startswith(("*", "@")),
            star_starts_line=operators.startswith("*") and "\n" in text.partition("*")[0],
            separates=operators.startswith(("+", "-")),
            attached=operators in ("+", "-") and text.endswith(operators),
            spaced=text[:1].isspace(),
        )


def library_string(kind: str, token: str, strings: Strings) -> String:
    """The string of a "bracket", "call" or "cirq_repr" token."""
    if kind == "bracket":
        return _bracket(token, strings)
    name, _, argument = token[:-1].partition("(")
    if name == "cirq.PauliString":
        return IDENTITY
    if kind == "cirq_repr":
        letter = name.removeprefix("cirq.")[0]
        sites = [repr_site(argument, strings)]
    else:
        letter = name.removeprefix("Pauli")[0]
        sites = _call_sites(argument.strip().removeprefix("wires="), strings)
    if letter != "I" and len(sites) != 1:
        raise Unreadable(f"{shown(token)} must act on one qubit")
    return strings.join([strings.factor(site, letter) for site in sites])


def names_cirq_qubit(call: str) -> bool:
    """Whether a "call" token names its qubit as Cirq prints them, and not by a wire's number."""
    return call.partition("(")[2][:1].isalpha() and "wires=" not in call


def _bracket(token: str, strings: Strings) -> String:
    if not is_label(token):
        raise Unreadable(f"cannot read {shown(token)}; each factor needs a letter and an integer wire, as in [Z0 Z1]")
    return strings.sparse(token)


def _call_sites(argument: str, strings: Strings) -> list[int]:
    if not argument:
        return []
    if argument.startswith("[") and argument.endswith("]"):
        return [_wire(wire.strip(), strings) for wire in argument[1:-1].split(",") if wire.strip()]
    if _WIRE.fullmatch(argument) or argument.startswith(("'", '"')):
        return [_wire(argument, strings)]
    return [strings.cirq_site(argument)]


def _wire(text: str, strings: Strings) -> int:
    """A PennyLane wire is the qubit of its number."""
    if not _WIRE.fullmatch(text):
        raise Unreadable(f"the wire {shown(text)} is not an integer; number the wires from 0 with map_wires")
    site = int(text)
    if strings.register.names.get(text, site) != site:
        raise Unreadable(
            f"{text} may be qubit {site} or the circuit's qubit named {text}, which is {strings.register.names[text]}; "
            "write cirq.to_json of the operator, or terms as in 'Z0 Z1'"
        )
    return site
