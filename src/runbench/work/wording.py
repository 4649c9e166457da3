"""Values as titles, Bencher names and rows show them. Different values never get the same words."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from runbench import units
from runbench.hashing import digest

if TYPE_CHECKING:
    from runbench.work.fields import ProblemFields

UNPAIRED_FOR_SUPPORT = "its cutoff bounds the unpaired modes of a string, where the model's bounds all that it touches"
KEPT_NUMBERING = "The observable and the state keep your numbering."
_LONGEST_IN_TITLE = 40
_FINEST_PART_OF_PI = 1024


def observable_title(text: str, terms: int | None = None) -> str:
    """A long one is only described, and a hash of the whole keeps it apart from others."""
    if len(text) < _LONGEST_IN_TITLE:
        return f"⟨{text}⟩"
    kind = "a long observable" if terms is None else f"an observable of {units.plural(terms, 'term')}"
    return f"{kind} {hash_mark(digest(text))}"


def state_title(state: Sequence[int] | str) -> str:
    if len(text := state_text(state)) < _LONGEST_IN_TITLE:
        return f"from {text}"
    kind = "a product state" if isinstance(state, str) else f"a basis state with {len(state):,} ones"
    return f"from {kind} {hash_mark(digest(text))}"


def hash_mark(digits: str) -> str:
    return f"[{digits[:6]}]"


def without_hash_marks(words: str) -> str:
    return re.sub(r" \[[0-9a-f]{6}\]", "", words)


def exact_number(number: float) -> str:
    """The shortest spelling that `--set` reads back as this very number."""
    if float(short := f"{number:g}") == number:
        return short
    if number == int(number):
        return str(int(number))
    return _multiple_of_pi(number) or repr(number)


def _multiple_of_pi(number: float) -> str | None:
    from fractions import Fraction

    share = Fraction(number / math.pi).limit_denominator(_FINEST_PART_OF_PI)
    if share.numerator * math.pi / share.denominator != number:
        return None
    factor = {1: "", -1: "-"}.get(share.numerator, str(share.numerator))
    return f"{factor}π" if share.denominator == 1 else f"{factor}π/{share.denominator}"


def parameters_title(parameters: Mapping[str, float]) -> str:
    return ", ".join(f"{name}={exact_number(value)}" for name, value in parameters.items())


def parameters_slug(parameters: Mapping[str, float]) -> str:
    return "/".join(f"{name}={value!r}" for name, value in sorted(parameters.items()))


def state_text(state: Sequence[int] | str) -> str:
    """Not as bare letters, which a spreadsheet would take for a number or a formula."""
    if isinstance(state, str):
        return f"|{state}⟩" if len(state) > 1 else f"|{state}…{state}⟩"
    return " ".join(f"X{site}" for site in state) or "all zeros"


def dropped_qubits(problem: ProblemFields) -> str:
    return (
        f"{problem.circuit} runs on {problem.num_qubits} of its {problem.register_qubits} qubits: the idle ones, which "
        "neither a gate nor the observable touches, are dropped."
    )
