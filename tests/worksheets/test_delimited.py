import csv
import io
import random

import pytest

from workings import InputError

CATS = "Al has 3 cats, and gets 2. How many now?"
PENS = "每盒有12支铅笔，5盒一共有多少支？"


def texts(sheet):
    return [exercise.text for exercise in sheet.exercises]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gbk"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_title_and_empty_rows_change_nothing(sheet_of, encoding, delimiter):
    rows = [["三年级 练习"], [], ["题号", " 题目 ", "班级"], ["1", PENS, "007"], ["", "", ""], ["2", CATS, "a\nb"]]
    csv.writer(file := io.StringIO(), delimiter=delimiter).writerows(rows)
    sheet = sheet_of("a.csv", file.getvalue().encode(encoding))
    assert (sheet.columns, sheet.total, sheet.title) == (rows[2], 2, "三年级 练习")
    assert list(sheet.exercises) == [("1", PENS, None, tuple(rows[3])), ("2", CATS, None, tuple(rows[5]))]


@pytest.mark.parametrize("heading", ["Question", "PROBLEM", "questions:", "Question Text", "题目（必填）", "ｔｅｘｔ"])
def test_the_problems_column_is_known_by_its_heading(sheet_of, heading):
    assert texts(sheet_of("a.csv", f"Exercises\nExercise,3\nQuestion #,{heading}\n1,12 + 7 =\n")) == ["12 + 7 ="]


@pytest.mark.parametrize(
    ("content", "candidates", "column"),
    [
        ("Problem,Question\n1,2+2=\n", "Several.*--column.*A 'Problem', B 'Question'", "question"),
        ("Question,Question\n1,2+2=\n", "A 'Question', B 'Question'", "B"),
        ("Week 3\nNr;Aufgabe\n1;2+2=\n", "No column.*A 'Nr', B 'Aufgabe'", "aufgabe"),
        ("Nr,Aufgabe\n1,2+2=\n", "A 'Nr', B 'Aufgabe'", "2"),
        ("1,2+2=\n", r"A '1', B '2\+2='", "b"),
    ],
)
def test_doubt_lists_the_candidates_and_column_settles_it(sheet_of, content, candidates, column):
    with pytest.raises(InputError, match=candidates):
        sheet_of("a.csv", content)
    assert texts(sheet_of("a.csv", content, column)) == ["2+2="]
    with pytest.raises(InputError, match="No column is called 'nothing'"):
        sheet_of("a.csv", content, "nothing")


def test_other_columns_are_found_by_the_same_rules(sheet_of):
    sheet = sheet_of("a.csv", "Question,ANSWERS,Pupil\n1+1=,2,Al\n")
    assert (sheet.find_column(["answer"]), sheet.find_column(["answer"], "pupil")) == (1, 2)
    with pytest.raises(InputError, match=r"--mark.*C 'Pupil'"):
        sheet.find_column(["mark"], option="--mark")


@pytest.mark.parametrize("header", ["", "Question\n"])
def test_one_column_keeps_its_commas_and_needs_no_header(sheet_of, header):
    assert texts(sheet_of("a.csv", f'{header}12 + 7 =\n{CATS}\n"1,200 + 5 ="\n')) == ["12 + 7 =", CATS, "1,200 + 5 ="]


def test_problems_above_a_section_heading_are_not_taken_for_a_title(sheet_of):
    assert texts(sheet_of("a.csv", f"12 + 7 =\nProblems\n{PENS}\n")) == ["12 + 7 =", "Problems", PENS]


def test_a_bad_row_is_marked_and_the_rest_go_on(sheet_of):
    content = 'sep=,\nid,text\na,5 + 1,200 =\nb,"3 + 3 =\nc,4 + 4 =\nd,"5 +\n5 ="\ne,\nf\ng,"Big" sum: 6 + 6 =\n'
    rows = {exercise.id: exercise for exercise in sheet_of("a.csv", content).exercises}
    assert "more cells" in rows["a"].fault and rows["a"].cells == ("a", "5 + 1", "200 =")
    assert "never closed" in rows["b"].fault
    assert "no problem" in rows["e"].fault and "no problem" in rows["f"].fault
    sound = {name: row.text for name, row in rows.items() if not row.fault}
    assert sound == {"c": "4 + 4 =", "d": "5 +\n5 =", "g": '"Big" sum: 6 + 6 ='}


def test_the_encoding_is_judged_past_a_long_ascii_start(sheet_of):
    content = "Question\n" + f"{'1 + ' * 500}1\n" * 200 + f"{PENS}\n"
    assert texts(sheet_of("a.csv", content.encode("gbk")))[-1] == PENS


def test_a_damaged_byte_far_down_marks_only_its_row(sheet_of):
    *sound, last = sheet_of("a.csv", f"题目\n{f'{PENS * 30}{chr(10)}' * 200}".encode() + b"1\xff2 + 3 =").exercises
    assert "damaged" in last.fault and not any(exercise.fault for exercise in sound)


@pytest.mark.parametrize("seed", range(30))
def test_any_cells_come_back_as_written(sheet_of, seed):
    rng = random.Random(seed)
    rows = [tuple("x" + "".join(rng.choices(',;\t|"\n 0题=', k=rng.randrange(8))) for _ in range(3)) for _ in range(6)]
    csv.writer(file := io.StringIO(), delimiter=rng.choice(",;\t|")).writerows([("", "Question", ""), *rows])
    assert [exercise.cells for exercise in sheet_of("a.csv", file.getvalue()).exercises] == rows
