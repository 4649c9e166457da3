from __future__ import annotations

from collections.abc import Iterable

from runbench_drivers.problem import Term


def term_name(letters: str, sites: tuple[int, ...]) -> str:
    return " ".join(f"{letter}{site}" for letter, site in zip(letters or "g" * len(sites), sites, strict=True)) or "I"


def first_difference(got: Iterable[Term], expected: Iterable[Term], tolerance: float, same_strings: bool) -> str | None:
    """Unless `same_strings`, an absent term counts as zero."""
    found: dict[tuple[str, tuple[int, ...]], float] = {}
    for letters, sites, coefficient in got:
        if (letters, sites) in found:
            return f"the term {term_name(letters, sites)} appears twice, so equal strings are not merged"
        found[letters, sites] = coefficient
    wanted = {(letters, sites): coefficient for letters, sites, coefficient in expected}
    for string in sorted(found.keys() | wanted.keys(), key=lambda s: (len(s[1]), s[1], s[0])):
        if same_strings and (string in found) != (string in wanted):
            return f"the term {term_name(*string)} is {'new' if string in found else 'missing'}"
        actual, correct = found.get(string, 0.0), wanted.get(string, 0.0)
        if not abs(actual - correct) <= tolerance:
            return f"the term {term_name(*string)} is {actual:.12g} where {correct:.12g} is expected"
    return None
