"""Reads how a problem wants its answer rounded."""

import math
import re
import tomllib
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from workings.program import number
from workings.text.conversions import ratios, readings
from workings.text.lexicon import any_of
from workings.text.measures import Unit, unit_at
from workings.text.normalise import lower_case
from workings.text.problem import Problem

_WORDS = tomllib.loads(Path(__file__).with_name("rounding.toml").read_text("utf-8"))
_PLACES: dict[str, int] = _WORDS["places"]


class Rounding(NamedTuple):
    step: Fraction  # the answer is to be a multiple of it
    way: str = "nearest"  # or up, or down

    def apply(self, value: Fraction) -> Fraction:
        """Halves go up, as at school."""
        if self.way == "nearest":
            return math.floor(abs(value) / self.step + Fraction(1, 2)) * self.step * (1 if value > 0 else -1)
        return (math.ceil if self.way == "up" else math.floor)(value / self.step) * self.step

    def written(self, value: Fraction) -> str:
        """With the zeros that show how far it was rounded: 6.70."""
        (whole, _, decimals), places = number(self.apply(value)).partition("."), number(self.step).partition(".")[2]
        return f"{whole}.{decimals:0<{len(places)}}" if places else number(self.apply(value))


def _instructions(
    problem: Problem, lower: str, value: Fraction, units: tuple[Unit, ...]
) -> Iterator[tuple[int, Fraction]]:
    """Each one's place and step."""
    for given in problem.quantities:
        if given.value not in range(16):
            continue
        if re.match(_WORDS["figures"], lower[given.end :]):
            first = math.floor(math.log10(abs(value))) + 1 if value else 0
            yield given.start, Fraction(10) ** (first - int(given.value))
        elif re.match(_WORDS["decimals"], lower[given.end :]):
            yield given.start, Fraction(10) ** -int(given.value)
    for nearest in re.finditer(_WORDS["nearest"], lower):
        position = nearest.end()
        if place := re.match(any_of(_PLACES), lower[position:]):
            yield position, Fraction(10) ** _PLACES[place[0]]
        elif given := next((given for given in problem.quantities if given.start == position), None):
            size = abs(given.value) * (100 if given.kind == "percent" else 1)
            if not lower.startswith("位", given.end):
                yield position, size * next(iter(ratios(readings(given.unit), units)), 1)
        elif found := unit_at(problem.text, position):
            yield position, next(iter(ratios(readings(problem.text[position : found[1]]), units)), Fraction(0))


def without_rounding(lower: str) -> str:
    """The text less an instruction to round that closes it."""
    return re.sub(_WORDS["closing"], "", lower) if re.search(_WORDS["any"], lower) else lower


def rounding_asked(problem: Problem, value: Fraction, units: tuple[Unit, ...]) -> Rounding | None:
    """`value` is the answer, and `units` the readings of its unit."""
    lower = lower_case(problem.text)
    if not re.search(_WORDS["any"], lower):
        return None
    asked_at = lower.rfind(problem.questions[0]) if problem.questions else 0
    for place, step in sorted(_instructions(problem, lower, value, units), reverse=True):
        # Earlier in the story, it is mostly about one of the story's own numbers.
        is_for_answer = place >= asked_at or re.search(_WORDS["of_the_answer"], lower[:place])
        is_for_answer = is_for_answer or not re.search(_WORDS["between"], lower[place:asked_at])
        if step and is_for_answer and not re.search(_WORDS["of_others"], lower[:place]):
            return Rounding(step, next((way for way in ("up", "down") if re.search(_WORDS[way], lower)), "nearest"))
    return None
