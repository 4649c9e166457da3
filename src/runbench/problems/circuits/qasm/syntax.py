"""The tokens of a file, and its syntax tree.

A statement's `at` is the number of its first token, which gives its line.
"""

from __future__ import annotations

import re
from itertools import islice
from typing import NamedTuple

from runbench.problems.circuits.circuit import CircuitError

END = ""
_TOKEN = re.compile(
    r"""(?:\s|//[^\n]*|/\*.*?\*/)*+(
        [\[\](),;]
      | \#pragma[^\n]* | pragma[ \t][^\n]*
      | (?<![^\n])@[^\W\d][^\n]* | (?<=[ \t]{2})@[^\W\d][^\n;]*(?=\n)  # an annotation
      | [^\W\d]\w*
      | 0[xXbBoO][0-9a-fA-F_]+
      | (?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?
      | \$\d+
      | "[^"\n]*" | '[^'\n]*'
      | \*\* | \+\+(?=\s*[^\W\d]) | -> | /\*.*  # a comment that is never closed takes the rest
      | .
      | \Z
    )""",
    re.VERBOSE | re.DOTALL,
)


class Tokens:
    """`next` is the token at the cursor. After the last one it is `END`."""

    def __init__(self, text: str, file_name: str | None) -> None:
        self._text = text
        self._file_name = file_name
        self._all: list[str] = [*_TOKEN.findall(text), END, END]
        self.position = 0
        self.next = self._all[0]

    def take(self) -> str:
        token = self.next
        if token == END:
            raise self.unexpected()
        self.position += 1
        self.next = self._all[self.position]
        return token

    def after_next(self) -> str:
        return self._all[self.position + 1]

    def has(self, token: str) -> bool:
        return token in self._all

    def accept(self, token: str) -> bool:
        if self.next != token:
            return False
        self.position += 1
        self.next = self._all[self.position]
        return True

    def expect(self, token: str) -> None:
        if self.next != token:
            raise self.unexpected(repr(token))
        self.position += 1
        self.next = self._all[self.position]

    def name(self) -> str:
        if not self.next.isidentifier():
            raise self.unexpected("a name")
        return self.take()

    def skip_past(self, token: str) -> None:
        while self.take() != token:
            pass

    def unexpected(self, wanted: str | None = None) -> CircuitError:
        found = repr(self.next[:30]) if self.next else "end of the file"
        return self.error(self.position, f"unexpected {found}" + (f", where {wanted} should be" if wanted else ""))

    def error(self, position: int, cause: object) -> CircuitError:
        """Lines are counted only now, since keeping each token's would slow every file down."""
        match = next(islice(_TOKEN.finditer(self._text), position, None), None)
        line = self._text.count("\n", 0, match.start(1) if match else None) + 1
        place = f"{self._file_name}, line {line}" if self._file_name else f"line {line}"
        return PlacedError(f"{place}: {cause}")


class PlacedError(CircuitError):
    """It already names its line."""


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
