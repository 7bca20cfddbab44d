"""Loads `words.toml`, and reads units where a name may mean several."""

import re
import tomllib
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

from workings.text.measures import Unit, parse_unit, unit_at, units_named


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(table()["cues"][name], re.IGNORECASE)


def in_one_group(groups: str, left: str, right: str) -> bool:
    return any({left, right} <= set(group.split()) for group in table()[groups])


def readings(name: str | None) -> tuple[Unit, ...]:
    """All that a name may mean, the usual reading first: a pound is a mass or money, and 分 a minute or a coin."""
    unit = parse_unit(name) if name else None
    return tuple(dict.fromkeys([unit, *units_named(name)])) if name and unit else ()


def rates(units: tuple[Unit, ...], words: str) -> tuple[Unit, ...]:
    """The units divided by whatever follows "each", "per" or 每 in `words`."""
    below = [found[0] for match in cue("rate").finditer(words) if (found := unit_at(words, match.end()))]
    return tuple(rate for unit in units for per in below if (rate := parse_unit(f"{unit.symbol}/{per.symbol}")))


def ratios(left: tuple[Unit, ...], right: tuple[Unit, ...]) -> list[Fraction]:
    """How many of a right unit make a left one, for each pair that can be converted. Currencies cannot."""
    money = " ".join(table()["currencies"]).split()
    return [
        one.factor / other.factor
        for one in left
        for other in right
        if one.dimension == other.dimension
        and (one.symbol not in money or in_one_group("currencies", one.symbol, other.symbol))
    ]
