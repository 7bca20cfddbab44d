"""Spoils a sound problem so that it has no answer, which teaches the model when to refuse."""

import re
from random import Random

from workings.data.align import align
from workings.data.rows import Row
from workings.physics.deduction import deduce
from workings.physics.dimensions import constant_dimension
from workings.physics.facts import facts_for
from workings.physics.pool import extract
from workings.program import Given, Rejected
from workings.program.tree import walk
from workings.text import read

_VAGUE = {"en": ["some", "some", "several", "a few", "many", "a number of"], "zh": ["一些", "若干", "若干", "许多"]}
_CLAUSE_END = re.compile(r"[.!?;](?!\d)|,(?!\d)| and (?=\D*\d)")
_LAST_SENTENCE = {"en": re.compile(r"(?<=[.!] )[^.!?\d]+\?$"), "zh": re.compile(r"(?<=[.,!])[^.,!?\d]{7,}[?.]$")}
_CONTENT = {"en": re.compile("[a-z]{4,}"), "zh": re.compile(r"(?=(\w\w))")}
_ASKING_WORDS = frozenset(["many", "much", "what", "does", "have", "there", "will", "多少", "一共"])


def _lose_a_value(row: Row, random: Random) -> str | None:
    problem = read(row.text)
    try:
        used = {node.index for node in walk(align(row, problem)) if isinstance(node, Given)}
    except Rejected:
        return None
    # A 1, a 2 or a repeated value can often be inferred from what remains.
    needed = [problem.quantities[index] for index in sorted(used)]
    needed = [
        one for one in needed if one.value not in (1, 2) and problem.values.count(one.value * one.measure.factor) == 1
    ]
    unsaid = {(fact.value, constant_dimension(fact)) for fact in facts_for(problem)}
    needed = [one for one in needed if (one.value * one.measure.factor, one.measure.dimension) not in unsaid]
    if not needed or len(problem.quantities) < 2:
        return None
    text, lost, language = problem.text, random.choice(needed), problem.language or "en"
    ends = [match.end() for match in _CLAUSE_END.finditer(text, 0, len(text) - 1)]
    start = max((end for end in ends if end <= lost.start), default=0)
    end = min((end for end in ends if end > lost.end), default=None)
    if end and random.random() < 0.5:
        if start and text[start - 1] not in ".!?" and text[end - 1] in ".!?":  # the sentence keeps its full stop
            return re.sub("(?:[,;]| and )$", "", text[:start]) + text[end - 1 :]
        return text[:start] + text[end:]
    if lost.kind != "plain" or not lost.unit or text.startswith("-", lost.end):
        return None
    vague = "some money" if lost.unit == "$" and text[lost.start - 1] == "$" else random.choice(_VAGUE[language])
    after = text[lost.end :].removeprefix(lost.unit) if vague == "一些" else text[lost.end :]
    return text[: lost.start].rstrip("$") + vague + after


def _swap_the_question(row: Row, other: Row) -> str | None:
    mine, theirs = read(row.text), read(other.text)
    language = mine.language or "en"
    old, new = (_LAST_SENTENCE[language].search(problem.text) for problem in (mine, theirs))
    if not old or not new or theirs.language != language:
        return None
    about = set(_CONTENT[language].findall(new[0].lower())) - _ASKING_WORDS
    if len(about) < 2 or any(word in mine.text.lower() for word in about):
        return None
    return mine.text[: old.start()] + new[0]


def spoil(row: Row, other: Row, random: Random) -> str | None:
    """The text without a value that it needs, or with the question of `other`; None where neither can be made."""
    text = _lose_a_value(row, random) if random.random() < 0.75 else _swap_the_question(row, other)
    if not text or not (problem := read(text)).quantities:
        return None
    # A circuit often holds another way to the same answer.
    return None if problem.topic == "electricity" and deduce(problem, extract(problem)).program else text
