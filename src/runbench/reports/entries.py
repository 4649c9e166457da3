"""What stands in a table. An entry keeps its amount, unit and meaning, so that no format has to read its text."""

from __future__ import annotations

from typing import NamedTuple

from runbench import units
from runbench.analysis.cells import Spread
from runbench.analysis.series import Series


class Number(NamedTuple):
    """A measured entry, which is aligned right and sorts by its amount."""

    digits: str
    amount: float
    unit: str = ""
    mark: str = ""  # stands in front, as ≈ does
    exponent: str = ""  # of ten
    is_formula: bool = False  # it has a sign, a power or a product, which a paper sets as mathematics

    def __str__(self) -> str:
        power = f"e{self.exponent}" if self.exponent else ""
        gap = " " if self.unit.isalpha() else ""
        return f"{self.mark}{self.digits}{power}{gap}{self.unit}"


class Ending(NamedTuple):
    """How a run ended, or where it stands in a race."""

    words: str
    finished: bool  # so the figures beside it are those of a whole run
    partly: bool = False  # only some of the repeats finished

    def __str__(self) -> str:
        return self.words


class Prose(NamedTuple):
    """Running text of our own, such as a problem's title, which may hold formulas."""

    words: str

    def __str__(self) -> str:
        return self.words


class Phrase(NamedTuple):
    """Several entries that are read as one. With an amount, it is aligned and sorted as a number is."""

    pieces: tuple[Entry, ...]
    amount: float | None = None

    def __str__(self) -> str:
        return "".join(map(text, self.pieces))


Entry = str | Number | Ending | Prose | Phrase | Series | None  # a plain string is text in every format


def text(entry: Entry) -> str:
    if entry is None:
        return units.UNKNOWN
    return entry.name if isinstance(entry, Series) else str(entry)


def amount_of(entry: Entry) -> float | None:
    return entry.amount if isinstance(entry, Number | Phrase) else None


def succeeded(entry: Entry) -> bool:
    """Return whether this is the ending of a run that finished in every repeat."""
    return isinstance(entry, Ending) and entry.finished and not entry.partly


def spelled(spelling: str, amount: float, mark: str = "") -> Number:
    """Make a number from its spelling in Python's notation."""
    digits, _, exponent = spelling.partition("e")
    return Number(digits, amount, "", mark, exponent, is_formula=bool(exponent) or amount < 0)


def number(amount: float | None, form: str, mark: str = "") -> Number | None:
    return None if amount is None else spelled(format(amount, form), amount, mark)


def seconds(amount: float, mark: str = "") -> Number:
    digits, unit = units.scaled_duration(amount)
    return Number(digits, amount, unit, mark)


def memory(amount: float | None, exact: bool = True) -> Number | None:
    if amount is None:
        return None
    digits, unit = units.scaled_memory(amount)
    return Number(digits, amount, unit, mark="" if exact else "≈")


def times(ratio: float) -> Number:
    return Number(units.significant(ratio), ratio, "×")


def threshold(atol: float | None) -> Number | None:
    return None if atol is None else spelled(units.threshold(atol), atol)


def spread(repeats: Spread | None) -> Entry:
    """Show the smallest and the largest repeat, relative to the median."""
    if repeats is None or repeats.low == repeats.high:
        return None
    below = 1 - repeats.low / repeats.median
    above = repeats.high / repeats.median - 1
    if max(below, above) < 0.005:
        return Number("0", below + above, "%")
    low = Number(f"-{100 * below:.0f}", -below, "%", is_formula=True)
    high = Number(f"+{100 * above:.0f}", above, "%", is_formula=True)
    return Phrase((low, " ", high), below + above)
