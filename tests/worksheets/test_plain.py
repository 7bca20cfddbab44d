import pytest

from workings.worksheets import read_sheet


@pytest.mark.parametrize(
    "problems",
    [
        [
            "Al has 3 cats and gets 2. How many now?",
            "Hello there.",
            "3 + 4",
            "5 × 6 =",
            "小明有3只猫，又买2只，共几只？",
        ],
        [
            "Al has 3 cats.\nHe gets 2 and loses 1. How many now?",
            "Bo has 4 dogs and gives 1 to\nMary. How many\nare left?",
        ],
        ["Grade 4 Maths, page 12", "Al has 5 cats. How many are left\nif he loses 2.", "x + y = 5\nx - y = 1"],
        ["二、应用题（每题5分）", "3×4=", "½ + ¼ ="],
        ["3×4=", "5×6="],
        ["Worksheet 4", "1. Al has 3 cats\nand gets 2. How many?", "2) Bo has 4 dogs.", "3. Find 2% of 50."],
        ["1、小明有3只猫，\n又买2只，共多少\n只？", "2、一本书30页，看了10页，还剩几页？"],
        ["How many cats are there if Al has 3 cats and\nBo has 4 cats?", "Find the area of a square of side 3 cm"],
    ],
)
@pytest.mark.parametrize("gap", ["\n", "\n\n", "\r\n"])
def test_plain_text_splits_into_whole_problems(tmp_path, problems, gap):
    (tmp_path / "sheet.txt").write_bytes(gap.join(problems).encode())
    assert [exercise.text for exercise in read_sheet(tmp_path / "sheet.txt").exercises] == problems


@pytest.mark.parametrize(
    "problems",
    [
        ["1. Al has 3 cats.\n(a) How many legs have they?\n(b) If 1 leaves, how many stay?", "2. 3 + 4 ="],
        ["一本书有30页。\n（1）看了10页，还剩几页？\n（2）每天看5页，几天看完？"],
        ["(1) Al has 3 cats and gets 2. How many now?", "(2) Bo has 4 dogs and loses 1. How many now?"],
    ],
)
def test_parts_stay_with_the_facts_that_they_ask_about(sheet_of, problems):
    assert [exercise.text for exercise in sheet_of("sheet.txt", "\n".join(problems)).exercises] == problems
