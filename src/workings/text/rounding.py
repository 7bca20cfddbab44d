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
from workings.text.numbers import find_numbers
from workings.text.problem import Problem, Quantity
from workings.text.units import unit_after

_WORDS = tomllib.loads(Path(__file__).with_name("rounding.toml").read_text("utf-8"))
_ANY = re.compile(_WORDS["any"])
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
    language = problem.language or "en"
    numbers = [
        Quantity(size, kind, unit_after(lower, end, language), start, end)
        for start, end, (size, kind, _) in find_numbers(lower, language)
        if size is not None
    ]
    for given in numbers:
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
        elif named := next((given for given in numbers if given.start == position), None):
            size = abs(named.value) * (100 if named.kind == "percent" else 1)
            if not lower.startswith("位", named.end):
                yield position, size * next(iter(ratios(readings(named.unit), units)), 1)
        elif found := unit_at(problem.text, position):
            yield position, next(iter(ratios(readings(problem.text[position : found[1]]), units)), Fraction(0))


def instruction_spans(lower: str) -> list[tuple[int, int]]:
    """Where the text says how to round. Those words are no part of the calculation, nor their numbers quantities."""
    return [found.span() for found in re.finditer(_WORDS["instruction"], lower)] if _ANY.search(lower) else []


def without_rounding(lower: str) -> str:
    return re.sub(_WORDS["instruction"], "", lower) if _ANY.search(lower) else lower


def rounding_asked(problem: Problem, value: Fraction, units: tuple[Unit, ...]) -> Rounding | None:
    """`value` is the answer, and `units` the readings of its unit."""
    lower = lower_case(problem.text)
    if not _ANY.search(lower):
        return None
    asked_at = lower.rfind(problem.questions[0]) if problem.questions else 0
    for place, step in sorted(_instructions(problem, lower, value, units), reverse=True):
        # Earlier in the story, it is mostly about one of the story's own numbers.
        is_with_question = not re.search(_WORDS["between"], lower[place:asked_at])
        is_for_answer = is_with_question or re.search(_WORDS["of_the_answer"], lower[:place])
        if step and is_for_answer and not re.search(_WORDS["of_others"], lower[:place]):
            return Rounding(step, next((way for way in ("up", "down") if re.search(_WORDS[way], lower)), "nearest"))
    return None
