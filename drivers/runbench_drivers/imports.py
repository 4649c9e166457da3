"""Finds drivers, and imports no more of an engine than it needs."""

from __future__ import annotations

import importlib
import importlib.util
import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from runbench_drivers.driver import Driver

if TYPE_CHECKING:
    from importlib.abc import Loader


def skip_package_init(name: str) -> None:
    """Let a package's modules be imported without running its `__init__`.

    Some engines import a whole quantum SDK there, whose memory would be charged to the engine.
    """
    spec = importlib.util.find_spec(name)
    if spec is None:
        raise ModuleNotFoundError(f"No module named {name!r}")
    sys.modules.setdefault(name, importlib.util.module_from_spec(spec))


def _run_without_caching(loader: Loader, module: ModuleType) -> None:
    """Python trusts cached bytecode after an edit that keeps the size within one second, and would run the old code."""
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        loader.exec_module(module)
    finally:
        sys.dont_write_bytecode = before


def drivers_in(source: str) -> list[type[Driver]]:
    """The drivers defined in a file, a module or a `module:Class`. The first is the default variant."""
    if source.endswith(".py"):
        sys.path.append(str(Path(source).parent))
        spec = importlib.util.spec_from_file_location("runbench_user_driver", source)
        assert isinstance(spec, ModuleSpec) and spec.loader
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        _run_without_caching(spec.loader, module)
    else:
        module_name, _, attribute = source.partition(":")
        module = importlib.import_module(module_name)
        if attribute:
            return [getattr(module, attribute)]
    return [
        member
        for member in vars(module).values()
        if isinstance(member, type)
        and issubclass(member, Driver)
        and member.__module__ == module.__name__
        and hasattr(member, "name")
    ]
