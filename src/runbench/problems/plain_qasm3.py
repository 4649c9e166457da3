"""Most OpenQASM 3 files are a plain list of gates, which Qiskit's OpenQASM 2 parser reads far more quickly."""

from __future__ import annotations

import re

# Both languages take these, with different meanings: 1/2 is 0 in OpenQASM 3, and ^ is no power there.
_AMBIGUOUS = re.compile(r"\^|(?<!pi)/|\w+pi/")
_REWRITES = [
    (r"OPENQASM\s+3(\.\d+)?\s*;", "OPENQASM 2.0;"),
    (r'include\s+"stdgates\.inc"', 'include "qelib1.inc"'),
    (r"\bqubit\s*(\[\d+\])\s*(\w+)\s*;", r"qreg \2\1;"),
    (r"\bbit\s*(\[\d+\])\s*(\w+)\s*;", r"creg \2\1;"),
    (r"\b(\w+(?:\[\d+\])?)\s*=\s*measure\s+(\w+(?:\[\d+\])?)\s*;", r"measure \2 -> \1;"),
    (r"\b_", "underscored_"),  # as in the names that Qiskit exports
]


def as_qasm2(code: str) -> str | None:
    """From code without comments. None if it might mean something else; what is not OpenQASM 2 fails to parse."""
    if _AMBIGUOUS.search(code):
        return None
    for pattern, replacement in _REWRITES:
        code = re.sub(pattern, replacement, code)
    return code
