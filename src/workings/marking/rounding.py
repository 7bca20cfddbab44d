"""Decides whether a number is the right one, as far as a pupil can be expected to write it out."""

from fractions import Fraction
from typing import Literal

from workings.marking.amounts import Amount
from workings.marking.key import Key, Target
from workings.marking.words import cue
from workings.program import number
from workings.text.measures import kind_of
from workings.text.rounding import Rounding, rounding_asked

Closeness = Literal["exact", "rounded", "not_rounded", "bad_rounding", "estimated", "far"]

# A spreadsheet keeps 15 digits, and √2 has more.
_FLOAT_ERROR = Fraction(1, 10**12)
_CENTS = Rounding(Fraction(1, 100))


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
    if rounding := rounding_asked(key.problem, right, target.units):
        asked = rounding.step
        if given == rounding.apply(right):
            return "exact"
        if is_exact or (step < asked and 2 * gap <= step):
            # With several answers, the instruction may be meant for another.
            return "not_rounded" if len(key.targets) == 1 else "rounded"
        return "bad_rounding" if right % asked and gap < max(step, asked) else "far"
    if is_exact:
        return "exact"
    if step and _is_sensible(amount, step, factor, target):
        if given == Rounding(step).apply(right) or (amount.recurs and 0 < abs(right) - abs(given) < step):
            return "rounded"
    elif target.units and kind_of(target.units[0].dimension) == "money" and given == _CENTS.apply(right):
        return "rounded"  # a spreadsheet drops the last zero of 3.30
    is_round = amount.figures.endswith("0") or right.denominator > 1
    if is_round and cue("estimate").search(key.text) and gap <= abs(right) / 5:
        return "estimated"
    return "bad_rounding" if gap < step and right.denominator > 1 else "far"
