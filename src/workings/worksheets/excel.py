"""Reads a workbook's cells as Excel shows them.

With openpyxl, as it streams rows and gives each cell's number format, without which 50% is 0.5 and 007 is 7.
"""

import datetime
import weakref
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils.escape import unescape

from workings.files import Source, TooLarge
from workings.worksheets.cells import as_shown, join_runs
from workings.worksheets.sheet import Replay, Sheet
from workings.worksheets.table import Row, read_tables


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, CellRichText):
        value = join_runs((run, None) if isinstance(run, str) else (run.text, run.font.vertAlign) for run in value)
    if isinstance(value, str):
        return unescape(value)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time.min:
        return value.date()
    return as_shown(value, cell.number_format) if type(value) in (int, float) else value


def _result(formula: Any, saved: Any) -> object:
    """What Excel last worked out. Where a program wrote the file and saved no result, the formula as text."""
    if saved.value is None and saved.data_type != "str":
        return getattr(formula.value, "text", None) or str(formula.value)
    return _value(saved)


class _Workbook:
    """openpyxl gives either formulas or their results, so a file that has formulas is opened twice."""

    def __init__(self, source: Source, max_cells: int) -> None:
        self._source, self._max_cells = source, max_cells
        self.formulas = self._open(data_only=False)

    def _open(self, data_only: bool) -> Any:
        file = self._source.path.open("rb")  # given a path, openpyxl would insist on its suffix
        weakref.finalize(self, file.close)
        book = load_workbook(file, read_only=True, data_only=data_only, keep_links=False, rich_text=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs state too small a size, and rows would be lost
        return book

    @cached_property
    def _results(self) -> Any:
        return self._open(data_only=True)

    def _result_rows(self, name: str) -> Iterator[tuple[int, Any]]:
        yield from enumerate(self._results[name].iter_rows(), 1)

    def rows(self, name: str) -> Iterator[Row]:
        result_rows, n_cells = self._result_rows(name), 0
        for number, cells in enumerate(self.formulas[name].iter_rows(), 1):
            n_cells += max(len(cells), 1)
            if n_cells > self._max_cells:  # the gaps before a far-off cell take no room in the file, but take time
                raise TooLarge(
                    f"Sheet {name!r} spans more than {self._max_cells:,} cells; copy its table to a new file."
                )
            values = [None if cell is EMPTY_CELL else _value(cell) for cell in cells]
            if places := [place for place, cell in enumerate(cells) if cell.data_type == "f"]:
                saved = next(row for at, row in result_rows if at == number)
                for place in places:
                    values[place] = _result(cells[place], saved[place])
            if values:
                yield Row(number, values)


def read_workbook(source: Source, column: str | None, max_cells: int) -> Sheet:
    book = _Workbook(source, max_cells)
    is_visible = {sheet.title: sheet.sheet_state == "visible" for sheet in book.formulas.worksheets}
    sheet = read_tables({name: Replay(partial(book.rows, name)) for name in is_visible if is_visible[name]}, column)
    hidden = [f"Sheet {name!r} was left out: it is hidden." for name in is_visible if not is_visible[name]]
    return replace(sheet, notes=(*sheet.notes, *hidden))
