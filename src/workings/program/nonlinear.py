"""Finds the real roots of small polynomial systems with sympy, which is slow to import and so kept apart."""

import math
from collections.abc import Iterator
from fractions import Fraction

import sympy

from workings.program.functions import bits
from workings.program.polynomials import MAX_DEGREE, Polynomial, degree
from workings.program.tree import Rejected, Value

# A Gröbner basis can take hours; inside these bounds it takes milliseconds.
MAX_UNKNOWNS = 3
MAX_COEFFICIENT_BITS = 128
_DIGITS = 40
_NEGLIGIBLE = sympy.Rational(1, 10**20)


def _roots(polynomial: sympy.Poly) -> Iterator[tuple[sympy.Rational, bool]]:
    """Each real root, and whether it is exact."""
    for factor, _ in polynomial.factor_list()[1]:
        if factor.degree() == 1:
            yield -factor.nth(0) / factor.nth(1), True
        else:
            for (low, _), _ in factor.intervals(eps=sympy.Rational(1, 10**_DIGITS), fast=True):
                yield low, False


def _extend(basis: list[sympy.Poly], symbols: list[sympy.Symbol], exact: bool) -> Iterator[dict[str, Value]]:
    """Back-substitutes through a lexicographic basis, from its last symbol to its first."""
    *others, last = symbols
    alone = [
        [term if exact or abs(term) > _NEGLIGIBLE else 0 for term in row.exclude().all_coeffs()]
        for row in basis
        if row.free_symbols == {last}
    ]
    rows = [row for terms in alone if (row := sympy.Poly(terms, last, domain="QQ")).degree() > 0]
    if not rows:
        return
    for root, root_exact in _roots(min(rows, key=sympy.Poly.degree)):
        still_exact = exact and root_exact
        value = Fraction(root.p, root.q) if still_exact else float(root)
        for rest in _extend([row.eval(last, root) for row in basis], others, still_exact) if others else [{}]:
            yield rest | {last.name: value}


def solve_nonlinear(rows: list[Polynomial], names: list[str]) -> list[dict[str, Value]]:
    if len(names) > MAX_UNKNOWNS or math.prod(max(degree(row), 1) for row in rows) > MAX_DEGREE:
        raise Rejected("the equations are of too high a degree")
    if len(rows) < len(names):
        raise Rejected("the equations do not fix every unknown")
    coefficients = [coefficient for row in rows for coefficient in row.values()]
    if any(bits(Fraction(coefficient)) > MAX_COEFFICIENT_BITS for coefficient in coefficients):
        raise Rejected("a value is too large")
    symbols = [sympy.Symbol(name) for name in names]
    polynomials = [
        sympy.Poly.from_dict(
            {tuple(map(monomial.count, names)): sympy.Rational(Fraction(value)) for monomial, value in row.items()},
            symbols,
            domain="QQ",
        )
        for row in rows
    ]
    basis = sympy.groebner(polynomials, *symbols, order="lex", domain="QQ")
    if not basis.is_zero_dimensional:
        raise Rejected("the equations have no single solution")
    roots = list(_extend(basis.polys, symbols, exact=True))
    if any(isinstance(coefficient, float) for coefficient in coefficients):
        return [{name: float(value) for name, value in root.items()} for root in roots]
    return roots
