"""Renders the printable answer key: one page that loads nothing and runs nothing."""

import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined

from workings.solving.solution import WORDING
from workings.text.normalise import starts_an_exercise
from workings.worksheets.cells import cell_text, is_blank
from workings.worksheets.columns import id_column
from workings.worksheets.results import SOLUTIONS, Added
from workings.worksheets.sheet import Exercise

_WORDS = tomllib.loads(Path(__file__).with_name("key.toml").read_text("utf-8"))
_TEMPLATE = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined).from_string(
    Path(__file__).with_name("key.html").read_text("utf-8")
)
_ROWS_SAMPLED = 50


def _filled(cells: Iterable[tuple[str, object]]) -> list[tuple[str, str]]:
    return [(heading, cell_text(cell)) for heading, cell in cells if not is_blank(cell)]


def render_key(
    columns: Sequence[str], results: Iterable[tuple[Exercise, Any]], added: Added, title: str | None
) -> Iterator[str]:
    """The page's language, and whether the exercises bring their own numbers, are judged by the first rows."""
    rest = iter(results)
    first = list(islice(rest, _ROWS_SAMPLED))
    languages = Counter(added.solution(result).language for _, result in first)
    language = max(languages, key=languages.__getitem__, default="en")
    own_id = id_column(columns)
    has_numbers = own_id is not None or any(starts_an_exercise(exercise.text) for exercise, _ in first)
    counts: Counter[str] = Counter()

    def entries() -> Iterator[dict[str, object]]:
        for place, (exercise, result) in enumerate(chain(first, rest), 1):
            solution = added.solution(result)
            counts[solution.status] += 1
            own = enumerate(zip(columns, exercise.cells, strict=True))
            # The page has its own place for each of a solution's columns.
            extra = {} if added is SOLUTIONS else added.columns
            yield {
                "label": cell_text(None if own_id is None else exercise.cells[own_id]) if has_numbers else place,
                "text": exercise.text,
                "cells": _filled(pair for at, pair in own if at != own_id and pair[1] != exercise.text),
                "added": _filled((heading, cell(result)) for heading, cell in extra.items()),
                "solution": solution,
                "wording": WORDING[solution.language],
            }

    return _TEMPLATE.generate(language=language, words=_WORDS, title=title, entries=entries(), counts=counts)
