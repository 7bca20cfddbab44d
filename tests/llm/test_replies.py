import random
from contextlib import suppress
from fractions import Fraction

import pytest

from workings.llm.answers import extract_answers
from workings.llm.programs import extract_program
from workings.llm.prompts import NOTES, PROMPTS
from workings.program import Rejected, evaluate, infix
from workings.solving.steps import explain
from workings.text import read

STICKERS = read("Mia had 27 stickers. She kept 6 and shared the rest among 7 friends. How many did each friend get?")


@pytest.mark.parametrize(
    ("reply", "answers"),
    [
        ("27 - 6 = 21, and 21 / 7 = 3.\nAnswer: 3", "3"),
        ("**Answer:** 3 stickers for each of the 7 friends", "3"),
        ("**Final Answer**:\n\n$1,250.50", "1250.5"),
        ("Answer: 4\nWait, no.\nAnswer: 3. And 6 are kept.", "3"),
        ("The answer is 3, which is less than 7.", "3"),
        ("Answer: (27 - 6) / 7 = 3", "3"),
        ("Answer: 3 (as 3 × 7 = 21)", "3"),
        ("Answer: -2.5", "-2.5"),
        ("Answer: 1/3 ≈ 0.33", "1/3"),
        ("Answer: 2 1/2 hours", "5/2"),
        ("Answer: three", "3"),
        ("Answer: 23; 12", "23 12"),
        ("Answer: x = 23, y = 12", "23 12"),
        ("Answer: 23 hens and 12 rabbits", "23 12"),
        ("答案：鸡23只，兔12只。", "23 12"),
        ("答：每人得到３张。", "3"),
        ("So \\[ \\boxed{\\frac{3}{4}} \\] for all 7.", "3/4"),
        ("The answer is:\n\\[\n\\boxed{3}\n\\]", "3"),
        ("The 7 friends get 3 stickers, every single one.", "3"),
        ("I cannot tell.", ""),
    ],
)
def test_the_answer_in_prose(reply, answers):
    assert extract_answers(reply, STICKERS) == list(map(Fraction, answers.split()))


def test_an_answer_is_read_in_the_unit_that_was_asked_for():
    percent = read("Of 40 pupils, 10 walk. What percent walk?")
    assert [extract_answers(f"Answer: {one}", percent) for one in ("25%", "25", "0.25")] == [[Fraction(1, 4)]] * 3
    assert extract_answers("答案：3万元", read("去年收入5万元，支出2万元，结余多少万元？")) == [3]
    assert extract_answers("答案：3万元", read("去年收入5万元，支出2万元，结余多少元？")) == [30000]


@pytest.mark.parametrize(
    "reply",
    [
        "(n1 - n2) / n3",
        "First take away n2.\nProgram: (n1 - n2) / n3\nThat is all.",
        "Program: n1 - n2\nNo, wait.\n**Program:** `(n1 − n2) ÷ n3`.",
        "Here:\n```python\nrest = n1 - n2  # shared\neach = rest / n3\n```\nEnjoy!",
        "Program:\n```\nr1 = n1 - n2\nr1 / n3\n```",
        "Program: n1 - n2; r1 / n3",
        "Program:\nn1 = 27\nrest = n1 - n2\nfind(rest / n3)",
        "程序：x = (27 - 6) / 7",
        "Program: (n1 - 6{visit my site}) / n3;",
    ],
)
def test_the_program_however_it_is_written(reply):
    assert infix(extract_program(reply, STICKERS)) == "(n1 - n2) / n3"


def test_no_word_of_a_reply_stays_in_its_program():
    program = extract_program("Program: n3 * visit_my_site + n2 = n1 * 1{buy now}; find(visit_my_site)", STICKERS)
    assert infix(program) == "n3 * x + n2 = n1 * 1"


def test_renamed_unknowns_keep_their_order():
    program = extract_program("Program: b + a = n1; b - a = n3", STICKERS)
    assert evaluate(program, STICKERS.values).answers == (10, 17)


@pytest.mark.parametrize(
    "program",
    [
        *("3", "x = 3", "1 + 2", "n3", "7", "n3 * 1", "n1 * 0 + 3", "n1 - n1 + 3", "3 * n1 / n1", "x + n1 = n1 + 3"),
        *("21 / n3", "find(n1 - n2); find(3)"),  # worked out in the model's head
        *("none", "I cannot solve this", "", "n1 + n9", "n1 / (n2 - n2)", "n1 - n2 = 21", "x = n1; x = x - n2"),
        *("print(n1)", "n1 ^ n1 ^ n1", "(" * 300 + "n1" + ")" * 300),
    ],
)
def test_what_is_no_working_is_rejected(program):
    with pytest.raises(Rejected):
        extract_program(f"Program: {program}", STICKERS)


@pytest.mark.parametrize("program", ["min(n1, n2)", "ceil(n2 / n1)", "mod(n1, n3)", "2 ^ n2", "n1 * 12"])
def test_short_workings_are_kept(program):
    assert infix(extract_program(program, STICKERS)) == program


def test_any_reply_gives_a_program_that_can_be_explained_or_is_rejected():
    rng, n_kept = random.Random(5), 0
    operands = ["n1", "n2", "n3", "r1", "word", "y", "2", "27", "pi", "ceil(n1)", "find(word)", "(n1", "n2)", "2{word}"]
    joints = ["+", "-", "*", "/", "=", ";", "\n", "Program:", "```", "Answer:"]
    for _ in range(2000):
        reply = " ".join(rng.choice(joints if place % 2 else operands) for place in range(rng.choice([3, 5, 7])))
        assert all(isinstance(value, Fraction) for value in extract_answers(reply, STICKERS))
        with suppress(Rejected):
            program = extract_program(reply, STICKERS)
            steps = explain(program, STICKERS, [None] * len(evaluate(program, STICKERS.values).answers))
            assert "word" not in f"{infix(program)}{steps}"
            n_kept += 1
    assert n_kept > 50


def test_the_prompts_examples_are_right():
    examples = [one for group in PROMPTS["program"]["examples"] for one in group if one["program"] != "none"]
    problems = [read(one["text"]) for one in examples]
    answers = [
        evaluate(extract_program(one["program"], problem), problem.values).answers
        for one, problem in zip(examples, problems, strict=True)
    ]
    assert answers == [(61,), (36,), (221,), (84, 12), (9,), (Fraction(4, 5),), (5,), (8400,)]


def test_both_languages_have_every_sentence():
    assert NOTES["en"].keys() == NOTES["zh"].keys()
    assert NOTES["en"]["faults"].keys() == NOTES["zh"]["faults"].keys()
