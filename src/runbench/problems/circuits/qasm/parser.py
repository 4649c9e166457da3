"""Parses statements. What needs a run to decide it, such as `if`, is refused by name."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from runbench.problems.circuits.qasm import syntax
from runbench.problems.circuits.qasm.expressions import ExpressionParser
from runbench.problems.circuits.qasm.syntax import END, Expression, Listing, Operand, Span, Statement, Tokens

_NUMBER_TYPES = ("int", "uint", "float", "angle")
_OTHER_TYPES = ("bit", "bool", "complex", "duration", "stretch")
_MODIFIERS = ("inv", "pow", "ctrl", "negctrl")
_CONTROL_FLOW = ("if", "while", "switch", "break", "continue", "end")
_NOT_READ = ("def", "extern", "array", "cal", "defcal", "defcalgrammar")


class Parser(ExpressionParser):
    """The keywords of OpenQASM 3 are plain names in OpenQASM 2."""

    def __init__(self, tokens: Tokens, version: int) -> None:
        super().__init__(tokens, version)
        self._keywords: dict[str, Callable[[int], Statement]] = {
            "OPENQASM": self._without_effect,
            "include": self._include,
            "qreg": self._qreg,
            "creg": self._without_effect,
            "barrier": self._without_effect,
            "gate": self._definition,
            "opaque": self._definition,
            "measure": self._non_gate,
            "reset": self._non_gate,
            "if": self._refuse,
        }
        if version == 3:
            self._keywords |= {"qubit": self._qubit, "let": self._alias, "for": self._loop, "box": self._box}
            self._keywords |= dict.fromkeys(("delay", "nop"), self._without_effect)
            self._keywords |= dict.fromkeys(("const", "input", "output", *_NUMBER_TYPES, *_OTHER_TYPES), self._variable)
            self._keywords |= dict.fromkeys((*_CONTROL_FLOW, *_NOT_READ), self._refuse)

    def statements(self) -> Iterator[Statement]:
        while self.tokens.next != END:
            yield self._statement()

    def _statement(self) -> Statement:
        tokens = self.tokens
        token, at = tokens.next, tokens.position
        if token in self._keywords:
            return self._keywords[token](at)
        if token.isidentifier():
            return self._assignment(at) if tokens.after_next() in ("=", "[") else self._call(at)
        if token.startswith(("#pragma", "pragma")):
            return syntax.Pragma(tokens.take().partition("pragma")[2].strip(), at)
        if token.startswith("@") and len(token) > 1:  # an annotation, which gives the next statement no other meaning
            tokens.take()
            return syntax.Block((), at)
        if tokens.accept(";"):
            return syntax.Block((), at)
        raise tokens.unexpected()

    def _refuse(self, at: int) -> Statement:
        word = self.tokens.next
        if word in _CONTROL_FLOW:
            raise self.tokens.error(at, f"it has control flow ({word}); engines take a fixed list of gates")
        raise self.tokens.error(at, f"it has {word!r}, which runbench does not read; write it out as gates")

    def _without_effect(self, at: int) -> Statement:
        """Its form is still checked, or a missing semicolon would swallow the gate after it."""
        tokens = self.tokens
        keyword = tokens.take()
        if keyword == "OPENQASM":
            tokens.take()
        else:
            self._skip_brackets()
            self._operands()
        tokens.expect(";")
        return syntax.Block((), at)

    def _skip_brackets(self) -> None:
        if self.tokens.accept("["):
            self.tokens.skip_past("]")

    def _include(self, at: int) -> Statement:
        self.tokens.take()
        if self.tokens.next[:1] not in ("'", '"'):
            raise self.tokens.unexpected("a file's name in quotes")
        name = self.tokens.take()[1:-1]
        self.tokens.expect(";")
        return syntax.Include(name, at)

    def _size(self) -> Expression | None:
        if not self.tokens.accept("["):
            return None
        size = self.expression()
        self.tokens.expect("]")
        return size

    def _qreg(self, at: int) -> Statement:
        self.tokens.take()
        register = syntax.Qubits(self.tokens.name(), self._size(), at)
        self.tokens.expect(";")
        return register

    def _qubit(self, at: int) -> Statement:
        self.tokens.take()
        size = self._size()
        register = syntax.Qubits(self.tokens.name(), size, at)
        self.tokens.expect(";")
        return register

    def _alias(self, at: int) -> Statement:
        self.tokens.take()
        name = self.tokens.name()
        self.tokens.expect("=")
        pieces = [self._operand()]
        while self.tokens.accept("++"):
            pieces.append(self._operand())
        self.tokens.expect(";")
        return syntax.Alias(name, tuple(pieces), at)

    def _variable(self, at: int) -> Statement:
        tokens = self.tokens
        if tokens.next in ("const", "input", "output"):
            tokens.take()
        kind = tokens.name()
        if kind not in _NUMBER_TYPES:
            return self._other_variable(at)
        bits = self._size()
        name = tokens.name()
        value = self.expression() if tokens.accept("=") else None
        tokens.expect(";")
        return syntax.Variable(name, kind, bits, value, at)

    def _other_variable(self, at: int) -> Statement:
        """Bits and durations cannot reach a gate that is read here, so only a measurement into them counts."""
        tokens = self.tokens
        self._skip_brackets()
        tokens.name()
        if tokens.accept("="):
            if tokens.next == "measure":
                return self._non_gate(at)
            tokens.take()
            if tokens.next in ("dt", "ns", "us", "µs", "ms", "s"):
                tokens.take()
        tokens.expect(";")
        return syntax.Block((), at)

    def _assignment(self, at: int) -> Statement:
        self._operand()
        self.tokens.expect("=")
        if self.tokens.next != "measure":
            raise self.tokens.error(at, "it assigns to a variable; engines take a fixed list of gates")
        return self._non_gate(at)

    def _non_gate(self, at: int) -> Statement:
        statement = syntax.NonGate(self.tokens.take(), self._operand(), at)
        if statement.name == "measure" and self.tokens.accept("->"):
            self._operand()
        self.tokens.expect(";")
        return statement

    def _definition(self, at: int) -> Statement:
        tokens = self.tokens
        is_opaque = tokens.take() == "opaque"
        name = tokens.name()
        parameters: tuple[str, ...] = ()
        if tokens.accept("("):
            parameters = self._names()
            tokens.expect(")")
        qubits = self._names()
        if is_opaque:
            tokens.expect(";")
            return syntax.Definition(name, parameters, qubits, None, at)
        return syntax.Definition(name, parameters, qubits, self._braces(), at)

    def _names(self) -> tuple[str, ...]:
        names = []
        while self.tokens.next.isidentifier():
            names.append(self.tokens.take())
            if not self.tokens.accept(","):
                break
        return tuple(names)

    def _braces(self) -> tuple[Statement, ...]:
        self.tokens.expect("{")
        body = []
        while not self.tokens.accept("}"):
            body.append(self._statement())
        return tuple(body)

    def _box(self, at: int) -> Statement:
        self.tokens.take()
        self._skip_brackets()
        return syntax.Block(self._braces(), at)

    def _loop(self, at: int) -> Statement:
        tokens = self.tokens
        tokens.take()
        kind = tokens.take() if tokens.next in _NUMBER_TYPES else "int"
        self._skip_brackets()
        name = tokens.name()
        tokens.expect("in")
        values = self._listing() if tokens.next == "{" else self._index()
        if not isinstance(values, Span | Listing):
            raise tokens.error(at, "a loop runs over a range such as [0:3], or a set such as {1, 4}")
        body = self._braces() if tokens.next == "{" else (self._statement(),)
        return syntax.Loop(name, kind, values, body, at)

    def _call(self, at: int) -> Statement:
        tokens = self.tokens
        modifiers: tuple[syntax.Modifier, ...] = ()
        while self.version == 3 and tokens.next in _MODIFIERS:
            modifiers += (self._modifier(),)
        name = tokens.name()
        arguments = self.arguments() if tokens.next == "(" else ()
        operands = self._operands()
        tokens.expect(";")
        return syntax.Call(name, arguments, operands, modifiers, at)

    def _modifier(self) -> syntax.Modifier:
        tokens = self.tokens
        name, argument = tokens.take(), None
        if name == "pow" or (name != "inv" and tokens.next == "("):
            tokens.expect("(")
            argument = self.expression()
            tokens.expect(")")
        tokens.expect("@")
        return syntax.Modifier(name, argument)

    def _operands(self) -> tuple[Operand, ...]:
        operands = []
        while self.tokens.next != ";":
            operands.append(self._operand())
            if not self.tokens.accept(","):
                break
        return tuple(operands)

    def _operand(self) -> Operand:
        tokens = self.tokens
        name = tokens.take() if tokens.next[:1] == "$" else tokens.name()
        return Operand(name, self._index() if tokens.next == "[" else None)

    def _index(self) -> Expression | Span | Listing:
        tokens = self.tokens
        tokens.expect("[")
        index: Expression | Span | Listing
        if tokens.after_next() == "]" and tokens.next.isdecimal() and len(tokens.next) < 20:  # nearly always
            index = int(tokens.take())
        else:
            index = self._listing() if tokens.next == "{" else self._span_or_single()
        tokens.expect("]")
        return index

    def _listing(self) -> Listing:
        return Listing(self.arguments("{", "}"))

    def _span_or_single(self) -> Expression | Span:
        tokens = self.tokens
        start = None if tokens.next == ":" else self.expression()
        if start is not None and tokens.next != ":":
            return start
        tokens.expect(":")
        second = None if tokens.next == "]" else self.expression()
        if second is not None and tokens.accept(":"):
            return Span(start, second, None if tokens.next == "]" else self.expression())
        return Span(start, 1, second)
