"""Reads CSV, with commas, semicolons, tabs or bars between its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from workings.files import Source
from workings.text.normalise import starts_an_exercise
from workings.worksheets.sheet import Replay, Sheet
from workings.worksheets.table import Row, find_header, read_table, top_rows

_DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"  # for a file of one column, whose commas belong to its sentences
_GUARDED = re.compile(r"^'(?=\s*[-=+@])")  # the apostrophe by which a written key keeps a cell from being a formula


def _records(lines: Iterator[str], delimiter: str) -> Iterator[tuple[list[str], bool]]:
    """Cells, and whether their quotation marks pair up. One that is never closed must not swallow the rows below."""
    taken: list[str] = []
    again: list[str] = []

    def take() -> Iterator[str]:
        for line in chain(again, lines):
            taken.append(line)
            yield line

    while True:
        try:
            for cells in csv.reader(take(), delimiter=delimiter, strict=True):
                yield cells, True
                taken.clear()
            return
        except csv.Error:
            # The line on which reading failed may be sound: its opening mark was taken for a closing one.
            again = [taken.pop()] if len(taken) > 1 else []
            for line in taken:
                yield line.rstrip("\n").split(delimiter), line.count('"') % 2 == 0
            taken.clear()


def _rows(source: Source, delimiter: str) -> Iterator[Row]:
    for number, (cells, is_sound) in enumerate(_records(source.lines(), delimiter), 1):
        if number > 1 or not re.fullmatch("sep=.?", "".join(cells)):  # Excel's line that names the delimiter
            fault = None if is_sound else f"Row {number} has a quotation mark that is never closed."
            yield Row(number, [_GUARDED.sub("", cell) for cell in cells], fault)


def _header_width(top: list[Row], column: str | None) -> int:
    return len(header.cells) if (header := find_header(top, column)) else 0


def _usual_width(top: list[Row]) -> int:
    """How many cells most rows have; 1 where they do not agree."""
    widths = Counter(len(row.cells) for row in top)
    return next((width for width, count in widths.items() if 2 * count > len(top)), 1)


def _layout(source: Source, column: str | None) -> tuple[str, list[Row]]:
    """The delimiter that gives the widest header or, without a header, the widest even rows; and those rows."""
    tops = {delimiter: top_rows(_rows(source, delimiter)) for delimiter in _NO_DELIMITER + _DELIMITERS}

    def fit(delimiter: str) -> tuple[int, int]:
        header_width = _header_width(tops[delimiter], column)
        return header_width, 0 if header_width else _usual_width(tops[delimiter])

    best = max(tops, key=fit)
    return best, tops[best]


def looks_delimited(source: Source, column: str | None, may_be_one_column: bool) -> bool:
    """For a file whose name does not say: whether it has a header, and rows that fit it."""
    _, top = _layout(source, column)
    if not (header := find_header(top, column)):
        return False
    if len(header.cells) > 1:
        return any(len(row.cells) == len(header.cells) for row in top if row.number > header.number)
    return may_be_one_column and header == top[0] and not any(starts_an_exercise(row.cells[0]) for row in top)


def read_delimited(source: Source, column: str | None) -> Sheet:
    delimiter, top = _layout(source, column)
    width = _header_width(top, column) or _usual_width(top)

    def rows() -> Iterator[Row]:
        for row in _rows(source, delimiter):
            if not row.fault and any(map(str.strip, row.cells[width:])):
                cause = f"put a cell that holds {delimiter!r} in quotation marks"
                yield row._replace(fault=f"Row {row.number} has more cells than there are columns; {cause}.")
            else:
                yield row

    return read_table(Replay(rows), column)
