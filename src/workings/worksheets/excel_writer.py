"""Writes rows to an .xlsx file, in flat memory. Text is never taken for a formula or a link."""

import datetime
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from workings.files import TooLarge
from workings.worksheets.cells import Shown, cell_text

# Excel's own limits.
_MAX_ROWS = 1_048_576
_MAX_CHARACTERS = 32_767
_MAX_DIGITS = 15

_PLAIN_NUMBER = re.compile(r"0|-?(?:[1-9]\d*(?:\.\d*[1-9])?|0\.\d*[1-9])", re.ASCII)  # not 007 or 1.10
_TEMPORAL_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def _width(cells: Iterable[object]) -> int:
    lines = (line[:60] for cell in cells for line in cell_text(cell).split("\n"))
    longest = max(sum(1 + (unicodedata.east_asian_width(sign) in "WF") for sign in line) for line in lines)
    return min(max(longest + 4, 8), 60)


def _storable(text: str) -> str:
    text = text.encode("utf-8", "backslashreplace").decode()
    notice = f"… [cut to fit a cell, from {len(text):,} characters]"
    return text if len(text) <= _MAX_CHARACTERS else text[: _MAX_CHARACTERS - len(notice)] + notice


def _fill(book: Any, grid: Iterable[Sequence[object]]) -> None:
    sheet = book.add_worksheet()
    style = cache(lambda shown_as: book.add_format({"num_format": shown_as, "valign": "top", "text_wrap": True}))
    heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E8EEF4"})

    def write(row: int, column: int, cell: object) -> None:
        text, plain = cell_text(cell), style("General") if row else heading
        if isinstance(cell, Shown):
            sheet.write_number(row, column, cell.value, style(cell.number_format))
        elif isinstance(cell, bool):
            sheet.write_boolean(row, column, cell, plain)
        elif type(cell) in _TEMPORAL_FORMATS:
            sheet.write_datetime(row, column, cell, style(_TEMPORAL_FORMATS[type(cell)]))
        elif isinstance(cell, float) or (row and len(text) <= _MAX_DIGITS and _PLAIN_NUMBER.fullmatch(text)):
            # General would show a pupil's 12-digit number as 2.02401E+11.
            sheet.write_number(row, column, float(text), style("0") if len(text) > 11 and text.isdigit() else plain)
        elif (text := _storable(text)).startswith("<r>"):  # which XlsxWriter would copy in as markup
            sheet.write_rich_string(row, column, text[0], text[1], text[2:], plain)
        elif text:
            sheet.write_string(row, column, text, plain)

    rows = iter(grid)
    top = list(islice(rows, 100))
    for column, cells in enumerate(zip(*top, strict=True)):
        sheet.set_column(column, column, _width(cells))
    for row, values in enumerate(chain(top, rows)):
        if row == _MAX_ROWS:
            raise TooLarge(f"An .xlsx sheet holds {_MAX_ROWS:,} rows at most; write a .csv or .jsonl file instead.")
        for column, cell in enumerate(values):
            write(row, column, cell)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, len(top[0]) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)


def write_workbook(path: Path, grid: Iterable[Sequence[object]]) -> None:
    """The first row is the header."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "nan_inf_to_errors": True, "remove_timezone": True}
        try:
            with xlsxwriter.Workbook(path, options) as book:
                _fill(book, grid)
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
