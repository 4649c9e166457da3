"""Jobs, gates and events as JSON objects, each tagged with its type and keyed by its fields' names."""

from __future__ import annotations

import json
from typing import Any, get_args

from runbench_drivers import protocol
from runbench_drivers.driver import Settings
from runbench_drivers.problem import Gate, Problem, Term

_TAG = "type"
_TYPES = {
    kind.__name__: kind
    for kind in (
        *get_args(protocol.Job),
        *get_args(protocol.Event),
        *get_args(Gate),
        protocol.DriverDescription,
        protocol.Process,
        protocol.Startup,
        Problem,
        Settings,
        Term,
    )
}


def encode(message: object) -> str:
    """One line of JSON."""
    return json.dumps(to_plain(message), separators=(",", ":"))


def decode(text: str | bytes) -> Any:
    """Raises ValueError for an unknown type or field, so that nothing is taken for something else or dropped."""
    return json.loads(text, object_hook=_from_plain)


def to_plain(value: Any) -> Any:
    """What `json` can write. Left alone, it would write a named tuple as a bare list."""
    if not isinstance(value, tuple) or not value:
        return value
    if names := getattr(value, "_fields", None):
        fields = {_TAG: type(value).__name__}
        for name, item in zip(names, value, strict=True):
            fields[name] = to_plain(item) if isinstance(item, tuple) else item
        return fields
    if isinstance(value[0], tuple):
        return [to_plain(item) for item in value]
    return value


def _from_plain(fields: dict[str, Any]) -> Any:
    if _TAG not in fields:
        return fields
    tag = fields.pop(_TAG)
    for name, item in fields.items():
        if type(item) is list:
            fields[name] = tuple(item)
    try:
        return _TYPES[tag](**fields)
    except (KeyError, TypeError):
        raise ValueError(f"there is no message {tag!r} with the fields {', '.join(fields)}") from None
