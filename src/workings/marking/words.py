"""Loads `words.toml`, and finds the rates that its words name."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from workings.text.measures import Unit, parse_unit, unit_at


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(table()["cues"][name], re.IGNORECASE)


def in_one_group(groups: str, left: str, right: str) -> bool:
    return any({left, right} <= set(group.split()) for group in table()[groups])


def rates(units: tuple[Unit, ...], words: str) -> tuple[Unit, ...]:
    """The units divided by whatever follows "each", "per" or 每 in `words`."""
    below = [found[0] for match in cue("rate").finditer(words) if (found := unit_at(words, match.end()))]
    return tuple(rate for unit in units for per in below if (rate := parse_unit(f"{unit.symbol}/{per.symbol}")))
