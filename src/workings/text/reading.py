"""Text in, `Problem` out. Training and solving both read through `read`."""

import re
from collections.abc import Callable, Iterable

from workings.text.asks import find_asks
from workings.text.electrical import is_electrical, may_be_electrical, measured_quantities
from workings.text.language import detect_language
from workings.text.measures import kind_of, kinds
from workings.text.normalise import MARK, lower_case, normalise
from workings.text.numbers import find_numbers
from workings.text.problem import Problem, Quantity
from workings.text.question import find_questions
from workings.text.rounding import instruction_spans
from workings.text.units import CURRENCY_SIGNS, asked_unit, unit_after

_CURRENCY = re.compile(rf"[{CURRENCY_SIGNS}]{MARK}(?: dollars?\b|元)?")
_SPACE_BY_PUNCTUATION = re.compile(r"(?<![a-z]) | (?![a-z])")
_WANTS_A_SPACE = re.compile(rf"([,.?!;:](?=[a-z]{{2}}|{MARK})|{MARK}(?=[a-z])(?!th\b))")


def _mask(lower: str, spans: Iterable[tuple[int, int, str]], language: str) -> str:
    """Also removes the differences in spacing, currency signs and final punctuation that carry no meaning."""
    pieces, position = [], 0
    for start, end, shown in sorted([*spans, *((start, end, "") for start, end in instruction_spans(lower))]):
        pieces += [lower[position:start], shown]
        position = end
    masked = "".join(pieces) + lower[position:]
    masked = _CURRENCY.sub(MARK + ("元" if language == "zh" else " dollars"), masked).rstrip(" .?!")
    if language == "zh":
        return _SPACE_BY_PUNCTUATION.sub("", masked) + "?"
    return " " + _WANTS_A_SPACE.sub(r"\1 ", masked) + "?"


def _outside_instructions(lower: str) -> Callable[[int], bool]:
    spans = instruction_spans(lower)
    return lambda place: not any(start <= place < end for start, end in spans)


def _standard(quantity: Quantity) -> tuple[int, int, str]:
    """A network is shown the SI unit, so that 250 mA and 0.25 amps are the same input."""
    kind = kind_of(quantity.measure.dimension)
    symbol = kinds()[kind].symbol.lower().replace("¤", "$") if kind and kind != "ratio" else ""
    return quantity.start, quantity.end, MARK + (symbol or ("" if quantity.kind == "percent" else quantity.unit or ""))


def _read_electrical(text: str, detected: str | None, is_known: bool) -> Problem | None:
    language, lower = detected or "en", lower_case(text)
    is_told = _outside_instructions(lower)
    quantities = [one for one in measured_quantities(text, language) if is_told(one.start)]
    asks = find_asks(text, quantities, language)
    if not is_known and not is_electrical(lower, quantities, asks):
        return None
    questions = tuple(lower[ask.start : ask.end].strip() for ask in asks)
    masked = _mask(lower, map(_standard, quantities), language)
    units = tuple(ask.unit.symbol or None for ask in asks)
    return Problem(text, detected, tuple(quantities), masked, questions, units, "electricity", tuple(asks))


def read_normalised(text: str, topic: str | None = None) -> Problem:
    """`topic` is given for one part of a longer problem, which may not show it by itself."""
    detected = detect_language(text)
    is_electric = topic == "electricity" if topic else may_be_electrical(text)
    if is_electric and (problem := _read_electrical(text, detected, bool(topic))):
        return problem
    language, lower = detected or "en", lower_case(text)
    quantities, spans, is_told = [], [], _outside_instructions(lower)
    for start, end, (value, kind, shown) in find_numbers(lower, language):
        if not is_told(start):
            continue
        spans.append((start, end, shown))
        if value is not None:
            sign = next((sign for sign in CURRENCY_SIGNS if sign in lower[max(start - 1, 0) : end]), None)
            unit = "%" if kind == "percent" else sign or unit_after(lower, end, language)
            quantities.append(Quantity(value, kind, unit, start, end))
    questions = find_questions(lower, language)
    given = [quantity.unit for quantity in quantities if quantity.unit]
    units = [asked_unit(question, given, language) for question in questions]
    return Problem(text, detected, tuple(quantities), _mask(lower, spans, language), tuple(questions), tuple(units))


def read(text: str) -> Problem:
    return read_normalised(normalise(text))
