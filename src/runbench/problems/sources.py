"""Finds a model: built in, in a user's file, or behind another package's entry point.

What a user's model gives is checked here, since each engine would misread a faulty gate in its own way.
"""

from __future__ import annotations

import importlib.util
import inspect
import math
import operator
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from runbench.errors import BadInput, BadOption, unknown
from runbench.files import read_text
from runbench.hashing import code_hash
from runbench.limits import MAX_GATES
from runbench.problems.model import Model
from runbench.problems.models import MODELS
from runbench.problems.questions import State, read_state
from runbench_drivers.lowering import CLIFFORDS, rotation_on
from runbench_drivers.problem import Clifford, Gate, Group, Rotation

ENTRY_POINTS = "runbench.models"
_USERS_MODULE = "runbench_user_model"
_CUTOFF_KINDS = {"pauli": ("weight",), "majorana": ("support", "length")}
_TWO_QUBIT_CLIFFORDS = ("cx", "cz", "swap")


@dataclass(frozen=True)
class Source:
    """A family of problems, and what identifies it beyond its name."""

    model: type[Model]
    model_hash: str | None = None  # of the code of a model that is not built in


def model_names() -> list[str]:
    return list(dict.fromkeys([*MODELS, *_plug_ins()]))


def model_source(name: str) -> Source:
    if name in MODELS:
        return Source(MODELS[name])
    if name.endswith(".py"):
        text = read_text(Path(name))
        with users_code(name):
            defined = _run_file(Path(name), text)
    elif name in _plug_ins():
        with users_code(name):
            defined = _plug_ins()[name].load()
    else:
        raise BadOption("model", unknown("model", name, model_names()))
    model = _the_model_in(defined, name)
    own_classes = [base for base in model.__mro__ if issubclass(base, Model) and base is not Model]
    return Source(model, model_hash=code_hash(Path(inspect.getfile(base)) for base in own_classes))


@contextmanager
def users_code(name: str) -> Iterator[None]:
    """A mistake in a user's model is bad input, not a fault of ours."""
    try:
        yield
    except BadInput:
        raise
    except Exception as error:
        raise BadOption("model", f"{name} raised {type(error).__name__}: {error}{_line_of(error)}") from error


def _line_of(error: Exception) -> str:
    """The last one in the user's file, if it was raised there or in something that it called."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_globals.get("__name__") == _USERS_MODULE]
    return f", at line {lines[-1]}" if lines else ""


def _plug_ins() -> dict[str, EntryPoint]:
    return {point.name.lower(): point for point in entry_points(group=ENTRY_POINTS)}


def _run_file(path: Path, text: str) -> ModuleType:
    """From its text: cached bytecode can outlive an edit that is made within a second."""
    spec = importlib.util.spec_from_file_location(_USERS_MODULE, path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    return module


def _the_model_in(defined: object, name: str) -> type[Model]:
    if isinstance(defined, ModuleType):
        members = [each for each in vars(defined).values() if getattr(each, "__module__", None) == defined.__name__]
    else:
        members = [defined]
    models = [each for each in members if isinstance(each, type) and issubclass(each, Model) and "name" in vars(each)]
    if len(models) != 1:
        raise BadOption("model", f"{name} must define one subclass of runbench.Model with a name, not {len(models)}")
    if models[0].name in (*MODELS, "circuit"):
        raise BadOption("model", f"{name} takes the built-in name {models[0].name!r}; give it another")
    return models[0]


def checked_gates(model: Model) -> tuple[Gate, ...]:
    """In plain Python numbers, with each Pauli string's qubits ascending. Raises ValueError with the reason."""
    if model.cutoff_kind not in _CUTOFF_KINDS.get(model.family, ()):
        raise ValueError(f"family and cutoff_kind must go together as in {_CUTOFF_KINDS}")
    gates: list[Gate] = []
    for gate in model.gates():
        if len(gates) == MAX_GATES:
            raise ValueError(f"a step has more than the limit of {MAX_GATES:,} gates")
        if isinstance(gate, Group) and gate.parts:
            gates.append(Group(tuple(_checked(part, model) for part in gate.parts)))
        else:
            gates.append(_checked(gate, model))
    if not gates:
        raise ValueError("a step has no gates")
    return tuple(gates)


def checked_state(model: Model) -> State:
    text = model.initial_state()
    if text is None:
        return sorted(_sites(model.occupied(), model.num_qubits, "occupied()"))
    try:
        state = read_state(text, model.num_qubits)
    except BadOption as error:
        raise ValueError(f"initial_state(): {error.problem}") from None
    if isinstance(state, str) and model.family != "pauli":
        raise ValueError("initial_state(): each fermionic mode is 0 or 1")
    return state


def _checked(gate: object, model: Model) -> Rotation | Clifford:
    if isinstance(gate, Clifford) and model.family == "pauli":
        sites = _sites(gate.sites, model.num_qubits, gate)
        if gate.name not in CLIFFORDS or len(sites) != (2 if gate.name in _TWO_QUBIT_CLIFFORDS else 1):
            raise ValueError(f"{gate} is none of {', '.join(sorted(CLIFFORDS))} on the right number of qubits")
        return Clifford(gate.name, sites)
    if not isinstance(gate, Rotation):
        raise ValueError(f"{gate!r} is not a gate of a {model.family.title()} model")
    if not math.isfinite(gate.angle):
        raise ValueError(f"{gate} has no finite angle")
    if model.family == "majorana":
        sites = _sites(gate.sites, 2 * model.num_qubits, gate)
        if gate.letters or not sites or len(sites) % 2 or sites != tuple(sorted(sites)):
            raise ValueError(f"{gate} must have no letters, and an even number of ascending sites")
        return Rotation("", sites, float(gate.angle))
    sites = _sites(gate.sites, model.num_qubits, gate)
    if not sites or len(gate.letters) != len(sites) or set(gate.letters) - set("XYZ"):
        raise ValueError(f"{gate} must have one of X, Y and Z for each site")
    return rotation_on(gate.letters, sites, float(gate.angle))


def _sites(given: Iterable[int], count: int, owner: object) -> tuple[int, ...]:
    sites = tuple(map(operator.index, given))
    if len(set(sites)) < len(sites) or not all(0 <= site < count for site in sites):
        raise ValueError(f"{owner} must name different sites from 0 to {count - 1}")
    return sites
