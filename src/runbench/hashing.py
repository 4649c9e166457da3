"""Short hashes of plain data and of code."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path


def digest(data: object) -> str:
    """Stored ids rest on this, so it must give the same 16 digits in every version."""
    return digest_bytes(json.dumps(data, sort_keys=True).encode())


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def code_hash(files: Iterable[Path]) -> str:
    """Changes with what the files do. In Python, comments, docstrings and layout do not count."""
    return digest([_hash_of_code(path.read_bytes(), path.suffix) for path in files])


@lru_cache(maxsize=256)
def _hash_of_code(content: bytes, suffix: str) -> str:
    if suffix == ".py":
        with suppress(SyntaxError):  # a driver may be written for a newer interpreter than ours
            content = _bare_python(content).encode()
    return digest_bytes(content)


def _bare_python(source: bytes) -> str:
    import ast

    tree = ast.parse(source)
    scopes: list[ast.Module | ast.ClassDef | ast.FunctionDef] = [tree]
    while scopes:
        scope = scopes.pop()
        if ast.get_docstring(scope, clean=False) is not None:
            del scope.body[0]
        scopes += [inner for inner in scope.body if isinstance(inner, ast.ClassDef | ast.FunctionDef)]
    return ast.unparse(tree)
