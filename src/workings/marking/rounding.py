"""Decides whether a number is the right one, as far as a pupil can be expected to write it out."""

import math
import re
from fractions import Fraction
from typing import Literal

from workings.marking.amounts import Amount
from workings.marking.key import Key, Target
from workings.marking.words import cue, ratios, readings, table
from workings.program import number
from workings.text.lexicon import any_of
from workings.text.measures import kind_of, unit_at

Closeness = Literal["exact", "rounded", "not_rounded", "bad_rounding", "estimated", "far"]

_PLACES = re.compile(r"[- ]?(?:(decimal (?:place|digit)|d\.? ?p\b|位小数)|significant|sig\b|s\.? ?f\b|位有效数字)")
_NEAREST = re.compile("nearest |精确到|保留到?")
# A spreadsheet keeps 15 digits, and √2 has more.
_FLOAT_ERROR = Fraction(1, 10**12)


def _step_asked(key: Key, target: Target) -> Fraction | None:
    """The multiple to which the problem wants its answer rounded."""
    for given in key.problem.quantities:
        if (kind := _PLACES.match(key.text, given.end)) and given.value in range(16):
            first = 0 if kind[1] or not target.value else math.floor(math.log10(abs(target.value))) + 1
            return Fraction(10) ** (first - int(given.value))
    for nearest in _NEAREST.finditer(key.text):
        position, places = nearest.end(), table()["places"]
        if place := re.compile(any_of(places)).match(key.text, position):
            return Fraction(10) ** places[place[0]]
        for given in (given for given in key.problem.quantities if given.start == position):
            size = abs(given.value) * (100 if given.kind == "percent" else 1)
            return size * next(iter(ratios(readings(given.unit), target.units)), 1) or None
        if found := unit_at(key.problem.text, position):
            return next(iter(ratios(readings(key.problem.text[position : found[1]]), target.units)), None)
    return None


def _round(value: Fraction, step: Fraction) -> Fraction:
    """Halves go up, as at school."""
    return math.floor(abs(value) / step + Fraction(1, 2)) * step * (1 if value > 0 else -1)


def _round_as_asked(value: Fraction, step: Fraction, text: str) -> Fraction:
    if cue("round_up").search(text):
        return math.ceil(value / step) * step
    return math.floor(value / step) * step if cue("round_down").search(text) else _round(value, step)


def _is_sensible(amount: Amount, step: Fraction, factor: Fraction, target: Target) -> bool:
    """Two significant figures at least, money to the cent, and a whole number only for a measure that never ends."""
    never_ends = not target.answer.exact or "/" in number(target.value / factor)
    is_money = any(kind_of(unit.dimension) == "money" for unit in target.units[:1])
    if len(amount.figures) < 2 or (target.value.denominator == 1 and not never_ends):
        return False
    if is_money:
        return step * target.units[0].factor <= Fraction(1, 100) or ("." in amount.written and target.scale > 1)
    return "." in amount.written or (never_ends and bool(target.units or target.answer.unit == "%"))


def closeness(amount: Amount, factor: Fraction, target: Target, key: Key) -> Closeness:
    """`factor` takes the amount to the target's unit."""
    given, right = amount.value * factor, target.value
    gap = abs(given - right)
    is_exact = not gap or (len(amount.figures) > 12 and "." in amount.written and gap <= abs(right) * _FLOAT_ERROR)
    step = abs(given) / int(amount.figures) if amount.figures else Fraction(0)
    if asked := _step_asked(key, target):
        if given == _round_as_asked(right, asked, key.text):
            return "exact"
        if is_exact or (step < asked and 2 * gap <= step):
            # With several answers, the instruction may be meant for another.
            return "not_rounded" if len(key.targets) == 1 else "rounded"
        return "bad_rounding" if right % asked and gap < max(step, asked) else "far"
    if is_exact:
        return "exact"
    if step and _is_sensible(amount, step, factor, target):
        if given == _round(right, step) or (amount.recurs and 0 < abs(right) - abs(given) < step):
            return "rounded"
    elif target.units and kind_of(target.units[0].dimension) == "money" and given == _round(right, Fraction(1, 100)):
        return "rounded"  # a spreadsheet drops the last zero of 3.30
    is_round = amount.figures.endswith("0") or right.denominator > 1
    if is_round and cue("estimate").search(key.text) and gap <= abs(right) / 5:
        return "estimated"
    return "bad_rounding" if gap < step and right.denominator > 1 else "far"
