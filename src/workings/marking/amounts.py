"""Finds the amounts in a pupil's answer: each number, with how finely it is written and what it measures."""

import math
import re
from dataclasses import dataclass, replace
from fractions import Fraction

from workings.marking.words import rates, table
from workings.text import MARK
from workings.text.conversions import readings
from workings.text.lexicon import HANZI
from workings.text.measures import Unit, unit_at
from workings.text.normalise import lower_case
from workings.text.numbers import Span, find_numbers
from workings.text.units import CURRENCY_SIGNS, unit_after

_FIGURES = re.compile(r"\d[\d, ]*(?:\.\d+)?|\.\d+")
_IRRATIONAL = re.compile(
    r"(\d{1,15}(?:\.\d{1,15})?)? ?(?:π|(?<![a-z])pi\b|(?:√|sqrt) ?(\()?(\d{1,15}(?:\.\d{1,15})?)(?(2)\)))",
    re.IGNORECASE,
)
_BEFORE_UNIT = re.compile(r"(?:\.{3,})?(?:[- ]?\(| (?:of )?an? (?=[a-z]{3})| more | ?)")
_NOT_A_UNIT = re.compile(r"a [a-z]|[rR]\b")  # "12 a day", "7 r 2"
_CLAUSE_END = re.compile(r"[,;=]|\d")


@dataclass(frozen=True)
class Amount:
    value: Fraction  # a percentage is a ratio
    kind: str  # plain, fraction, percent or ordinal
    written: str  # the number alone
    start: int
    end: int  # after its unit
    units: tuple[Unit, ...] = ()  # every reading of its unit
    noun: str | None = None  # its unit as written, or the thing counted
    recurs: bool = False  # 0.333...
    clause: str = ""
    name: str | None = None  # the x of x = 4

    @property
    def figures(self) -> str:
        """The significant digits; none for a fraction or a number in words, which are never rounded."""
        match = _FIGURES.search(self.written) if self.kind != "fraction" else None
        return re.sub(r"\D", "", match[0]).lstrip("0") if match else ""


def _as_decimal(match: re.Match[str]) -> str:
    value = float(match[1] or 1) * (math.sqrt(float(match[3])) if match[3] else math.pi)
    return (match[0][0] if match[0][0] == " " else "") + f"{value:#.15g}"


def tidy(text: str) -> str:
    """Rewrites the shorthand of answers as problems would write it. `text` is normalised."""
    for pattern, replacement in table()["rewrites"]:
        text = re.sub(pattern, replacement, text)
    return _IRRATIONAL.sub(_as_decimal, text)


def _amount(text: str, span: Span, language: str) -> Amount:
    start, end, (value, kind, shown) = span
    assert value is not None
    bare = Amount(value, kind, text[start:end], start, end, recurs=text.startswith("...", end))
    if kind == "percent":
        return bare
    gap = _BEFORE_UNIT.match(text, end)
    assert gap
    position = gap.end() if kind == "fraction" or " a" not in gap[0] else end
    found = None if _NOT_A_UNIT.match(text, position) else unit_at(text, position)
    name = next((sign for sign in CURRENCY_SIGNS if sign in text[max(start - 1, 0) : end]), None)
    if name:
        start -= name not in bare.written
    elif readings(inside := shown.removeprefix(MARK).strip()):  # 三块五, "an hour and a half"
        name = inside
    elif found:
        name, end = text[position : found[1]], found[1]
    else:
        return replace(bare, noun=unit_after(lower_case(text), position, language))
    around = _CLAUSE_END.split(text[:start])[-1] + " " + re.split("[,;=]", text[end:])[0]
    units = readings(name)
    return replace(bare, start=start, end=end, units=rates(units, around) + units, noun=name)


def find_amounts(text: str) -> list[Amount]:
    language = "zh" if re.search(f"[{HANZI}]", text) else "en"
    # The reader takes a lone 五 for a number only after a word such as 是.
    spans = find_numbers(re.sub(f"[ :=;](?=[{HANZI}])", "是", " " + lower_case(text)), language)
    return [
        _amount(text, Span(start - 1, end - 1, reading), language)
        for start, end, reading in spans
        if reading.value is not None
    ]


def _joined(large: Amount, small: Amount, between: str) -> Amount | None:
    if between.strip() not in ("", "and", "零", "又") or large.value < 0 or small.value < 0:
        return None
    for unit in large.units:
        for part in small.units:
            if unit.dimension == part.dimension and part.factor < unit.factor:
                value = large.value * unit.factor / part.factor + small.value
                return replace(small, value=value, written="", start=large.start, units=(part,))
    return None


def join_compounds(amounts: list[Amount], text: str) -> list[Amount]:
    """1 h 30 min and 3元5角 are one amount each, counted in their smallest unit."""
    joined: list[Amount] = []
    for amount in amounts:
        whole = _joined(joined[-1], amount, text[joined[-1].end : amount.start]) if joined else None
        joined[len(joined) - bool(whole) :] = [whole or amount]
    return joined
