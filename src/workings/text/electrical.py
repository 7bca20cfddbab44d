"""Tells electrical problems from arithmetic, and reads their quantities with units."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from pathlib import Path

from workings.text.measures import ONE, Unit, kind_of, kinds, parse_unit, unit_at
from workings.text.normalise import lower_case
from workings.text.numbers import find_numbers
from workings.text.problem import Ask, Quantity
from workings.text.units import CURRENCY_SIGNS

ELECTRICAL_KINDS = frozenset(
    "current voltage resistance power energy charge resistivity meter_constant specific_heat".split()  # noqa: SIM905
)

_ONLY_IN_CIRCUITS = frozenset(["current", "voltage", "resistance"])
_AN_ELECTRICAL_UNIT = re.compile(
    r"\d[- )]?(?:[pnμumkKMG]?(?:[AVWJCvwj]|Ω|[AaWw][Hh]|m[Aa])(?![A-Za-z])|(?<=\d)a\b|[kKM]?Ω"
    r"|(?:r|imp|rev)\w*(?:/| per))"
    r"|[毫微千兆\d一二两三四五六七八九十](?:安|伏|欧(?!元)|瓦|焦|库)|电[压阻流]|PZ\d|度电|电热"
    r"|(?i:(?:amp|ampere|volt|o?hm|watt|joule|coulomb|voltage|resistor|resistance|circuit|of electricity|electric)s?\b)"
)
_CURRENCY_BEFORE = re.compile(rf"([{CURRENCY_SIGNS}₹]|\bRs)\.? ?$")
_OF_AN_HOUR = re.compile(r"(?:(?<=half)| of) an (?=hour)")
_LAMP_TYPE = re.compile(r"pz ?(\d+)v? ?-+ ?(\d+)w?")  # PZ220-40 is a lamp of 220 V and 40 W
_RUN_TOGETHER = re.compile(
    r"(?:pz|(?<![a-z\d.]))(?:[\d.]+(?:\(\d+\))?(?:[km]?[avwωjl]|hz|kg|min|h|s)(?=\d))+"
)  # 220V880W
_POWER_OF_TEN = re.compile(r"\^\(?(-?\d\d?)\)?")
_UNIT_BEFORE = re.compile(r"(?:\(([^()\d]{1,8}|[^()]{1,6}\^[23])\)|/([A-Za-zΩ°]{1,3})):? ?$")  # in a table: 容量(L)1.5
_SHARES_A_UNIT = re.compile(r" ?(?:[~～\-、和与或到至×*]|,|,? ?(?:and|or|to)) ?")
FULL_STOP = r"(?<!\bp)(?<!\bp\.d)(?<!\be)(?<!\be\.m)(?<!\be\.m\.f)(?<!\brs)\.(?!\d)"
_CLAUSE_END = re.compile(rf"[,;?!]|{FULL_STOP}")
_ADD_UP = (("h", "min"), ("min", "s"))  # 1 h 20 min
_LONGEST_CELL = 6
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_name("electrical.toml").read_text("utf-8"))


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(_table()["cues"][name])


@cache
def quantity_names() -> re.Pattern[str]:
    """A match's `lastgroup` is the kind of quantity that it names."""
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _table()["names"].items()))


def known_unit(name: str) -> Unit:
    unit = parse_unit(name)
    assert unit, name
    return unit


def clause_around(text: str, position: int) -> tuple[int, int]:
    start = max(
        (match.end() for match in _CLAUSE_END.finditer(text, 0, position + 1) if match.end() <= position), default=0
    )
    end = _CLAUSE_END.search(text, position)
    return start, end.start() if end else len(text)


def unit_in_context(text: str, position: int) -> tuple[Unit, int] | None:
    """The unit that follows `position`, where the words around settle 度, C, 次 and the article "a"."""
    lower, start = lower_case(text), position + text.startswith((" ", "-"), position)
    start = part.end() if (part := _OF_AN_HOUR.match(lower, position)) else start
    if (turns := cue("meter_turns").match(lower, position)) and cue("meter").search(lower):
        return kinds()["turns"], turns.end()
    if not (found := unit_at(text, start)):
        return None
    (unit, end), clause = found, lower[slice(*clause_around(lower, position))]
    written = text[start:end]
    if written == "度" and "温" not in clause and cue("consumption").search(clause):
        return known_unit("kWh"), end
    if written == "C" and cue("temperature").search(clause):
        return kinds()["temperature"], end
    if written.endswith(("安时", "瓦时")) and cue("when").search(lower, clause_around(lower, position)[0], position):
        return known_unit(written[:-1]), end - 1  # 电流为2安时 is "when the current is 2 A"
    is_a_word = start > position and written in ("a", "t", "c", "n", "p", "d") and re.match(" [a-z]", lower[end:])
    is_a_label = written in ("R", "L") and text[end : end + 1].isdigit() and start > position
    is_a_date = written == "年" and text[start - 4 : start].isdigit()
    return None if is_a_word or is_a_label or is_a_date or written in ("时", "块", "周") else (unit, end)


