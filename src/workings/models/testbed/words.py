"""Segments a problem into the words that the published solvers read."""

import re
from typing import NamedTuple

import rjieba

from workings.physics.pool import extract
from workings.physics.relations import connection_relations
from workings.text import MARK, Problem
from workings.text.electrical import quantity_names
from workings.text.measures import kind_of

NUMBER, RELATION_START, RELATION_END = "NUM", "[CLS]", "[END]"
# Seq2FT's seven one-hot classes: "other", and its six kinds of quantity. Heat is told from energy by its name.
TAGS = ("other", "current", "voltage", "resistance", "energy", "power", "heat")

_ENGLISH = re.compile(rf"{MARK}|[a-z]+\d?|'s|\S")
_HEAT = re.compile("热|heat")


class Words(NamedTuple):
    words: list[str]  # NUMBER stands for each quantity
    tags: list[int]
    places: list[int]  # of the quantities
    relations: list[list[str | int]]  # their words; an int is a quantity


def _segment(text: str, language: str | None) -> list[str]:
    if language != "zh":
        return _ENGLISH.findall(text)
    return [word for piece in re.split(f"({MARK})", text) for word in rjieba.cut(piece) if word.strip()]


def _tag(kind: str | None) -> int:
    return TAGS.index(kind) if kind in TAGS else 0


def read_words(problem: Problem, with_relations: bool = False) -> Words:
    """In electricity, every name of a kind of quantity becomes the same word: that is Seq2FT's standardisation."""
    words, tags, position = list[str](), list[int](), 0
    for name in [*(quantity_names().finditer(problem.masked) if problem.topic == "electricity" else ()), None]:
        words += _segment(problem.masked[position : name.start() if name else None], problem.language)
        tags += [0] * (len(words) - len(tags))
        if name:
            kind = "heat" if name.lastgroup == "energy" and _HEAT.search(name[0]) else str(name.lastgroup)
            words, tags, position = [*words, kind], [*tags, _tag(kind)], name.end()
    places = [place for place, word in enumerate(words) if word == MARK]
    for place, quantity in zip(places, problem.quantities, strict=True):
        words[place], tags[place] = NUMBER, _tag(kind_of(quantity.measure.dimension))
    if not with_relations or problem.topic != "electricity":
        return Words(words, tags, places, [])
    found = extract(problem)
    relations: list[list[str | int]] = [[str(variable), "=", index] for variable, index in found.assignments]
    relations += [list(line.split()) for line in (connection_relations(found.circuit) if found.circuit else ())]
    return Words(words, tags, places, relations)
