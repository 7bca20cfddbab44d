"""Reads training rows into words and target programs, once: the result is cached on disk."""

import hashlib
import json
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pooch

import workings
from workings.data.rows import Row
from workings.files import write_text
from workings.models.testbed.examples import Text, with_graphs
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.targets import normalised, target
from workings.models.testbed.words import Words, read_words
from workings.parallel import parallel_map
from workings.program import Node, Rejected, parse_prefix, prefix
from workings.text import Problem, read

_WORTH_CACHING = 1000  # rows
_KEPT_FILES = 16
# A change to any of these may change what a row reads as.
_READERS = ("text/*.*", "program/*.py", "physics/*.*", "data/a*.py", "solving/constants.*", "models/testbed/*.py")


class Lesson(NamedTuple):
    text: Text
    program: Node
    answer: float


def read_text(problem: Problem, with_relations: bool) -> Text:
    measures = problem.measures
    return Text(
        problem.language or "en",
        read_words(problem, with_relations),
        list(problem.values),
        [*map(measures.index, measures)],
    )


def _as_json(row: Row, settings: ComposedSettings) -> list[Any] | str:
    problem = read(row.text)
    text = read_text(problem, settings.relations)
    if text.limit_passed() or not text.values:
        return "it is too long" if text.values else "it has no numbers"
    try:
        program = target(row, problem, settings.formulas)
    except Rejected:
        return "its equation is missing, unreadable or wrong"
    return [
        text.language,
        text.words,
        [*map(str, text.values)],
        text.equals,
        " ".join(prefix(program)),
        (row.answers or [0])[0],
    ]


def _stored(rows: Sequence[Row], settings: ComposedSettings) -> list[list[Any] | str]:
    if len(rows) < _WORTH_CACHING:
        return [_as_json(row, settings) for row in rows]
    digest = hashlib.sha256(
        ascii([settings.relations, settings.formulas, [(row.text, row.equation, row.answers) for row in rows]]).encode()
    )
    for source in sorted(path for pattern in _READERS for path in Path(workings.__file__).parent.glob(pattern)):
        digest.update(source.read_bytes())
    folder = Path(pooch.os_cache("workings"), "lessons")
    path = folder / f"{digest.hexdigest()}.json"
    if not path.is_file():
        folder.mkdir(parents=True, exist_ok=True)
        for old in sorted(folder.glob("*.json"), key=lambda file: file.stat().st_mtime)[:-_KEPT_FILES]:
            old.unlink(missing_ok=True)
        write_text(path, json.dumps(parallel_map(lambda row: _as_json(row, settings), rows)))
    return json.loads(path.read_text("utf-8"))


def lessons(rows: Sequence[Row], settings: ComposedSettings) -> list[Lesson | str]:
    """A lesson for each row, or the reason why it cannot be learnt from."""
    stored, fraction, parse = (
        _stored(rows, settings),
        cache(Fraction),
        cache(lambda written: parse_prefix(written.split())),
    )
    usable = [one for one in stored if not isinstance(one, str)]
    texts = [
        Text(language, Words(*words), [*map(fraction, values)], equals)
        for language, words, values, equals, *_ in usable
    ]
    programs = [parse(one[-2]) for one in usable]
    made = map(
        Lesson,
        with_graphs(texts, settings, keep=True),
        normalised(programs) if settings.normalise else programs,
        (one[-1] for one in usable),
    )
    return [one if isinstance(one, str) else next(made) for one in stored]
