"""Parses and evaluates constant expressions."""

from __future__ import annotations

import math
import operator
import struct
from collections.abc import Callable, Mapping

from runbench.problems.circuits.circuit import CircuitError
from runbench.problems.circuits.qasm.syntax import Apply, Expression, Tokens

Number = int | float
Names = Mapping[str, Number | None]  # None for a name that is declared without a value

CONSTANTS = {"pi": math.pi, "π": math.pi, "tau": math.tau, "τ": math.tau, "euler": math.e, "ℇ": math.e}
_LARGEST_INTEGER = 2**63
_FUNCTIONS: dict[str, Callable[..., Number]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "negative": operator.neg,
    "sin": math.sin, "cos": math.cos, "tan": math.tan, "exp": math.exp, "sqrt": math.sqrt,
    "ln": math.log, "log": lambda x: math.log(x),
    "asin": math.asin, "acos": math.acos, "atan": math.atan,
    "arcsin": math.asin, "arccos": math.acos, "arctan": math.atan,
    "floor": lambda x: float(math.floor(x)), "ceiling": lambda x: float(math.ceil(x)),
    "float": float, "int": int, "uint": int,
}  # fmt: skip


class ExpressionParser:
    """Sums of products of signed powers. OpenQASM 2 has no integers, and writes a power with ^."""

    def __init__(self, tokens: Tokens, version: int) -> None:
        self.tokens = tokens
        self.version = version

    def expression(self) -> Expression:
        left = self._product()
        while self.tokens.next in ("+", "-"):
            left = Apply(self.tokens.take(), (left, self._product()))
        return left

    def _product(self) -> Expression:
        left = self._signed()
        while self.tokens.next in ("*", "/", "%"):
            left = Apply(self.tokens.take(), (left, self._signed()))
        return left

    def _signed(self) -> Expression:
        """A power binds more tightly than a sign, and from the right: -2**2 is -4."""
        tokens = self.tokens
        token = tokens.next
        if token in ("-", "+"):
            tokens.take()
            return Apply("negative", (self._signed(),)) if token == "-" else self._signed()
        base = self._atom()
        if tokens.next not in ("^", "**"):
            return base
        if tokens.next == "^" and self.version == 3:
            raise tokens.error(tokens.position, "^ is no power in OpenQASM 3; write **")
        tokens.take()
        return Apply("**", (base, self._signed()))

    def _atom(self) -> Expression:
        tokens = self.tokens
        if tokens.next[:1].isdigit() or tokens.next[:1] == ".":
            return self._number()
        if tokens.accept("("):
            inner = self.expression()
            tokens.expect(")")
            return inner
        if not tokens.next.isidentifier():
            raise tokens.unexpected("a number")
        name = tokens.take()
        if name == "float" and tokens.accept("["):
            tokens.expect("64")
            tokens.expect("]")
        return Apply(name, self.arguments()) if tokens.next == "(" else name

    def _number(self) -> Number:
        text = self.tokens.next
        try:
            if text[:2].lower() in ("0x", "0b", "0o"):
                number: Number = int(text, 0)
            elif self.version == 3 and text.replace("_", "").isdecimal():
                number = int(text)
            else:
                number = float(text)
        except ValueError:
            raise self.tokens.unexpected("a number") from None
        self.tokens.take()
        return number

    def arguments(self, opening: str = "(", closing: str = ")") -> tuple[Expression, ...]:
        self.tokens.expect(opening)
        arguments = []
        while self.tokens.next != closing:
            arguments.append(self.expression())
            if not self.tokens.accept(","):
                break
        self.tokens.expect(closing)
        return tuple(arguments)


def angle(expression: Expression, names: Names) -> float:
    """A real number. An integer division that would change it is refused, since writers rarely mean one."""
    if type(expression) is float:
        return expression
    return _as_float(_value(expression, names, may_round=False))


def integer(expression: Expression, names: Names) -> int:
    """An index, size or count, in which integer division means what it says."""
    value = _value(expression, names, may_round=True)
    if not math.isfinite(_as_float(value)) or value != int(value):
        raise CircuitError(f"{value} stands where a whole number must")
    return int(value)


def typed_value(expression: Expression, names: Names, kind: str, bits: int | None) -> Number:
    """As a variable of that type holds it. An angle is a fraction of a turn, in so many bits."""
    if bits is not None and bits < 1:
        raise CircuitError(f"there is no {kind} of {bits} bits")
    if kind in ("int", "uint"):
        whole = integer(expression, names)
        span = 2 ** min(bits or 64, 64)
        lowest = 0 if kind == "uint" else -span // 2
        if not lowest <= whole < lowest + span:
            raise CircuitError(f"{whole} does not fit its type, {kind}")
        return whole
    value = angle(expression, names)
    if kind == "angle" and bits and bits < 53 and math.isfinite(value):
        turn = 1 << bits
        return round(value / math.tau * turn) % turn * math.tau / turn
    if kind == "angle":
        return value % math.tau
    if bits == 32 and abs(value) < 1e38:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    return value


def _as_float(value: Number) -> float:
    if isinstance(value, int) and abs(value) > _LARGEST_INTEGER:
        raise CircuitError("one of its whole numbers does not fit in 64 bits")
    return float(value)


def _value(expression: Expression, names: Names, may_round: bool) -> Number:
    if isinstance(expression, str):
        return _look_up(expression, names)
    if not isinstance(expression, Apply):
        return expression
    name = expression.operator
    inner_may_round = may_round or name in ("int", "uint")
    operands = [_value(operand, names, inner_may_round) for operand in expression.operands]
    try:
        result = _apply(name, operands, may_round)
    except CircuitError:
        raise
    except (ArithmeticError, ValueError, TypeError) as error:
        raise CircuitError(f"cannot work out {name} of {', '.join(map(str, operands))[:60]}: {error}") from None
    _as_float(result)
    return result


def _look_up(name: str, names: Names) -> Number:
    if name not in names:
        raise CircuitError(f"{name!r} is not defined as a number")
    value = names[name]
    if value is None:
        raise CircuitError(f"it has unbound parameters ({name}); give them values before saving")
    return value


def _apply(name: str, operands: list[Number], may_round: bool) -> Number:
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](*operands)
    if name not in ("/", "**", "pow", "%", "mod"):
        raise CircuitError(f"there is no function {name!r}")
    left, right = operands
    if name == "/":
        return _quotient(left, right, may_round)
    if name in ("**", "pow"):
        return _power(left, right)
    if left < 0 or right < 0:
        raise CircuitError(f"readers differ on the remainder of a negative number, as in {left} % {right}")
    return left % right


def _quotient(left: Number, right: Number, may_round: bool) -> Number:
    if isinstance(left, float) or isinstance(right, float):
        return left / right
    if left % right == 0 or (may_round and left >= 0 and right > 0):
        return left // right
    raise CircuitError(f"OpenQASM 3 rounds {left}/{right} to a whole number; write {left}.0/{right}")


def _power(base: Number, exponent: Number) -> Number:
    real = math.pow(base, exponent)  # first, so that a vast power overflows instead of being worked out
    if isinstance(base, float) or isinstance(exponent, float):
        return real
    if real != int(real) or (exponent < 0 and abs(base) != 1):
        raise CircuitError(f"OpenQASM 3 rounds {base}**{exponent} to a whole number; write {base}.0**{exponent}")
    return int(base ** abs(exponent))
