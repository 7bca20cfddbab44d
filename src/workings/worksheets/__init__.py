"""Reads a teacher's file of exercises, solves its rows, and writes them back with the results beside them."""

from workings.files import TooLarge
from workings.worksheets.cells import cell_text
from workings.worksheets.reading import MAX_UNPACKED_BYTES, READ_SUFFIXES, read_sheet
from workings.worksheets.results import SOLUTIONS, Added, solve_sheet
from workings.worksheets.sheet import QUESTION, Exercise, Sheet
from workings.worksheets.writing import as_lines, check_out, write_sheet

__all__ = [
    "MAX_UNPACKED_BYTES",
    "QUESTION",
    "READ_SUFFIXES",
    "SOLUTIONS",
    "Added",
    "Exercise",
    "Sheet",
    "TooLarge",
    "as_lines",
    "cell_text",
    "check_out",
    "read_sheet",
    "solve_sheet",
    "write_sheet",
]
