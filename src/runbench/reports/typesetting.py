"""Text and numbers as LaTeX.

A table's numbers are set from their parts. Only in running prose, which is titles and sentences, are formulas found
by their spelling.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from runbench.reports.entries import Number
from runbench.text import printable

_SPECIAL = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}", "×": r"$\times$", "–": "--", "†": r"$\dagger$", "≥": r"$\geq$",
    "‡": r"$\ddagger$", "≈": r"$\approx$", "⟨": r"$\langle$", "⟩": r"$\rangle$", "…": r"\ldots{}",
    "θ": r"$\theta$", "π": r"$\pi$", "ß": r"\ss{}", "ø": r"\o{}", "ł": r"\l{}", "\N{NO-BREAK SPACE}": "~",
}  # fmt: skip
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_GREEK = (
    "alpha", "beta", "gamma", "delta", "epsilon", "theta", "kappa", "lambda", "mu", "sigma", "tau", "phi", "omega",
)  # fmt: skip
SYMBOLS = {name: f"\\{name}" for name in _GREEK} | {"hx": "h_x", "hz": "h_z", "j": "J", "u": "U", "dt": r"\delta t"}

_DECIMAL = r"\d+(?:\.\d+)?"
_NUMBER = rf"-?(?:\d*π(?:/\d+)?|{_DECIMAL}(?:e[+-]?\d+)?)"
_FORMULAS = (
    r"⟨(?:[XYZNMj\d .*+^()\[\]-]|e[+-])+⟩",  # an observable
    r"\|[01+\-rl…]+⟩",  # a state
    r"(?<=from )X\d+(?: X\d+)*",
    rf"[A-Za-z]\w*={_NUMBER}(?: to {_NUMBER})?",
    r"\d+×\d+",
    rf"[≥≈]?-?{_DECIMAL}e[+-]\d+",
    rf"[≥≈]?[+-]{_DECIMAL}%?",
)
_FORMULA = rf"(?<![\w.+\-\[/])(?:{'|'.join(_FORMULAS)})(?![\w\]]|\.\w)"
_LONGEST_UNBROKEN = 20  # characters
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(?:ms|s|h|MiB|GiB)\b)")


def _character(character: str) -> str:
    if character in _SPECIAL or character.isascii():
        return _SPECIAL.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"(U+{ord(character):04X})"  # pdfLaTeX stops at a character that it has no font for


def escape(words: str) -> str:
    """Two hyphens are kept from becoming a dash."""
    return "".join(map(_character, re.sub("-(?=-)", "-\0", printable(words)))).replace("\0", "{}")


def typeset_number(number: Number) -> str:
    if number.is_formula:
        figures = _power_of_ten(number.digits, number.exponent) if number.exponent else number.digits
        return f"${(number.mark + figures + number.unit).translate(_IN_FORMULAS).strip()}$"
    gap = r"\," if number.unit.isalpha() else ""
    return escape(number.mark + number.digits) + gap + escape(number.unit)


class Typesetter:
    """Sets running prose. `names` are users' own texts, in which nothing is taken for mathematics."""

    def __init__(self, names: Iterable[str]) -> None:
        formula = re.compile(_FORMULA)
        mistakable = sorted({printable(name) for name in names if formula.search(name)}, key=len, reverse=True)
        self._pattern = re.compile("|".join([*map(re.escape, mistakable), f"(?P<formula>{_FORMULA})"]))

    def __call__(self, words: str) -> str:
        words = printable(words)
        pieces, start = [], 0
        for match in self._pattern.finditer(words):
            if match["formula"]:
                pieces += [escape(words[start : match.start()]), _formula(match["formula"])]
                start = match.end()
        return _BEFORE_UNIT.sub(r"\\,", "".join([*pieces, escape(words[start:])]))


def _formula(text: str) -> str:
    if text.startswith("|"):
        return f"$|{''.join(f'{{{letter}}}' for letter in text[1:-1])}\\rangle$".replace("…", r"\ldots")
    name, equals, values = text.partition("=")
    if not equals:
        return f"${_mathematics(text)}$"
    first, *last = map(_mathematics, values.split(" to "))
    return " to ".join([f"${symbol(name)} = {first}$", *(f"${value}$" for value in last)])


def symbol(name: str) -> str:
    """Of a parameter, inside a formula."""
    return SYMBOLS.get(name, name if len(name) == 1 else f"\\mathrm{{{escape(name)}}}")


def _mathematics(text: str) -> str:
    text = re.sub(r"(?<=\d) (?=[XYZNM])", r"\\allowbreak ", text) if len(text) > _LONGEST_UNBROKEN else text
    text = re.sub(r"\[([\d^ ]*)\]", _fermionic_operators, text)
    text = re.sub(rf"({_DECIMAL})e([+-]?\d+)", lambda match: _power_of_ten(match[1], match[2]), text)
    text = re.sub(r"([XYZNM])(\d+)", lambda match: f"{_OPERATORS.get(match[1], match[1])}_{{{match[2]}}}", text)
    return text.translate(_IN_FORMULAS).strip()


_OPERATORS = {"N": "n", "M": r"\gamma"}
_IN_FORMULAS = str.maketrans(
    {"⟨": r"\langle ", "⟩": r"\rangle", "*": r"\,", "π": r"\pi ", "×": r"\times ", "%": r"\%", "j": "i"}
    | {"≥": r"{\geq}", "≈": r"{\approx}"}
)


def _power_of_ten(digits: str, exponent: str) -> str:
    if not int(exponent):
        return digits if float(digits) else "0"
    factor = {"1": "", "-1": "-"}.get(digits, f"{digits}×")
    return f"{factor}10^{{{int(exponent)}}}"


def _fermionic_operators(match: re.Match[str]) -> str:
    """OpenFermion's [3^ 2] creates in mode 3 and annihilates in mode 2."""
    operators = re.findall(r"(\d+)(\^?)", match[1])
    return "".join(f"c_{{{mode}}}" + (r"^\dagger " if creates else "") for mode, creates in operators)