def _measured(text: str, quantity: Quantity) -> Quantity:
    start, end = quantity.start, quantity.end
    if sign := _CURRENCY_BEFORE.search(text, max(0, start - 4), start):
        unit, length = unit_at(sign[1] + text[end:], 0) or (ONE, len(sign[1]))
        return replace(quantity, measure=unit, unit=unit.symbol, start=sign.start(), end=end + length - len(sign[1]))
    if found := unit_in_context(text, end):
        return replace(quantity, measure=found[0], unit=found[0].symbol, end=found[1])
    if end - start > _LONGEST_CELL:  # the cells of a table, run together
        return quantity
    if (before := _UNIT_BEFORE.search(text, max(0, start - 12), start)) and (
        unit_before := parse_unit(before[1] or before[2])
    ):
        return replace(quantity, measure=unit_before, unit=unit_before.symbol)
    return quantity


def _in_context(lower: str, quantity: Quantity) -> Quantity:
    """每度电0.5元 is a price, and beside "5 hours a day", 30 days is a count."""
    measure = quantity.measure
    if kind_of(measure.dimension) == "money":
        if cue("per_kilowatt_hour").search(lower, *clause_around(lower, quantity.start)):
            measure = known_unit(f"{measure.symbol}/kWh")
    elif kind_of(measure.dimension) == "resistance":
        if per := cue("per_length").search(lower, *clause_around(lower, quantity.start)):
            measure = known_unit(f"{measure.symbol}/{per[per.lastindex or 0]}")
    elif measure.symbol in _DAYS_IN:
        days = Fraction(_DAYS_IN[measure.symbol])
        is_count = cue("daily").search(lower)
        measure = Unit(measure.symbol, (), days) if is_count else measure._replace(factor=days * 86400)
    return replace(quantity, measure=measure, unit=measure.symbol or quantity.unit)


def measured_quantities(text: str, language: str) -> list[Quantity]:
    """A quantity's span takes in its unit."""
    lower = lower_case(text)
    scanned = _RUN_TOGETHER.sub(lambda run: re.sub(r"[^\d.]", "|", run[0]), lower)
    scanned = _LAMP_TYPE.sub(lambda run: re.sub(r"\D", "|", run[0]), scanned).replace("pz", "||")
    lamps = {
        match.start(group): known_unit(symbol)
        for match in _LAMP_TYPE.finditer(lower)
        for group, symbol in ((1, "V"), (2, "W"))
    }
    quantities: list[Quantity] = []
    for start, end, (value, kind, _) in find_numbers(scanned, language):
        if value is None or (quantities and start < quantities[-1].end):
            continue
        if value == 10 and (exponent := _POWER_OF_TEN.match(text, end)):
            value, end = value ** int(exponent[1]), exponent.end()
        quantity = Quantity(value, kind, "%" if kind == "percent" else None, start, end)
        quantity = quantity if kind == "percent" else _in_context(lower, _measured(text, quantity))
        if start in lamps:
            quantity = replace(quantity, measure=lamps[start], unit=lamps[start].symbol)
        last = quantities[-1] if quantities else None
        if last and not last.unit and quantity.unit == "s" and text[last.end : start] in ("*", "×"):  # 5×60s
            quantity = replace(quantity, value=quantities.pop().value * value, start=last.start)
        elif last and (last.unit, quantity.unit) in _ADD_UP and text[last.end : start] in ("", " ", " and "):
            value += quantities.pop().value * last.measure.factor / quantity.measure.factor
            quantity = replace(quantity, value=value, start=last.start)
        quantities.append(quantity)
    for index in reversed(range(len(quantities) - 1)):  # 10、20Ω, or "from 20 to 80 °C"
        this, following = quantities[index : index + 2]
        if not this.unit and following.measure.dimension and _SHARES_A_UNIT.fullmatch(lower, this.end, following.start):
            quantities[index] = replace(this, measure=following.measure, unit=following.unit)
    return quantities


def may_be_electrical(text: str) -> bool:
    """A quick test that spares arithmetic the rest."""
    return _AN_ELECTRICAL_UNIT.search(text) is not None


def is_electrical(lower: str, quantities: Sequence[Quantity], asks: Sequence[Ask]) -> bool:
    """One kind alone may be class 5A, or a sum about kilowatt-hours that needs no law."""
    measured = {kind_of(quantity.measure.dimension) for quantity in quantities} - {"ratio", None}
    given, asked = measured & ELECTRICAL_KINDS, {ask.kind for ask in asks} - {"count", None}
    physical = (measured | asked) - {"money"}
    signs = (
        given and len(given | (asked & ELECTRICAL_KINDS)) > 1,
        (given or "price" in measured) and "power" in physical and len(physical) > 1,
        (given or "price" in measured) and measured & {"fuel_value", "gas_value"},
        asked & {"power", "energy"} and "temperature" in measured,
        given == {"energy"} and cue("meter").search(lower) and all(one.unit or one.value < 3 for one in quantities),
        len(quantities) == 1 and given and given == asked,  # a change of unit
        (given or asked & _ONLY_IN_CIRCUITS) and cue("circuit").search(lower),
    )
    return any(signs)
