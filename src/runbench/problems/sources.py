"""Finds a model: built in, in a user's file, or behind another package's entry point."""

from __future__ import annotations

import importlib.util
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

from runbench.errors import BadInput, BadOption, unknown
from runbench.files import read_text
from runbench.hashing import code_hash
from runbench.problems.model import Model
from runbench.problems.models import MODELS

ENTRY_POINTS = "runbench.models"
_USERS_MODULE = "runbench_user_model"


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
