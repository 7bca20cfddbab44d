"""Solves a network of resistors by nodal analysis. It knows nothing of series, parallel or formula trees."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from workings.program.linear import solve_linear
from workings.program.polynomials import Polynomial, add

SOURCE, GROUND = "source", "ground"


class Resistor(NamedTuple):
    start: str
    end: str
    ohms: Fraction


def drops(resistors: Mapping[int, Resistor], volts: Fraction) -> dict[int, Fraction]:
    """The voltage across each resistor, with `volts` between SOURCE and GROUND."""
    rows: dict[str, Polynomial] = {}  # the currents that leave each node add up to 0
    for start, end, ohms in resistors.values():
        for here, there in ((start, end), (end, start)):
            rows[here] = add(rows.get(here, {}), {(here,): 1 / ohms, (there,): -1 / ohms})
    rows[SOURCE], rows[GROUND] = {(SOURCE,): Fraction(1), (): -volts}, {(GROUND,): Fraction(1)}
    potentials, _ = solve_linear(list(rows.values()), list(rows))
    return {part: Fraction(potentials[start] - potentials[end]) for part, (start, end, _) in resistors.items()}
