"""The numbers that a program may use without the text giving them, and what each stands for."""

import re
import tomllib
from fractions import Fraction
from pathlib import Path

_TABLE = tomllib.loads(Path(__file__).with_name("constants.toml").read_text("utf-8"))

CONSTANTS = frozenset(map(Fraction, _TABLE["values"].split()))


def meaning(value: Fraction, text: str, language: str) -> str | None:
    """The fact behind a constant, such as "minutes in an hour", where the text names what it is about."""
    for fact in _TABLE["facts"][language]:
        if Fraction(fact["value"]) == value and all(re.search(cue, text, re.IGNORECASE) for cue in fact["cues"]):
            return fact["says"]
    return None
