"""Ratios of polynomials: what an expression evaluates to while its unknowns have no values yet.

They are plain dictionaries so that the linear case, nearly every school problem, never imports sympy.
"""

from dataclasses import dataclass
from fractions import Fraction

from workings.program.functions import bounded
from workings.program.tree import Rejected, Value

MAX_DEGREE = 6
MAX_TERMS = 40

Monomial = tuple[str, ...]  # sorted names: ("x", "x", "y") is x²y, and () is the constant term
Polynomial = dict[Monomial, Value]

ONE: Polynomial = {(): Fraction(1)}


def degree(polynomial: Polynomial) -> int:
    return max(map(len, polynomial), default=0)


def add(left: Polynomial, right: Polynomial, times: Value = Fraction(1)) -> Polynomial:
    """left + times × right"""
    total = dict(left)
    for monomial, coefficient in right.items():
        total[monomial] = bounded(total.get(monomial, 0) + times * coefficient)
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def multiply(left: Polynomial, right: Polynomial) -> Polynomial:
    if right == ONE:
        return left
    if degree(left) + degree(right) > MAX_DEGREE or max(len(left), len(right)) > MAX_TERMS:
        raise Rejected("an equation is of too high a degree")
    total: Polynomial = {}
    for monomial, coefficient in right.items():
        total = add(total, {tuple(sorted(monomial + other)): value for other, value in left.items()}, coefficient)
    return total


@dataclass(frozen=True, slots=True)
class Ratio:
    above: Polynomial
    below: Polynomial

    @staticmethod
    def of(value: "Ratio | Value") -> "Ratio":
        return value if isinstance(value, Ratio) else Ratio({(): value} if value else {}, ONE)

    @staticmethod
    def unknown(name: str) -> "Ratio":
        return Ratio({(name,): Fraction(1)}, ONE)

    def __add__(self, other: "Ratio") -> "Ratio":
        if self.below == other.below:
            return Ratio(add(self.above, other.above), self.below)
        above = add(multiply(self.above, other.below), multiply(other.above, self.below))
        return Ratio(above, multiply(self.below, other.below))

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + Ratio(add({}, other.above, Fraction(-1)), other.below)

    def __mul__(self, other: "Ratio") -> "Ratio":
        return Ratio(multiply(self.above, other.above), multiply(self.below, other.below))

    def __truediv__(self, other: "Ratio") -> "Ratio":
        if not other.above:
            raise ZeroDivisionError
        # A leading coefficient of 1 lets 1/x + 1/(2x) share a denominator and stay linear.
        scale = 1 / other.above[max(other.above)]
        return self * Ratio(add({}, other.below, scale), add({}, other.above, scale))

    def __pow__(self, exponent: "Ratio") -> "Ratio":
        times = exponent.above.get((), Fraction(0))
        if degree(exponent.above) or exponent.below != ONE or times % 1 or abs(int(times)) > MAX_DEGREE:
            raise Rejected(f"an unknown can only be raised to a whole power of at most {MAX_DEGREE}")
        result = Ratio(ONE, ONE)
        for _ in range(abs(int(times))):
            result = result * self if times > 0 else result / self
        return result
