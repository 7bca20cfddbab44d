"""Loads the word lists of `lexicon.toml`."""

import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
HANZI = "\u3400-\u9fff"

# The dimension of each unit, by language.
UNITS: dict[str, dict[str, str]] = {
    language: {unit: dimension for dimension, units in entries["units"].items() for unit in units.split()}
    for language, entries in LEXICON.items()
}


def words(language: str, name: str) -> list[str]:
    return LEXICON[language][name].split()


def any_of(choices: Iterable[str]) -> str:
    """A pattern for any of the choices, the longest first."""
    return "(?:" + "|".join(map(re.escape, sorted(choices, key=len, reverse=True))) + ")"


ZH_UNIT = any_of([*UNITS["zh"], *words("zh", "measures")])

# The words by which a question names a dimension.
DIMENSION_CUES = {
    language: {dimension: re.compile(pattern) for dimension, pattern in entries["asks"].items()}
    for language, entries in LEXICON.items()
}
