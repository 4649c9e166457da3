"""Tells a circuit's format by its content, and names the file in whatever goes wrong."""

from __future__ import annotations

import io
from pathlib import Path
from typing import Any

from runbench.errors import BadOption
from runbench.files import read_bytes
from runbench.garbage import collector_paused
from runbench.problems.circuits.circuit import Circuit, CircuitError

_QPY_MAGIC = b"QISKIT"


def load_circuit(given: object) -> Circuit:
    """From a file, which is read afresh each time, or from a Qiskit circuit in memory."""
    place = str(given) if isinstance(given, Path) else "the circuit"
    try:
        with collector_paused():
            return _from_file(given) if isinstance(given, Path) else _from_memory(given)
    except CircuitError as error:
        raise BadOption("circuit", f"cannot run {place}: {error}") from None
    except RecursionError:
        raise BadOption("circuit", f"cannot run {place}: its expressions or gates are nested too deeply") from None


def _from_file(path: Path) -> Circuit:
    if not path.is_file():
        raise BadOption("circuit", f"there is no file {path}")
    content = read_bytes(path)
    if content.startswith(_QPY_MAGIC):
        from runbench.problems.circuits.from_qiskit import lower_circuit

        return lower_circuit(_from_qpy(content), path.name)
    from runbench.problems.circuits.qasm.program import read_qasm

    return read_qasm(path)


def _from_memory(given: object) -> Circuit:
    from qiskit import QuantumCircuit

    from runbench.problems.circuits.from_qiskit import lower_circuit

    if not isinstance(given, QuantumCircuit):
        raise BadOption("circuit", f"give a file or a Qiskit QuantumCircuit, not a {type(given).__name__}")
    return lower_circuit(given, given.name)


def _from_qpy(content: bytes) -> Any:
    import qiskit
    from qiskit import qpy

    version = content[len(_QPY_MAGIC) : len(_QPY_MAGIC) + 1]
    if version and version[0] > qpy.QPY_VERSION:
        raise CircuitError(
            f"it has QPY format {version[0]}, and Qiskit {qiskit.__version__} reads up to {qpy.QPY_VERSION}; "
            f"upgrade Qiskit, or save it with qpy.dump(..., version={qpy.QPY_VERSION})"
        )
    try:
        circuits = qpy.load(io.BytesIO(content))
    except (KeyboardInterrupt, SystemExit, RecursionError):
        raise
    except BaseException as error:  # a Rust panic is no Exception
        raise CircuitError(f"Qiskit cannot read it as QPY ({' '.join(str(error).split())[:300]})") from None
    if len(circuits) != 1:
        raise CircuitError(f"it holds {len(circuits)} circuits; save each in a file of its own")
    return circuits[0]
