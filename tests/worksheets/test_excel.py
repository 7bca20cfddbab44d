import datetime

import openpyxl
import pytest
import xlsxwriter

from workings import InputError
from workings.worksheets import TooLarge, read_sheet


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.xlsx"


def test_cells_read_as_excel_shows_them(path):
    day = datetime.date(2025, 1, 2)
    cells = [(0.075, "0.0%"), (7, "000"), (1 / 3, "# ?/?"), (-4.5, "0.00"), (3, '0"%"'), (day, "d-mmm"), ("007", "@")]
    with xlsxwriter.Workbook(path) as book:
        page, raised = book.add_worksheet(), book.add_format({"font_script": 1})
        page.merge_range("B2:E2", "Week 3")
        page.write_row("B4", ["Question", "a", "a"])
        page.write_rich_string("B5", "5", raised, "2", " + 1 =")
        for place, (value, shown_as) in enumerate(cells, 2):
            page.write(4, place, value, book.add_format({"num_format": shown_as}))
        page.write("B7", day, book.add_format({"num_format": "d-mmm"}))
        page.write_formula("B8", '=C8&" + 1 ="', None, "4 + 1 =")
        page.write("B9", "1 +\r\n1 =")
    sheet = read_sheet(path)
    squared, dated, computed, wrapped = sheet.exercises
    assert (sheet.title, sheet.total, sheet.columns) == ("Week 3", 4, ["", "Question", "a", "a", *[""] * 5])
    assert squared == (5, "5² + 1 =", None, (None, "5² + 1 =", "7.5%", "007", "1/3", -4.5, 3, day, "007"))
    assert "holds a date" in dated.fault
    assert (computed.text, wrapped.text.split()) == ("4 + 1 =", ["1", "+", "1", "="])


def test_a_formula_without_a_saved_result_stays_text(path):
    book = openpyxl.Workbook()
    for row in (["Question", "note"], ["1+1", "x"], ["2+2", "=SUM(1,2)"]):
        book.active.append(row)
    book.save(path)
    assert [exercise.cells for exercise in read_sheet(path).exercises] == [("1+1", "x"), ("2+2", "=SUM(1,2)")]


def write(path, pages):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in pages.items():
            page = book.add_worksheet(name)
            for number, row in enumerate(rows):
                page.write_row(number, 0, row)
            if name == "Secret":
                page.hide()


def test_every_sheet_with_problems_is_read_and_the_others_are_named(path):
    pages = {
        "Notes": [["Bring a ruler"]],
        "Mon": [["Question", "Level"], ["1+1", 1]],
        "Empty": [],
        "Tue": [["level", "Problem", "Topic"], [2, "2+2", "sums"]],
        "Secret": [["Question"], ["3+3"]],
    }
    write(path, pages)
    sheet = read_sheet(path)
    assert sheet.columns == ["Sheet", "Problem", "Level", "Topic"]
    assert [(row.text, *row.cells) for row in sheet.exercises] == [
        ("1+1", "Mon", "1+1", 1, None),
        ("2+2", "Tue", "2+2", 2, "sums"),
    ]
    assert [note.split("'")[1] for note in sheet.notes] == ["Notes", "Secret"]


def test_one_column_needs_no_header(path):
    write(path, {"Mon": [[None, "1+1"], [None, "2+2"]]})
    assert [exercise.text for exercise in read_sheet(path).exercises] == ["1+1", "2+2"]


def test_doubt_names_the_sheet(path):
    write(path, {"Mon": [["Question"], ["1+1"]], "Tue": [["Question", "Problem"], [1, "2+2"]]})
    with pytest.raises(InputError, match="Sheet 'Tue': Several columns"):
        read_sheet(path)


def test_a_far_off_cell_is_refused_quickly(path):
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        page.write_column("A1", ["Question", "1+1"])
        page.write("A500000", "x")
    with pytest.raises(TooLarge, match="spans more than"):
        read_sheet(path, max_unpacked_bytes=100_000)
