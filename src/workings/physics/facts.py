"""The values that a problem may leave unsaid, as constants with units."""

import re
import tomllib
from pathlib import Path

from workings.program import Constant
from workings.program.parser import parse_leaf
from workings.text import Problem

FACTS: dict[str, dict[str, str]] = tomllib.loads(Path(__file__).with_name("facts.toml").read_text("utf-8"))


def fact(name: str) -> Constant:
    constant = parse_leaf(FACTS[name]["value"])
    assert isinstance(constant, Constant)
    return constant


def facts_for(problem: Problem) -> dict[Constant, str]:
    """The facts that this text gives a reason to use, with their names."""
    lower = problem.text.lower()
    return {fact(name): name for name, entry in FACTS.items() if re.search(entry["cue"], lower)}
