"""Reads JSON Lines, or a JSON array of objects or strings."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from workings.errors import InputError
from workings.files import Source, json_value
from workings.worksheets.cells import cell_text
from workings.worksheets.columns import HEADINGS, SharedColumns, find_column, id_column, matching
from workings.worksheets.sheet import Exercise, Replay, Sheet, damage

MAX_DEPTH = 50


class _Record(NamedTuple):
    number: int
    written: str
    fields: dict[str, Any]
    fault: str | None = None


def _nests_within(value: object, depth: int) -> bool:
    if not isinstance(value, list | dict):
        return True
    items = value.values() if isinstance(value, dict) else value
    return depth > 0 and all(_nests_within(item, depth - 1) for item in items)


def _record(number: int, value: object, written: str | None = None) -> _Record:
    if not _nests_within(value, MAX_DEPTH):
        return _Record(number, written or "", {}, f"it is nested more than {MAX_DEPTH} deep")
    if not isinstance(value, dict):
        return _Record(number, written or cell_text(value), {}, 'it is not a JSON object such as {"text": "…"}')
    return _Record(number, written or cell_text(value), value)


def _lines(source: Source) -> Iterator[_Record]:
    for number, line in enumerate(map(str.strip, source.lines()), 1):
        if line:
            try:
                yield _record(number, json_value(line), line)
            except InputError as error:
                yield _Record(number, line, {}, str(error))


def _items(document: object, column: str | None) -> list[_Record]:
    """Of an array, also where an object wraps it: {"problems": […]}."""
    if isinstance(document, dict):
        lists = [value for value in document.values() if isinstance(value, list)]
        keys = [key for key, value in document.items() if isinstance(value, str)]
        is_a_row = matching(keys, [column] if column else HEADINGS["question"])
        document = lists[0] if len(lists) == 1 and not is_a_row else document
    items = document if isinstance(document, list) else [document]
    return [_record(place, {"text": item} if isinstance(item, str) else item) for place, item in enumerate(items, 1)]


def _sheet(records: Iterable[_Record], noun: str, column: str | None) -> Sheet:
    shared, total = SharedColumns(), 0
    for record in records:
        shared.places(record.fields)
        total += 1
    if not shared.headings:
        shared.places(["text"])
    columns = shared.headings
    question = find_column(
        columns, ["text"] if matching(columns, ["text"]) else HEADINGS["question"], column, "--column"
    )
    own_id = id_column(columns)

    def exercise(record: _Record) -> Exercise:
        cells = shared.spread(shared.places(record.fields), record.fields.values())
        label, text = record.number if own_id is None or cells[own_id] is None else cells[own_id], cells[question]
        if isinstance(text, str):
            return Exercise(label, text, damage(text), cells)
        name = columns[question]
        cause = record.fault or (f'it has no "{name}"' if text is None else f'its "{name}" is not a string')
        if record.fault:
            cells = shared.spread([question], [record.written])
        return Exercise(label, record.written, f"{noun} {record.number} cannot be read: {cause}.", cells)

    return Sheet(columns, Replay(lambda: map(exercise, records)), total)


def read_json(source: Source, column: str | None, is_named_lines: bool) -> Sheet:
    first = list(islice(filter(None, map(str.strip, source.lines())), 2))
    is_document = not first[0].startswith("{") or re.fullmatch(r'\{\s*(".*[\[,])?', first[0])
    if is_document or len(first) == 1:
        try:
            document = json_value("".join(source.lines()))
        except InputError as error:
            if is_document and not is_named_lines:
                raise InputError(f"{source.name} cannot be read: {error}.") from None
        else:
            items = _items(document, column)
            if is_document or [item.fields for item in items] != [document]:  # not just a single line
                return _sheet(items, "Item", column)
    return _sheet(Replay(lambda: _lines(source)), "Line", column)
