"""Observables as text: "0.7*X1 Y5 - 0.4*Y6" on qubits, or "N4 N5" (occupation numbers) on fermionic modes."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from runbench.errors import BadOption
from runbench.limits import MAX_OBSERVABLE_TERMS
from runbench_drivers.problem import Term, majorana_phase

_FACTOR = re.compile(r"([A-Z])_?(\d{1,9})")
_TERM = re.compile(
    r"\s*(?P<signs>(?:[+-]\s*){0,2})"
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:E[+-]?\d+)?)?"
    r"(?P<factors>(?:\s*(?:\*\s*)?[A-Z]_?\d{1,9}(?![\d.]))*)\s*"
)
_MOST_NUMBER_OPERATORS = 12  # a product of k of them is 2^k Majorana strings

Products = dict[tuple[str, tuple[int, ...]], float]


def canonical(text: str, family: str, num_qubits: int, source: str | None = None) -> str:
    """The one spelling of an observable, so that equal ones hash alike."""
    pieces = []
    for (letters, sites), coefficient in _products(text, family, num_qubits, source).items():
        factors = " ".join(f"{letter}{site}" for letter, site in zip(letters, sites, strict=True))
        number = "" if abs(coefficient) == 1 and factors else repr(abs(coefficient))
        pieces.append(f"{'-' if coefficient < 0 else '+'} {'*'.join(filter(None, (number, factors)))}")
    return " ".join(pieces).removeprefix("+ ")


def terms(text: str, family: str, num_qubits: int) -> list[Term]:
    products = _products(text, family, num_qubits, None)
    if family == "pauli":
        return [Term(*string, coefficient) for string, coefficient in products.items()]
    strings: dict[tuple[int, ...], float] = defaultdict(float)
    for (_, modes), coefficient in products.items():
        for count in range(len(modes) + 1):  # n = (1 + i g g') / 2
            sign = (1j**count / majorana_phase(2 * count)).real
            for paired in combinations(modes, count):
                sites = tuple(site for mode in paired for site in (2 * mode, 2 * mode + 1))
                strings[sites] += sign * coefficient / 2 ** len(modes)
    return [Term("", sites, coefficient) for sites, coefficient in strings.items() if coefficient]


def _products(text: str, family: str, num_qubits: int, source: str | None) -> Products:
    """Lines add up, and # starts a comment."""
    products: Products = defaultdict(float)
    for number, line in enumerate(text.splitlines(), start=1):
        try:
            for factors, coefficient in _split(line.partition("#")[0].strip().replace("−", "-").upper()):
                products[_string(factors, family, num_qubits)] += coefficient
        except ValueError as error:
            raise BadOption("observable", f"{source}, line {number}: {error}" if source else str(error)) from None
    kept = {string: products[string] for string in sorted(products, key=lambda s: s[::-1]) if products[string]}
    if not all(map(math.isfinite, kept.values())):
        raise BadOption("observable", "a coefficient is not a finite number")
    if not any(sites for _, sites in kept):
        raise BadOption(
            "observable", f"{source or repr(text)} is empty or a constant, so there is nothing to propagate"
        )
    if len(kept) > MAX_OBSERVABLE_TERMS:
        raise BadOption("observable", f"it has more than the limit of {MAX_OBSERVABLE_TERMS:,} terms")
    return kept


def _split(line: str) -> Iterator[tuple[list[tuple[str, str]], float]]:
    position = 0
    while position < len(line):
        match = _TERM.match(line, position)
        if not match or not (match["number"] or match["factors"]) or (position and not match["signs"]):
            raise ValueError(f"cannot read {line[position:][:30]!r}; write terms as in '0.7*X1 Y5 - 0.4*Y6'")
        yield (
            _FACTOR.findall(match["factors"]),
            (-1) ** match["signs"].count("-") * float(match["number"] or 1),
        )
        position = match.end()


def _string(factors: list[tuple[str, str]], family: str, num_qubits: int) -> tuple[str, tuple[int, ...]]:
    allowed, unit = ("IXYZ", "qubit") if family == "pauli" else ("IN", "mode")
    letter_at: dict[int, str] = {}
    for letter, digits in factors:
        site = int(digits)
        if letter not in allowed:
            raise ValueError(f"{letter}{site} does not act on a {unit}; use {', '.join(allowed[1:])}")
        if site >= num_qubits:
            raise ValueError(f"{letter}{site} is outside the register, whose {unit}s are 0 to {num_qubits - 1}")
        if site in letter_at:
            raise ValueError(f"{unit} {site} appears twice in one term")
        letter_at[site] = letter
    sites = tuple(site for site in sorted(letter_at) if letter_at[site] != "I")
    if family == "majorana" and len(sites) > _MOST_NUMBER_OPERATORS:
        raise ValueError(f"a term may multiply at most {_MOST_NUMBER_OPERATORS} occupation numbers")
    return "".join(letter_at[site] for site in sites), sites
