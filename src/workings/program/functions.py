"""The table of functions that a program may call. The parser, printers, evaluator and decoders all read it."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from workings.program.tree import Rejected, Value

# Far above any school answer, and small enough that every value fits a float.
MAX_BITS = 1000


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def bounded(value: Value) -> Value:
    if bits(value) > MAX_BITS if isinstance(value, Fraction) else not math.isfinite(value):
        raise Rejected("a value is too large")
    return value


def power(base: Value, exponent: Value) -> Value:
    """Exact whenever the result is rational, as in (4/9) ^ 0.5."""
    if isinstance(base, Fraction) and (bits(base) - 1) * max(exponent, -exponent) > MAX_BITS:
        raise Rejected("a power is too large")
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return base**exponent.numerator
    if base < 0:
        if isinstance(exponent, Fraction) and exponent.denominator % 2:
            return power(-base, exponent) * (-1) ** (exponent.numerator % 2)
        raise Rejected("a negative number has no real root")
    if isinstance(base, Fraction) and isinstance(exponent, Fraction) and exponent.denominator <= MAX_BITS:
        degree = exponent.denominator
        root = Fraction(round(base.numerator ** (1 / degree)), round(base.denominator ** (1 / degree)))
        if root**degree == base:
            return root**exponent.numerator
    return float(base) ** float(exponent)


def _whole(function: Callable[[int, int], int]) -> Callable[[Value, Value], Value]:
    def apply(left: Value, right: Value) -> Value:
        if left % 1 or right % 1:
            raise Rejected(f"{function.__name__} needs whole numbers")
        return Fraction(function(int(left), int(right)))

    return apply


@dataclass(frozen=True)
class Function:
    name: str
    arity: int
    apply: Callable[..., Any] | None = None  # None for `;`, `=` and `find`, which only arrange statements
    precedence: int | None = None  # set for those written between their operands
    commutative: bool = False
    algebraic: bool = False  # whether an unknown may stand under it
    sign: str | None = None  # as a textbook prints it, where that differs from the name


FUNCTIONS = {
    function.name: function
    for function in (
        Function(";", 2, precedence=0),
        Function("=", 2, precedence=1),
        Function("find", 1),
        Function("+", 2, operator.add, 2, commutative=True, algebraic=True),
        Function("-", 2, operator.sub, 2, algebraic=True, sign="−"),
        Function("*", 2, operator.mul, 3, commutative=True, algebraic=True, sign="×"),
        Function("/", 2, operator.truediv, 3, algebraic=True, sign="÷"),
        Function("^", 2, power, 4, algebraic=True),
        Function("ceil", 1, lambda value: Fraction(math.ceil(value))),
        Function("floor", 1, lambda value: Fraction(math.floor(value))),
        Function("mod", 2, operator.mod),
        Function("gcd", 2, _whole(math.gcd), commutative=True),
        Function("lcm", 2, _whole(math.lcm), commutative=True),
        Function("min", 2, min, commutative=True),
        Function("max", 2, max, commutative=True),
        Function("pi", 0, lambda: math.pi, sign="π"),
    )
}
