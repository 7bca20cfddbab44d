"""Tells, from the words around it, which variable a value or a question is about: a rated voltage or an actual one."""

import re

from workings.physics.annotation import table
from workings.text import Problem
from workings.text.electrical import clause_around, quantity_names
from workings.text.measures import kind_of
from workings.text.normalise import lower_case
from workings.text.problem import Ask

UNUSED = "none"
_RATED = {"U": "U_rated", "I": "I_rated", "P": "P_rated"}


def _role(kind: str | None, around: str) -> str:
    rules = table()["roles"].get(kind, ())
    return next((rule["is"] for rule in rules if re.search(rule.get("near", ""), around)), UNUSED)


def role_of_quantity(problem: Problem, index: int, rated: bool = False) -> str:
    """Looks no further than the clause and the neighbouring values. `rated` is for one value of "220 V 100 W"."""
    lower, quantity = lower_case(problem.text), problem.quantities[index]
    if quantity.measure.symbol and not quantity.measure.dimension:
        return "days"
    if quantity.measure.symbol.endswith("Pa"):  # it has the dimension of a gas's calorific value
        return UNUSED
    start, end = clause_around(lower, quantity.start)
    others = [one for one in problem.quantities if one.unit and one is not quantity]
    start = (
        max(start, quantity.start - (24 if problem.language == "zh" else 70))
        if rated
        else max([start, *(one.end for one in others if one.end <= quantity.start)])
    )
    end = min([end, *(one.start for one in others if one.start >= quantity.end)])
    if end < len(lower) and any(one.start == end for one in others):  # the rest introduces the next value
        name = quantity_names().search(lower, quantity.end, end)
        end = min(name.start() if name else end, quantity.end + 16)
    kind = kind_of(quantity.measure.dimension)
    role = _role(kind, f"{lower[start : quantity.start]}#{lower[quantity.end : max(end, quantity.end)]}")
    is_a_share = quantity.kind == "percent" or quantity.value < 1
    return UNUSED if role == "eta" and not is_a_share else _RATED.get(role, role) if rated else role


def role_of_ask(problem: Problem, ask: Ask) -> str:
    lower = lower_case(problem.text)
    name = quantity_names().match(lower, ask.place)
    place = name.end() if name else ask.place
    start = max(
        [
            ask.start,
            *(
                one.end
                for one in problem.quantities
                if one.end <= ask.place and kind_of(one.measure.dimension) in ("voltage", "power", "current")
            ),
        ]
    )
    start, end = (
        (start, ask.end) if problem.language == "en" else (max(start, ask.place - 16), min(ask.end, place + 12))
    )
    role = _role(ask.kind, f"{lower[start:place]}#{lower[place:end]}")
    return "T2" if role == "T1" and not re.search("初温|原来|initial|start", lower[ask.start : ask.end]) else role
