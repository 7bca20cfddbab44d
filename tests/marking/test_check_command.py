import csv
import datetime
import json

import openpyxl
import pytest

SHEET = "Name,Question,Answer\nAnn,12 + 7 =,19\nBo,12 + 7 =,5\nCy,,4\nDi,1 ÷ 2 =,\nEd,How many?,3\n"


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "class.csv").write_text(SHEET, "utf-8")
    return path


def test_a_right_answer(command):
    assert command("check", "12 + 7 =", "--answer", "19") == (0, "Right.\n", "")


def test_a_wrong_answer_is_shown_the_steps(command):
    status, output, _ = command("check", "-12 + 7 =", "--answer", "-19")
    assert status == 0 and output.startswith("Wrong. This comes from") and "+ 7 = -5" in output


@pytest.mark.parametrize(
    ("text", "answer", "solver_status"), [("How many?", "3", "refused"), ("1 + 1 =", "?", "solved")]
)
def test_unsure_exits_with_1(command, text, answer, solver_status):
    status, output, _ = command("check", text, "--answer", answer, "--json")
    (row,) = rows(output)
    assert (status, row["verdict"], row["status"], row["given"]) == (1, "unsure", solver_status, answer)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give a problem"),
        (["1 + 1 ="], "--answer"),
        (["--answer", "2"], "Give a problem"),
        (["--anser"], "no option --anser"),
        (["--file", "a.csv", "--answer", "2"], "not both"),
        (["1 + 1 =", "--answer", "2", "--out", "a.csv"], "go with --file"),
    ],
)
def test_bad_usage(command, arguments, message):
    status, output, error = command("check", *arguments)
    assert (status, output) == (2, "") and message in error


def test_every_row_comes_back_in_order(command, sheet):
    status, output, error = command("check", "--file", sheet, "--json")
    assert [
        (row["id"], row["columns"]["Name"], row["status"], row["verdict"], row["slip"]) for row in rows(output)
    ] == [
        (2, "Ann", "solved", "right", None),
        (3, "Bo", "solved", "wrong", "operation_swapped"),
        (4, "Cy", "error", "unsure", None),
        (5, "Di", "solved", "wrong", "blank"),
        (6, "Ed", "refused", "unsure", None),
    ]
    assert (status, error) == (0, "right: 1, wrong: 2, unsure: 2\n")


def test_the_printed_sheet_shows_each_pupils_answer(command, sheet):
    assert command("check", "--file", sheet)[1].startswith("[2] 12 + 7 =\n19 → Right.\n\n[3] 12 + 7 =\n5 → Wrong.")


def test_the_marked_sheet_keeps_its_columns(command, sheet, tmp_path):
    assert command("check", "--file", sheet, "--out", tmp_path / "marked.csv")[:2] == (0, "")
    header, first, *_ = csv.reader((tmp_path / "marked.csv").read_text("utf-8-sig").splitlines())
    assert header == ["Name", "Question", "Answer", "verdict", "note", "slip", "right answer"]
    assert first == ["Ann", "12 + 7 =", "19", "right", "", "", "19"]


def test_the_input_is_never_overwritten(command, sheet):
    assert command("check", "--file", sheet, "--out", sheet)[0] == 2
    assert sheet.read_text("utf-8") == SHEET


@pytest.mark.parametrize("header", ["题目,Ann,Bo", "题目,答案,学生答案"])
def test_the_answer_column_is_never_guessed(command, tmp_path, header):
    (path := tmp_path / "class.csv").write_text(f"{header}\n12 + 7 =,19,18\n", "gbk")
    status, output, error = command("check", "--file", path)
    assert (status, output) == (2, "") and "--answer-column" in error and header.split(",")[2] in error
    assert rows(command("check", "--file", path, "--answer-column", "C", "--json")[1])[0]["given"] == "18"


def test_cells_as_a_spreadsheet_stores_them(command, tmp_path):
    cells = [(0.5, "General"), (0.5, "0%"), (0.5, "# ?/?"), (0.7 - 0.2, "General"), (0, "General")]
    cells += [(datetime.date(2027, 1, 2), "d-mmm"), (datetime.time(1, 2), "h:mm")]
    book = openpyxl.Workbook()
    book.active.append(["Problem", "Student's answer"])
    for row, (value, number_format) in enumerate(cells, 2):
        book.active.append(["1 ÷ 2 =", value])
        book.active.cell(row, 2).number_format = number_format
    book.save(tmp_path / "class.xlsx")
    marks = rows(command("check", "--file", tmp_path / "class.xlsx", "--json")[1])
    assert [row["verdict"] for row in marks] == ["right"] * 4 + ["wrong", "unsure", "unsure"]
    assert marks[4]["slip"] is None and "is a date" in marks[5]["note"]
