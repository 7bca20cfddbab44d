"""What reading a text gives."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from workings.text.measures import ONE, Dimension, Unit


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Fraction  # as it is written
    kind: str  # plain, fraction, percent or ordinal
    unit: str | None
    start: int  # where it stands in `Problem.text`
    end: int
    measure: Unit = ONE  # only electricity computes with units


class Ask(NamedTuple):
    """One thing that an electrical problem asks for."""

    kind: str | None  # a kind of quantity, `efficiency` or `count`; None if it is not clear
    unit: Unit
    place: int  # of the word that names it
    start: int  # of its clause
    end: int


@dataclass(frozen=True, slots=True)
class Problem:
    text: str  # normalised
    language: str | None  # None when it is neither English nor Chinese
    quantities: tuple[Quantity, ...]
    masked: str  # what a network reads: lower case, with MARK for each quantity, however it was written
    questions: tuple[str, ...]  # a clause for each thing asked
    asked_units: tuple[str | None, ...]
    topic: Literal["arithmetic", "electricity"] = "arithmetic"
    asks: tuple[Ask, ...] = ()

    @property
    def values(self) -> list[Fraction]:
        """In electricity, in SI units."""
        if self.topic == "arithmetic":
            return [quantity.value for quantity in self.quantities]
        return [quantity.value * quantity.measure.factor for quantity in self.quantities]

    @property
    def measures(self) -> list[tuple[Fraction, Dimension]]:
        """Two quantities with the same entry can stand in for each other; 6 V and 6 Ω cannot."""
        return [(value, one.measure.dimension) for value, one in zip(self.values, self.quantities, strict=True)]

    def written(self, quantity: Quantity) -> str:
        return self.text[quantity.start : quantity.end]
