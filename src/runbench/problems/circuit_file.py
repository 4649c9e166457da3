"""Reads OpenQASM 2, OpenQASM 3 and QPY through Qiskit."""

from __future__ import annotations

import io
import re
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import Any

from runbench.errors import BadOption
from runbench.files import read_bytes, read_text
from runbench.limits import MAX_QUBITS
from runbench.problems.plain_qasm3 import as_qasm2

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_WHOLE_NUMBER_DIVISION = re.compile(r"(?:[(,]|(?<![*/eE])[+-])\s*(\d+)\s*/\s*(\d+)(?![\d.eE])")
_REGISTER_WIDTH = re.compile(r"\b(?:[qc]reg\s+\w+|qubit|bit)\s*\[\s*(\d+)\s*\]")


def read_circuit(path: Path) -> Any:
    is_qpy = read_bytes(path).startswith(b"QISKIT")
    text = "" if is_qpy else read_text(path)
    code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    if any(float(width) > MAX_QUBITS for width in _REGISTER_WIDTH.findall(code)):
        raise BadOption("circuit", f"{path} has a register beyond the limit of {MAX_QUBITS:,} qubits")
    complaints = io.StringIO()  # the OpenQASM 3 parser prints the line and cause, and raises without them
    try:
        with redirect_stderr(complaints):
            circuits = _from_qpy(path) if is_qpy else [_from_qasm(text, code, path.parent)]
    except Exception as error:
        cause = complaints.getvalue() or getattr(error, "message", None) or str(error) or _syntax_error(error)
        cause = " ".join(cause.split()).replace("<input>:", "line ")[:300]
        raise BadOption("circuit", f"cannot read {path} as OpenQASM or QPY: {cause}") from None
    if len(circuits) != 1:
        raise BadOption("circuit", f"{path} holds {len(circuits)} circuits; save the one to run by itself")
    return circuits[0]


def _syntax_error(error: BaseException) -> str:
    reasons = getattr(error.__cause__, "args", None)
    token = getattr(reasons[0], "offendingToken", None) if reasons else None
    return f"line {token.line}: unexpected {token.text!r}" if token else "a syntax error"


def _from_qpy(path: Path) -> list[Any]:
    from qiskit import qpy

    with path.open("rb") as file:
        return list(qpy.load(file))


def _from_qasm(text: str, code: str, folder: Path) -> Any:
    from qiskit import qasm2, qasm3

    if re.search(r"OPENQASM\s+2|qelib1\.inc", code):
        return _from_qasm2(text, code, folder)
    for match in _WHOLE_NUMBER_DIVISION.finditer(code):
        if int(match[2]) and int(match[1]) % int(match[2]):
            line, (a, b) = code.count("\n", 0, match.start(1)) + 1, match.groups()
            raise ValueError(f"line {line}: OpenQASM 3 rounds {a}/{b} to a whole number; write {a}.0/{b}")
    if (plain := as_qasm2(code)) is not None:
        with suppress(qasm2.QASM2ParseError):  # it uses more of OpenQASM 3, or has a mistake to be told in its terms
            return _from_qasm2(plain, plain, folder)
    return qasm3.loads(text)


def _from_qasm2(text: str, code: str, folder: Path) -> Any:
    from qiskit import qasm2

    # Qiskit's built-in versions would silently replace a gate that the file defines under the same name.
    defined = set(re.findall(r"\bgate\s+(\w+)", code))
    built_in = [gate for gate in qasm2.LEGACY_CUSTOM_INSTRUCTIONS if gate.name not in defined]
    return qasm2.loads(
        text,
        include_path=[folder],
        custom_instructions=built_in,
        custom_classical=qasm2.LEGACY_CUSTOM_CLASSICAL,
    )
