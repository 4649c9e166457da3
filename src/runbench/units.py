"""Amounts as people read and type them."""

from __future__ import annotations

import re

MIB = 2**20
UNKNOWN = "–"


def parse_memory(text: str) -> int:
    """Binary units, as SLURM has them: 8G, 8 GB and 8GiB are all 8 × 2³⁰ bytes."""
    match = re.fullmatch(r"(\d+\.?\d*|\.\d+)\s*([KMGT])(I?B)?", text.strip().upper())
    if not match or float(match[1]) == 0:
        raise ValueError(f"{text!r} is not an amount of memory; give a unit, as in 512M or 8G")
    return int(float(match[1]) * 1024 ** (1 + "KMGT".index(match[2])))


def significant(number: float) -> str:
    """Three digits, with no exponent."""
    if number == 0 or abs(number) >= 99.95:
        return f"{number:,.0f}"
    return f"{number:.{2 - int(f'{number:.2e}'.split('e')[1])}f}"


def scaled_memory(amount: float) -> tuple[str, str]:
    """Return the digits and the unit."""
    return (significant(amount / 2**30), "GiB") if amount >= 2**30 else (significant(amount / MIB), "MiB")


def scaled_duration(seconds: float) -> tuple[str, str]:
    """Return the digits and the unit."""
    if seconds >= 7200:
        return significant(seconds / 3600), "h"
    return (significant(seconds), "s") if seconds >= 0.1 or not seconds else (significant(seconds * 1000), "ms")


def memory(amount: float | None) -> str:
    return UNKNOWN if amount is None else " ".join(scaled_memory(amount))


def duration(seconds: float | None) -> str:
    return UNKNOWN if seconds is None else " ".join(scaled_duration(seconds))


def threshold(value: float) -> str:
    return re.sub(r"\.?0*e([+-])0?", r"e\1", f"{value:.6e}").replace("+", "") if value else "0"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Rounded down, so that what is unfinished never shows as 100%."""
    return f"{int(100 * share + 1e-9)}%"
