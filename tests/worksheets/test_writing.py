import csv
import datetime
import itertools
import json
import random

import openpyxl
import pytest

import workings
from workings import InputError
from workings.worksheets import Added, Exercise, Sheet, check_out, read_sheet, solve_sheet, write_sheet
from workings.worksheets.cells import as_shown

SOLVER = workings.load()


def solved(columns, *rows):
    """The problem is each row's first cell."""
    exercises = [Exercise(number, row[0], None, row) for number, row in enumerate(rows, 1)]
    return columns, solve_sheet(SOLVER, Sheet(columns, exercises, len(rows)))


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_own_columns_stay_intact_beside_the_added_ones(tmp_path):
    for name in ("key.csv", "key.jsonl"):
        write_sheet(
            tmp_path / name, *solved(["题目", "Answer", "status", "", "status"], ("2 - 7 =", "5", "new", "x", "y"))
        )
    assert (tmp_path / "key.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    header, row = csv_rows(tmp_path / "key.csv")
    assert header[:6] == ["题目", "Answer", "status", "", "status", "answer (2)"]
    assert row[:7] == ["2 - 7 =", "5", "new", "x", "y", "-5", "-5"] and row[header.index("status (2)")] == "solved"
    line = json.loads((tmp_path / "key.jsonl").read_text("utf-8"))
    assert (line["status"], line["columns"]) == (
        "solved",
        {"Answer": "5", "status": "new", "D": "x", "status (2)": "y"},
    )


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1+1", "{=1+1}", "<r>&</r>", "http://a.test"])
def test_text_never_becomes_a_formula(tmp_path, text):
    for name in ("key.csv", "key.xlsx"):
        write_sheet(tmp_path / name, *solved(["Question", text], (text, "-4.5")))
    guarded = text if text[0] in "{<h" else f"'{text}"
    header, row = csv_rows(tmp_path / "key.csv")
    assert (header[1], *row[:2]) == (guarded, guarded, "-4.5")
    page = openpyxl.load_workbook(tmp_path / "key.xlsx").active
    cells = [(page[place].value, page[place].data_type) for place in ("B1", "A2", "B2")]
    assert cells == [(text, "s"), (text, "s"), (-4.5, "n")]


def test_xlsx_keeps_kinds_of_value_and_says_where_it_cuts(tmp_path):
    day = datetime.datetime(2025, 1, 2)
    row = ("1+1", as_shown(0.5, "0%"), "007", "1.10", "110101201501020011", day, True, None, "x" * 40_000)
    write_sheet(tmp_path / "key.xlsx", *solved(list("qabcdefgh"), row))
    cells = openpyxl.load_workbook(tmp_path / "key.xlsx").active[2]
    assert [cell.value for cell in cells[:8]] == ["1+1", 0.5, *row[2:8]]
    assert cells[1].number_format == "0%" and cells[8].value.endswith("from 40,000 characters]")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_key_reads_back_as_it_was_written(tmp_path, suffix):
    rng = random.Random(0)
    rows = [tuple("".join(rng.choices('=+-@,;"\n <&题', k=6)) + "x" for _ in range(2)) for _ in range(200)]
    write_sheet(tmp_path / f"key{suffix}", *solved(["Question", "note"], *rows))
    assert [exercise.cells[:2] for exercise in read_sheet(tmp_path / f"key{suffix}").exercises] == rows


def test_the_page_is_escaped_and_in_the_sheets_language(tmp_path):
    tag = "<script>x</script>"
    write_sheet(tmp_path / "key.html", *solved(["题目", tag], ("计算 12 + 7 =", tag), ("你好<b>", "")), title=tag)
    page = (tmp_path / "key.html").read_text("utf-8")
    assert "<script" not in page and "<b>" not in page and page.count("&lt;script&gt;") == 4
    assert '<html lang="zh">' in page and "<strong>19</strong>" in page and "未解答 <strong>1</strong>" in page


def test_another_command_adds_its_own_columns(tmp_path):
    added = Added({"verdict": lambda solution: "right"}, solution=lambda solution: solution)
    for name in ("key.csv", "key.html"):
        write_sheet(tmp_path / name, *solved(["Question"], ("1+1",)), added)
    assert csv_rows(tmp_path / "key.csv") == [["Question", "verdict"], ["1+1", "right"]]
    assert "<dt>verdict</dt><dd>right</dd>" in (tmp_path / "key.html").read_text("utf-8")


@pytest.mark.parametrize("suffix", [".xlsx", ".csv", ".jsonl", ".html", ".txt"])
def test_an_interrupted_run_leaves_the_old_file(tmp_path, suffix):
    def results():
        yield from solved(["Question"], *[("1+1",)] * 120)[1]
        raise KeyboardInterrupt

    (out := tmp_path / f"key{suffix}").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_sheet(out, ["Question"], results())
    assert (list(tmp_path.iterdir()), out.read_text()) == ([out], "old")


def test_the_input_is_safe_under_another_name(tmp_path):
    (source := tmp_path / "a.csv").write_text("1+1")
    (tmp_path / "b.csv").symlink_to(source)
    with pytest.raises(InputError, match="overwrite the input"):
        check_out(tmp_path / "b.csv", source)


def test_solving_reads_only_a_little_ahead_even_of_faulty_rows():
    numbers = itertools.count()
    endless = (Exercise(number, "1+1", "bad" if number else None) for number in numbers)
    first = itertools.islice(solve_sheet(SOLVER, Sheet([], endless, None)), 2)
    assert [(solution.id, solution.status) for _, solution in first] == [(0, "solved"), (1, "error")]
    assert next(numbers) < 2000
