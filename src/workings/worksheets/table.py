"""Makes a sheet of rows of cells, whichever format they come from: finds the header, and joins several tables."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from workings.errors import InputError
from workings.worksheets.cells import cell_text, for_json, is_blank, is_temporal
from workings.worksheets.columns import (
    HEADINGS,
    SharedColumns,
    check_width,
    find_column,
    id_column,
    lettered,
    matching,
    no_such_column,
)
from workings.worksheets.sheet import QUESTION, Exercise, Replay, Sheet, damage

_TOP_ROWS = 50
_ASKS = re.compile(r"\d\D*[?？=＝]\s*$")
_LABEL = re.compile(r"[^\d?？.。=]{1,40}")


class Row(NamedTuple):
    number: int
    cells: Sequence[Any]
    fault: str | None = None

    @property
    def texts(self) -> list[str]:
        return [cell_text(cell) for cell in self.cells]

    @property
    def filled(self) -> list[int]:
        return [place for place, cell in enumerate(self.cells) if not is_blank(cell)]


def top_rows(rows: Iterable[Row]) -> list[Row]:
    """Those among which the header is looked for."""
    return list(islice((row for row in rows if row.filled), _TOP_ROWS))


def find_header(top: Sequence[Row], column: str | None) -> Row | None:
    """The row that names the problems' column. A lone "Exercises", or "Exercise | 3", may be a title above it."""
    first_problem = next((row.number for row in top if any(map(_ASKS.search, row.texts))), math.inf)
    # Among the problems, a lone "Problems" only heads a section: the rows above it are no title.
    possible = [row for row in top if row.number < first_problem or (row.number > first_problem and row.filled[1:])]
    named = [row for row in possible if matching(row.texts, [column] if column else HEADINGS["question"])]
    if column and len(column) <= 2 and (usual := find_header(top, None)):
        return usual  # further down, a B is more likely a grade than a heading
    return max(named, key=lambda row: len(row.filled) > 1 and not any(map(str.isdigit, row.texts)), default=None)


def _exercise(row: Row, width: int, question: int, own_id: int | None) -> Exercise:
    cells = (*row.cells[:width], *[None] * (width - len(row.cells)))
    problem = cells[question]
    text = cell_text(problem)
    fault = damage(text)
    if is_blank(problem):
        fault = f"Row {row.number} has no problem in it."
    elif is_temporal(problem):
        fault = f"Row {row.number} holds a date or time. A spreadsheet turns 1/2 into one; type it again as text."
    label = row.number if own_id is None or is_blank(cells[own_id]) else for_json(cells[own_id])
    return Exercise(label, text, row.fault or fault, cells)


def _without_known_header(top: Sequence[Row], width: int, column: str | None) -> tuple[Row | None, int]:
    """The header, if there seems to be one, and the problems' column: the only one, or the one named by its letter."""
    used = sorted({place for row in top for place in row.filled})
    first = next((row for row in top if len(row.filled) > 1), top[0])
    chosen = lettered(width, column) if column else used
    if len(chosen) != 1:
        raise no_such_column(first.texts, column or QUESTION, "--column")
    is_header = len(used) > 1 and _LABEL.fullmatch("".join(first.texts[chosen[0] : chosen[0] + 1]))
    return first if is_header else None, chosen[0]


def read_table(rows: Iterable[Row], column: str | None) -> Sheet:
    """Goes through `rows` once before it returns, so that a damaged file is refused before anything is solved."""
    top: list[Row] = []
    count = width = 0
    for row in rows:
        if filled := row.filled:
            count, width = count + 1, max(width, filled[-1] + 1)
            check_width(width)
            if count <= _TOP_ROWS:
                top.append(row)
    if not top:
        return Sheet([], (), 0)
    header, question = find_header(top, column), None
    if not header:
        header, question = _without_known_header(top, width, column)
    columns = [*(header.texts if header else []), *[""] * width][:width]
    if question is None:
        question = find_column(columns, HEADINGS["question"], column, "--column")
    columns[question] = columns[question] or QUESTION
    start, own_id = header.number if header else 0, id_column(columns)
    above = [" ".join(" ".join(row.texts).split()) for row in top if row.number < start]
    return Sheet(
        columns,
        Replay(lambda: (_exercise(row, width, question, own_id) for row in rows if row.number > start and row.filled)),
        count - len(above) - bool(header),
        above[0] if above else None,
        (f"The header is row {start}; what is above it was taken for a title.",) if above else (),
        question,
    )


def join(parts: Sequence[Sheet]) -> Sheet:
    """One after another, under the columns of them all. The problems share one column, whatever each part calls it."""
    shared = SharedColumns()
    heading = next((name for part in parts if (name := part.columns[part.problem_column]) != QUESTION), QUESTION)
    places = [
        shared.places(heading if place == part.problem_column else name for place, name in enumerate(part.columns))
        for part in parts
    ]

    def exercises() -> Iterator[Exercise]:
        for part, own in zip(parts, places, strict=True):
            for exercise in part.exercises:
                yield exercise._replace(cells=shared.spread(own, exercise.cells))

    total, question = sum(part.total or 0 for part in parts), places[0][parts[0].problem_column] if parts else 0
    return Sheet(shared.headings, Replay(exercises), total, problem_column=question)


def _with_name(name: str, sheet: Sheet) -> Sheet:
    exercises = Replay(lambda: (row._replace(cells=(name, *row.cells)) for row in sheet.exercises))
    return Sheet(["Sheet", *sheet.columns], exercises, sheet.total, problem_column=sheet.problem_column + 1)


def read_tables(tables: Mapping[str, Iterable[Row]], column: str | None) -> Sheet:
    """A workbook's sheets: all that have a header or, if none has, all that can be read without one."""
    tops = {name: top for name, rows in tables.items() if (top := top_rows(rows))}
    headed = [name for name, top in tops.items() if find_header(top, column)]
    parts: dict[str, Sheet] = {}
    for name in headed or tops:
        try:
            parts[name] = read_table(tables[name], column)
        except InputError as error:
            raise type(error)(f"Sheet {name!r}: {error}") from None
    notes = [f"Sheet {name!r} was left out: it has no column of problems." for name in tops if name not in parts]
    if len(parts) == 1:
        (sheet,) = parts.values()
        notes += sheet.notes
    else:
        sheet = join([_with_name(name, part) for name, part in parts.items()])
        notes += [f"Sheet {name!r}: {note}" for name, part in parts.items() for note in part.notes]
    return replace(sheet, notes=tuple(notes))
