"""Text in, `Problem` out. Training and solving both read through `read`."""

import re
from dataclasses import dataclass
from fractions import Fraction

from workings.text.language import detect_language
from workings.text.normalise import MARK, normalise
from workings.text.numbers import find_numbers
from workings.text.question import find_questions
from workings.text.units import CURRENCY_SIGNS, asked_unit, unit_after

_CURRENCY = re.compile(rf"[{CURRENCY_SIGNS}]{MARK}(?: dollars?\b|元)?")
_SPACE_BY_PUNCTUATION = re.compile(r"(?<![a-z]) | (?![a-z])")
_WANTS_A_SPACE = re.compile(rf"([,.?!;:](?=[a-z]{{2}}|{MARK})|{MARK}(?=[a-z])(?!th\b))")


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Fraction
    kind: str  # plain, fraction, percent or ordinal
    unit: str | None
    start: int  # where it stands in `Problem.text`
    end: int


@dataclass(frozen=True, slots=True)
class Problem:
    text: str  # normalised
    language: str | None  # None when it is neither English nor Chinese
    quantities: tuple[Quantity, ...]
    masked: str  # what a network reads: lower case, with MARK for each quantity, however it was written
    questions: tuple[str, ...]  # a clause for each thing asked
    asked_units: tuple[str | None, ...]

    @property
    def values(self) -> list[Fraction]:
        return [quantity.value for quantity in self.quantities]

    def written(self, quantity: Quantity) -> str:
        return self.text[quantity.start : quantity.end]


def _lower(text: str) -> str:
    return text.replace("İ", "I").lower()  # İ is the one letter that grows when lowered, which would shift offsets


def _even_out(masked: str, language: str) -> str:
    """Removes the differences in spacing, currency signs and final punctuation that carry no meaning."""
    masked = _CURRENCY.sub(MARK + ("元" if language == "zh" else " dollars"), masked).rstrip(" .?!")
    if language == "zh":
        return _SPACE_BY_PUNCTUATION.sub("", masked) + "?"
    return " " + _WANTS_A_SPACE.sub(r"\1 ", masked) + "?"


def read(text: str) -> Problem:
    text = normalise(text)
    detected = detect_language(text)
    language, lower = detected or "en", _lower(text)
    quantities, pieces, position = [], [], 0
    for start, end, (value, kind, shown) in find_numbers(lower, language):
        pieces += [lower[position:start], shown]
        position = end
        if value is not None:
            sign = next((sign for sign in CURRENCY_SIGNS if sign in lower[max(start - 1, 0) : end]), None)
            unit = "%" if kind == "percent" else sign or unit_after(lower, end, language)
            quantities.append(Quantity(value, kind, unit, start, end))
    questions = find_questions(lower, language)
    given = [quantity.unit for quantity in quantities if quantity.unit]
    units = [asked_unit(question, given, language) for question in questions]
    masked = _even_out("".join(pieces) + lower[position:], language)
    return Problem(text, detected, tuple(quantities), masked, tuple(questions), tuple(units))
