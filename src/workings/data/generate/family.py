"""Fills a problem family (see docs/data.md for the format) with names, things and numbers."""

import math
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from workings.program import Constant, Node, Rejected, Unknown, evaluate, infix, number, parse
from workings.program.tree import rewrite, walk
from workings.solving.checks import cannot_be_negative
from workings.text import read

Source = TypeVar("Source")

FOLDER = Path(__file__).with_name("families")
_ATTEMPTS = 50
_CHOICE = re.compile(r"\[([^\[\]]*\|[^\[\]]*)\]")
_SLOT = re.compile(r"\{([A-Za-z_]+)(\d?)(?:\.(\w+)|([%/]))?\}")
_RANGE = re.compile(r"(.+?)\.\.(.+?)(?: by (.+))?")
_PRONOUNS = {
    "girls": {"he": "she", "his": "her", "him": "her", "ta": "她"},
    "boys": {"he": "he", "his": "his", "him": "him", "ta": "他"},
}

_parse = cache(parse)


@cache
def names(language: str) -> dict[str, list[str]]:
    pools = tomllib.loads(Path(__file__).with_name("names.toml").read_text("utf-8"))[language]
    return {kind: text.split() for kind, text in pools.items()}


def choose(template: str, random: Random) -> str:
    """Settles every `[this|that]`, innermost first."""
    while (settled := _CHOICE.sub(lambda match: random.choice(match[1].split("|")), template)) != template:
        template = settled
    return template


def share_of(sources: Sequence[Source], one_in: int, held_out: bool) -> Sequence[Source]:
    """Those kept for validation, or else the rest."""
    if held_out:
        return sources[one_in - 1 :: one_in]
    rest = list(sources)
    del rest[one_in - 1 :: one_in]
    return rest


def _bind(formula: str, values: Mapping[str, Fraction]) -> Node:
    def bind(node: Node) -> Node:
        return Constant(values[node.name]) if isinstance(node, Unknown) and node.name in values else node

    return rewrite(_parse(formula), bind)


def _draw(rule: str, values: Mapping[str, Fraction], random: Random) -> Fraction:
    def value(formula: str) -> Fraction:
        program = _bind(formula, values)
        return program.value if isinstance(program, Constant) else Fraction(evaluate(program).answers[0])

    rule = random.choice(rule.split("|")).strip()
    if not (match := _RANGE.fullmatch(rule)):
        return value(rule)
    low, high, step = value(match[1]), value(match[2]), value(match[3] or "1")
    if high < low:
        raise Rejected(f"the range {rule} is empty")
    return low + step * random.randint(0, math.floor((high - low) / step))


def _asks_for_an_amount(text: str) -> bool:
    problem = read(text)
    return any(cannot_be_negative(" ".join(problem.questions), unit, problem) for unit in problem.asked_units)


@dataclass(frozen=True)
class Family:
    name: str
    language: str
    let: str
    text: str
    ask: list[list[str]]
    pick: Mapping[str, list[str]]

    def sample(self, random: Random, question: int | None = None) -> dict[str, Any]:
        """A row's fields, and the `slots` and `literals` of its formula. Raises `Rejected` if no draw works."""
        wording, formula = random.choice(self.ask) if question is None else self.ask[question]
        for attempt in range(_ATTEMPTS):
            try:
                values: dict[str, Fraction] = {}
                for line in self.let.split(";"):
                    slot, _, rule = line.partition("=")
                    values[slot.strip()] = _draw(rule, values, random)
                program = _bind(formula, values)
                answers = evaluate(program).answers
            except Rejected as error:
                if attempt == _ATTEMPTS - 1:
                    raise Rejected(f"{self.name}: {error}") from None
                continue
            # Equal numbers would leave it open which one the program means.
            if len(set(values.values())) == len(values) or attempt >= 3:
                break
        gap = " " if self.language == "en" else ""
        template = self.text.replace("{?}", wording) if "{?}" in self.text else self.text + gap + wording
        text = " ".join(self._fill(choose(template, random), values, random).split())
        if self.language == "en":
            text = re.sub(r"(?:^|(?<=[.?!] )(?<!p\.d\. ))[a-z]", lambda match: match[0].upper(), text)
        if min(answers) < 0 and _asks_for_an_amount(text):  # ranges that overlap allow it now and then
            return self.sample(random, question)
        leaves = list(walk(_parse(formula)))
        return {
            "text": text,
            "equation": infix(program),
            "answer": [float(answer) for answer in answers],
            "slots": {
                leaf.name: values[leaf.name] for leaf in leaves if isinstance(leaf, Unknown) and leaf.name in values
            },
            "literals": {leaf.value for leaf in leaves if isinstance(leaf, Constant)},
        }

    def _fill(self, template: str, values: Mapping[str, Fraction], random: Random) -> str:
        kinds = {slot: random.choice(list(_PRONOUNS)) for slot in "ABCD"}
        order = dict(zip("ABCD", random.sample(range(min(map(len, names(self.language).values()))), 4), strict=True))
        shuffled = {pool: random.sample(words, len(words)) for pool, words in self.pick.items()}

        def fill(match: re.Match[str]) -> str:
            slot, nth, part, form = match.groups()
            if slot + nth in values:
                value = values[slot + nth]
                return {"%": number(value * 100) + "%", "/": str(value), None: number(value)}[form]
            if slot in kinds:
                return _PRONOUNS[kinds[slot]][part] if part else names(self.language)[kinds[slot]][order[slot]]
            return shuffled[slot][int(nth or 1) - 1].split("/")[int(part or 1) - 1]

        return _SLOT.sub(fill, template)


def read_families(path: Path) -> list[Family]:
    """The file's name starts with its language, as in `en-fractions.toml`."""
    content = tomllib.loads(path.read_text("utf-8"))
    shared = content.get("pick", {})
    families = []
    for position, entry in enumerate(content["family"], 1):
        written = entry["text"] + str(entry["ask"])
        pick = {pool: words for pool, words in (shared | entry.get("pick", {})).items() if "{" + pool in written}
        families.append(
            Family(f"{path.stem}#{position}", path.stem[:2], entry["let"], entry["text"], entry["ask"], pick)
        )
    return families
