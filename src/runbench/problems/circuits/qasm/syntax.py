"""The syntax tree. Each statement's `at` is the number of its first token, from which its line is found."""

from __future__ import annotations

from typing import NamedTuple


class Apply(NamedTuple):
    """An operator or a function, and its operands."""

    operator: str
    operands: tuple[Expression, ...]


Expression = int | float | str | Apply  # text is a name


class Span(NamedTuple):
    """[start:step:stop], with both ends included. A missing end is the register's."""

    start: Expression | None
    step: Expression
    stop: Expression | None


class Listing(NamedTuple):
    """{a, b, …}"""

    members: tuple[Expression, ...]


class Operand(NamedTuple):
    """A register, some of its qubits, or a physical qubit such as $3."""

    name: str
    subscript: Expression | Span | Listing | None = None


class Modifier(NamedTuple):
    """inv, pow, ctrl or negctrl."""

    name: str
    argument: Expression | None


class Call(NamedTuple):
    """A gate being applied."""

    name: str
    arguments: tuple[Expression, ...]
    operands: tuple[Operand, ...]
    modifiers: tuple[Modifier, ...]
    at: int


class Definition(NamedTuple):
    """A gate's definition. An opaque one has no body."""

    name: str
    parameters: tuple[str, ...]
    qubits: tuple[str, ...]
    body: tuple[Statement, ...] | None
    at: int


class Qubits(NamedTuple):
    """A register, or with no size a single qubit."""

    name: str
    size: Expression | None
    at: int


class Alias(NamedTuple):
    """let name = a ++ b"""

    name: str
    pieces: tuple[Operand, ...]
    at: int


class Variable(NamedTuple):
    """A classical number. Nothing can assign to it, so it is a constant. An input has no value."""

    name: str
    kind: str
    bits: Expression | None
    value: Expression | None
    at: int


class NonGate(NamedTuple):
    """measure or reset."""

    name: str
    operand: Operand
    at: int


class Loop(NamedTuple):
    """for kind name in values { body }"""

    name: str
    kind: str
    values: Span | Listing
    body: tuple[Statement, ...]
    at: int


class Block(NamedTuple):
    """A box. Statements that have no effect, such as barriers, are empty blocks."""

    body: tuple[Statement, ...]
    at: int


class Include(NamedTuple):
    """include "name";"""

    name: str
    at: int


class Pragma(NamedTuple):
    """The rest of a line after `pragma`."""

    text: str
    at: int


Statement = Call | Definition | Qubits | Alias | Variable | NonGate | Loop | Block | Include | Pragma
