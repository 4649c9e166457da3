"""JSON and printed Python as data. Nothing is executed, and no repeated key is lost."""

from __future__ import annotations

import ast
import json
import re
import warnings
from typing import Any

from runbench.limits import MAX_OBSERVABLE_TERMS
from runbench.problems.observables.reading import Reading
from runbench.problems.observables.refusals import Unreadable, check_term_count, shown

_NUMPY_WRAPPER = re.compile(r"(?:complex|float|u?int)\d*|str_|array")
_QUOTED_LABEL = re.compile(r"['\"][IXYZN]")
_NO_IMAGINARY_PART = re.compile(r"(?<=\d)[+-]0j\)")
_MOST_COMMAS = 4 * MAX_OBSERVABLE_TERMS  # Python's parser takes about a kilobyte for each
_ABRIDGED = (
    "'...' stands for terms that were left out in printing; print the operator's to_list() and give "
    "--qubit-order right, or pass the operator itself"
)


def parse_json(text: str) -> Any:
    """The data, or None if this is not JSON."""
    try:
        return json.loads(text, object_pairs_hook=_dict_of)
    except (ValueError, RecursionError):
        return None


def parse_python(text: str, reading: Reading) -> Any:
    """The value of printed lists, tuples, dicts, strings and numbers, with NumPy's wrappers."""
    if "..." in text:
        reading.line = text.count("\n", 0, text.index("...")) + 1
        raise Unreadable(_ABRIDGED)
    check_term_count(len(_QUOTED_LABEL.findall(text)))
    if text.count(",") > _MOST_COMMAS:
        raise Unreadable("it is too long to read as printed Python; save it as JSON")
    text = _NO_IMAGINARY_PART.sub(")", text)  # it would double the syntax tree
    stripped = text.lstrip()
    skipped_lines = text.count("\n", 0, len(text) - len(stripped))
    try:
        with warnings.catch_warnings(action="ignore"):  # Python's advice on escapes is not for our users
            tree = ast.parse("\n" * skipped_lines + stripped.rstrip(), mode="eval")
        value = _value(tree.body, reading)
    except SyntaxError as error:
        reading.line = error.lineno
        raise Unreadable(f"this is neither JSON nor a printed list ({error.msg[:80]}); check its brackets") from None
    except (ValueError, OverflowError, RecursionError, MemoryError):
        raise Unreadable("it is nested too deeply, or holds something other than labels and numbers") from None
    return value


def _value(node: ast.expr | None, reading: Reading) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.List | ast.Tuple):
        return tuple([_value(item, reading) for item in node.elts])
    if isinstance(node, ast.Dict):
        keys = [_value(key, reading) for key in node.keys]
        return _dict_of(list(zip(keys, [_value(item, reading) for item in node.values], strict=True)))
    if isinstance(node, ast.UnaryOp | ast.BinOp):
        return ast.literal_eval(node)  # which allows signs and complex numbers, and no other arithmetic
    if isinstance(node, ast.Call) and len(node.args) == 1:
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        if _NUMPY_WRAPPER.fullmatch(name) and all(keyword.arg == "dtype" for keyword in node.keywords):
            return _value(node.args[0], reading)
    reading.line = getattr(node, "lineno", None)
    raise Unreadable("only quoted labels and numbers can be read from a list; bind any parameters first")


def _dict_of(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    """Other programs keep only the last of two equal keys, so neither adding nor dropping one is safe."""
    found = {}
    for key, value in pairs:
        try:
            repeated = key in found
        except TypeError:
            raise Unreadable(f"{shown(key)} cannot be a key; use a label") from None
        if repeated:
            raise Unreadable(f"the key {shown(key)} appears twice; merge the two, or give a list of pairs")
        found[key] = value
    return found
