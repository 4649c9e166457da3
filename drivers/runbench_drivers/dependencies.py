"""Finds the code that a driver runs, without importing its engine."""

from __future__ import annotations

import ast
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_CODE_SUFFIXES = {".py", ".so", ".dylib"}
_OWN_FOLDER = Path(__file__).resolve().parent


def is_code(path: Path) -> bool:
    return not _CODE_SUFFIXES.isdisjoint(path.suffixes) and path.suffix != ".pyc" and path.is_file()


def is_installed(path: Path) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(path.parts)


def module_files(name: str) -> list[Path] | None:
    """All the code of the package that a module belongs to, compiled or not. None if there is no such module."""
    try:
        spec = importlib.util.find_spec(name.partition(".")[0])
    except (ImportError, ValueError):
        return None
    if spec is None:
        return None
    if not spec.submodule_search_locations:
        return [Path(spec.origin)] if spec.origin and spec.has_location else []
    return [
        path for folder in spec.submodule_search_locations for path in sorted(Path(folder).rglob("*")) if is_code(path)
    ]


def imported_files(files: Iterable[Path]) -> list[Path]:
    """The code that these files import, wherever in them, and so on through the user's own code.

    An installed package counts whole, but is not followed further: most name optional imports that never run.
    """
    found: dict[Path, None] = {}
    seen = {*sys.stdlib_module_names, "runbench", "runbench_drivers"}
    waiting = [path for path in files if _OWN_FOLDER not in path.resolve().parents]
    while waiting:
        for name in _imported_names(waiting.pop()):
            if name not in seen:
                seen.add(name)
                new = [path for path in module_files(name) or () if path not in found]
                found |= dict.fromkeys(new)
                waiting += [path for path in new if not is_installed(path)]
    return sorted(found)


def _imported_names(path: Path) -> Iterator[str]:
    """Top-level names, from import statements and from calls such as import_module("name")."""
    if path.suffix != ".py":
        return
    with suppress(SyntaxError, ValueError):  # importing it will fail too, and say why
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                yield node.module.partition(".")[0]
            elif isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
                called = getattr(node.func, "attr", None) or getattr(node.func, "id", None)
                if called in ("import_module", "__import__"):
                    yield str(node.args[0].value).partition(".")[0]
