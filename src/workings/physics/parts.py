"""Works out which words of a problem speak of the same part of its circuit."""

import re

from workings.physics.annotation import WHOLE, Token, words
from workings.text import Problem
from workings.text.measures import kind_of

_PLACES = ("first", "second", "third")
_NOUNS = ("lamp", "rheostat", "resistor", "device")
_FITS = {"L": ("lamp",), "R": ("resistor", "rheostat")}


def _is_symbol(part: str) -> bool:
    return part[:1].isupper()


def _merge_neighbours(tokens: list[Token], lower: str) -> list[Token]:
    """In 灯泡L1, "the second resistor" or 电源电路, two words make one mention."""
    merged: list[Token] = []
    for token in tokens:
        last = merged[-1] if merged else None
        if last and last.label == token.label == "h" and lower[last.end : token.start].strip() == "+":  # R1 + R2
            merged[-1] = last._replace(end=token.end, part=WHOLE)
            continue
        if (
            last
            and last.label == token.label == "h"
            and re.fullmatch(r"[ 的小]?|\(| of the ", lower[last.end : token.start])
        ):
            if last.part in _NOUNS and (token.part in _NOUNS or _is_symbol(token.part) or token.part in _PLACES):
                merged[-1] = token._replace(start=last.start)
                continue
            if (token.part in _NOUNS and last.part != WHOLE) or last.part == token.part:
                merged[-1] = last._replace(end=token.end)
                continue
        merged.append(token)
    return merged


def _valued(tokens: list[Token], place: int, problem: Problem, lower: str) -> tuple | None:
    """What tells "the 10 Ω resistor" and "the 6 V 3 W lamp" from others of their kind."""
    values, start = [], tokens[place].start
    while (
        place > 1 and tokens[place - 1].label == "u" and words("joining").fullmatch(lower, tokens[place - 1].end, start)
    ):
        place -= 2
        values.append(problem.measures[tokens[place].index])
        start = tokens[place].start
        if kind_of(values[-1][1]) in ("resistance", "voltage"):
            break
    return tuple(values) or None


def identify_parts(tokens: list[Token], problem: Problem, lower: str) -> list[Token]:
    """Gives all mentions of a part the same name. A mention that fits no one part is dropped."""
    tokens = _merge_neighbours(tokens, lower)
    symbols = list(dict.fromkeys(token.part for token in tokens if _is_symbol(token.part)))
    by_value: dict[tuple, str] = {}
    named = []
    for place, token in enumerate(tokens):
        part = token.part
        if part in _NOUNS:
            fitting = [symbol for symbol in symbols if part in _FITS.get(symbol[0], _NOUNS)]
            if fitting:
                part = fitting[0] if len(fitting) == 1 else ""
            elif values := _valued(tokens, place, problem, lower):
                is_new = re.search(
                    r"\b(?:an?|another)\b[^,.]{0,12}$|[一另][个只盏]\W?$", lower[: tokens[place - 2].start]
                )
                if values not in by_value or (is_new and problem.language == "en"):
                    by_value[values] = part if part not in by_value.values() else f"{part}{place}"
                part = by_value[values]
        elif part.startswith("#"):
            fitting = [symbol for symbol in symbols if part[1:] in (symbol, symbol[1:])]
            part = fitting[0] if len(fitting) == 1 else ""
        if part or token.label != "h":
            named.append(token._replace(part=part))
    return named
