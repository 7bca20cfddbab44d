"""Works out which words of a problem speak of the same part of its circuit."""

import re
from collections.abc import Iterable, Mapping

from workings.physics.annotation import WHOLE, Token

EACH = "each"
NOUNS = ("lamp", "rheostat", "resistor", "device")
MAX_PARTS = 6
_PLACES = ("first", "second", "third")
_FITS = {"L": ("lamp",), "R": ("resistor", "rheostat")}


def _is_symbol(part: str) -> bool:
    return part[:1].isupper()


def _merged(last: Token, token: Token, between: str) -> Token | None:
    """In 灯泡L1, "the second resistor" or R1 + R2, two words make one mention."""
    if between.strip() == "+":
        return last._replace(end=token.end, part=WHOLE)
    if re.fullmatch(r"[ 的小]?|\(| (?:of )?the ", between):
        if last.part in (*NOUNS, *_PLACES) and (_is_symbol(token.part) or token.part[0] == "#"):
            return token._replace(start=last.start)
        if last.part in NOUNS and token.part in (*NOUNS, *_PLACES) and "the" not in between:
            return token._replace(start=last.start)
        if (token.part in NOUNS and last.part != WHOLE) or last.part == token.part:
            return last._replace(end=token.end)
    return None


def identify_parts(tokens: list[Token], lower: str) -> list[Token]:
    """Ties "the lamp" and U2 to the symbol that they stand for. A mention that fits no one part is dropped."""
    merged: list[Token] = []
    for token in tokens:
        last = merged[-1] if merged else None
        if last and last.part and token.part and (one := _merged(last, token, lower[last.end : token.start])):
            merged[-1] = one
        else:
            merged.append(token)
    symbols = list(dict.fromkeys(token.part for token in merged if _is_symbol(token.part)))
    named = []
    for token in merged:
        if token.part.startswith("#"):
            fitting = [symbol for symbol in symbols if token.part[1:] in (symbol, symbol[1:])]
        elif token.part in NOUNS:
            fitting = [symbol for symbol in symbols if token.part in _FITS.get(symbol[0], NOUNS)] or [token.part]
        else:
            fitting = [token.part]
        if len(fitting) == 1:
            named.append(token._replace(part=fitting[0]))
    return named


def number_parts(names: Iterable[str], valued: set[str], copies: Mapping[str, int]) -> dict[str, list[int]]:
    """The numbers of the parts that each name stands for. R2 keeps its 2, and the rest are counted as they come.

    A second lamp is named `lamp+1`. `valued` are the names for which the text gives a value.
    """
    names = [name for name in dict.fromkeys(names) if name not in (WHOLE, EACH)]
    places = [name for name in _PLACES if name in names]
    own = [name for name in names if name not in _PLACES]
    if len(places) > 1 or len([name for name in own if name in valued]) > 1:  # a bare noun only speaks of the others
        own = [name for name in own if name in valued or name not in NOUNS or (name != "device" and not places)]
    digits = [name[1:] for name in own if _is_symbol(name)]
    numbers = {name: [int(name[1])] for name in own if re.fullmatch(r"[RL][1-9]", name) and digits.count(name[1]) == 1}
    free = (number for number in range(1, 999) if [number] not in list(numbers.values()))
    for name in own:
        if name not in numbers:
            others = sum(other.startswith(f"{name}+") for other in own)
            numbers[name] = [next(free) for _ in range(max(1, min(copies.get(name, 1), MAX_PARTS + 1) - others))]
    in_order = sorted(number for group in numbers.values() for number in group)
    for name in places:
        while len(in_order) <= _PLACES.index(name):
            in_order.append(next(free))
        numbers[name] = [in_order[_PLACES.index(name)]]
    return numbers | {EACH: in_order, WHOLE: [0]}
