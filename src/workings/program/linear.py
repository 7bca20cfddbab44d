"""Solves linear systems by elimination, as a pupil would, and keeps each line of that working."""

from dataclasses import dataclass
from fractions import Fraction

from workings.program.polynomials import Polynomial, add
from workings.program.tree import Rejected, Value


@dataclass(frozen=True)
class Line:
    """One line of working: `polynomial` = 0, reached by `action` on the unknowns in `names`."""

    action: str  # collect, eliminate, substitute or divide
    names: tuple[str, ...]
    polynomial: Polynomial


def _without(row: Polynomial, pivot: Polynomial, name: str) -> Polynomial:
    reduced = add(row, pivot, -row[name,] / pivot[name,])
    reduced.pop((name,), None)  # rounding can leave a trace of an irrational coefficient
    return reduced


def solve_linear(rows: list[Polynomial], names: list[str]) -> tuple[dict[str, Value], list[Line]]:
    """Each row is a polynomial of degree at most 1 that equals 0."""
    lines = [Line("collect", (), row) for row in rows]
    pivots = []
    for _ in names:
        options = [(row, name) for name in reversed(names) for row in rows if (name,) in row]
        if not options:
            raise Rejected("the equations do not fix every unknown")
        # The shortest equation, and a coefficient of 1, keep fractions out of the working.
        pivot, name = min(options, key=lambda option: (len(option[0]), abs(option[0][option[1],]) != 1))
        reduced = [_without(row, pivot, name) for row in rows if (name,) in row and row is not pivot]
        lines += [Line("eliminate", (name,), row) for row in reduced if row]
        rows = [row for row in rows if (name,) not in row] + reduced
        pivots.append((name, pivot))
    if any(rows):
        raise Rejected("the equations contradict each other")

    values: dict[str, Value] = {}
    for name, row in reversed(pivots):
        if known := tuple(other for other in values if (other,) in row):
            for other in known:
                row = _without(row, {(other,): Fraction(1), (): -values[other]}, other)
            lines.append(Line("substitute", known, row))
        values[name] = -row.get((), Fraction(0)) / row[name,]
        if row[name,] != 1:
            lines.append(Line("divide", (name,), add({}, row, 1 / row[name,])))
    return values, lines
