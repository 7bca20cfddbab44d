"""Matches the pool's semantic models against a problem's labels."""

import re
from typing import NamedTuple

from workings.physics.annotation import WHOLE, Token, label_string, words
from workings.text import Problem
from workings.text.measures import kind_of


class Match(NamedTuple):
    gives: str
    mentions: list[Token]
    quantities: list[int]
    start: int


def _fits(model: dict[str, str], match: Match, problem: Problem, lower: str) -> bool:
    """What a model needs beyond its labels: a rating starts with a voltage, and a range keeps to one kind."""
    quantities = [problem.quantities[index] for index in match.quantities]
    kinds = [kind_of(quantity.measure.dimension) for quantity in quantities]
    parts = {mention.part for mention in match.mentions}
    if match.gives == "through":
        return re.fullmatch(model["between"], lower[quantities[0].end : match.mentions[0].start]) is not None
    if "between" in model:
        between = lower[quantities[0].end : quantities[1].start]
        return kinds[0] == kinds[1] and re.fullmatch(f" ?(?:{model['between']}) ?", between) is not None
    if match.gives == "ratings":
        return kinds[0] == kinds[2] == "voltage" != kinds[1] and len(parts - {WHOLE}) == 2
    if match.gives == "rating":
        return "voltage" in kinds and len(set(kinds)) == len(kinds) and set(kinds) <= {"voltage", "power", "current"}
    if match.gives == "each":
        is_listed = words("respectively").search(lower, match.start, quantities[-1].end + 14)
        return bool(is_listed) and len(set(kinds)) == 1 and len(parts - {WHOLE}) == len(kinds)
    if match.gives == "count":
        return quantities[0].kind == "plain" and quantities[0].value.denominator == 1
    if match.gives == "after":
        is_apart = re.search(r"[,、和与跟]|\band\b", lower[quantities[-1].end : match.mentions[0].start])
        return len(set(kinds)) == 1 and not is_apart
    return True


def find_matches(models: list[dict[str, str]], tokens: list[Token], problem: Problem, lower: str) -> list[Match]:
    """Each number, and each word for a connection, goes to the first model that fits it."""
    labels, behind = label_string(tokens, lower)
    found, taken = [], set[Token]()
    for model in models:
        for overlapping in re.finditer(f"(?=({model['pattern']}))", labels):
            held = [token for token in behind[slice(*overlapping.span(1))] if token]
            claimed = {token for token in held if token.label in "msl"}
            indices = [token.quantity for token in held if token.label == "m"]
            match = Match(model["gives"], [token for token in held if token.part], indices, held[0].start)
            if not claimed & taken and _fits(model, match, problem, lower):
                taken |= claimed
                found.append(match)
    return sorted(found, key=lambda match: match.start)
