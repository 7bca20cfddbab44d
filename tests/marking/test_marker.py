"""The mark that each answer of `cases.toml` gets, and what a mark says."""

import json
import string
import tomllib
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from random import Random

import pytest

from workings import Answer, Solution, solve
from workings.marking import mark
from workings.marking.result import WORDING

CASES = tomllib.loads(Path(__file__).with_name("cases.toml").read_text("utf-8"))
APPLES = CASES["apples"]["text"]


def outcome(one):
    """The verdict, with the key of the sentence that the note opens with."""
    sentences = WORDING[one.solution.language][one.verdict]
    opening = (key for key, sentence in sentences.items() if (one.note or "").startswith(sentence.partition("{")[0]))
    cause = one.slip if one.verdict == "wrong" else next(opening, None)
    return f"{one.verdict}.{cause}" if cause else one.verdict


@pytest.mark.parametrize("name", CASES)
def test_answers_get_their_marks(solved, name):
    case = dict(CASES[name])
    solution = solved(case.pop("text"), case.pop("program", None))
    marks = [(answer, wanted, outcome(mark(solution, answer))) for wanted in case for answer in case[wanted]]
    assert not (missed := [(answer, wanted, got) for answer, wanted, got in marks if got != wanted]), str(missed)


def test_the_json_object(solved):
    solution = solved(APPLES, "n1 - n2")
    assert mark(solution, "26").to_dict() == solution.to_dict() | {
        "verdict": "wrong",
        "note": "This comes from working out 19 + 7 where 19 − 7 is needed. The answer is 12 apples.",
        "slip": "operation_swapped",
        "given": "26",
    }


def test_a_mark_reads_in_the_language_of_the_problem(solved):
    assert str(mark(solved(APPLES, "n1 - n2"), "12")) == "Right."
    assert (
        str(mark(solved("每盒有12支铅笔，5盒一共有多少支？", "n1 * n2"), "60 kg"))
        == "错误。数对了，但单位不对。答案是60支。"
    )


def test_both_languages_have_every_sentence():
    for verdict in ("right", "wrong", "unsure"):
        assert WORDING["en"][verdict].keys() == WORDING["zh"][verdict].keys()


def test_every_slip_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "marking.md").read_text("utf-8")
    assert [slip for slip in WORDING["en"]["wrong"] if f"`{slip}`" not in page] == []


@pytest.mark.parametrize("answer", ["12", "99", ""])
@pytest.mark.parametrize("guess", [False, True])
def test_a_doubtful_solution_marks_nothing(proposing, answer, guess):
    one = mark(solve(APPLES, guess=guess, model=proposing("n1 - n2", 0.4)), answer)
    assert (outcome(one), one.slip) == ("unsure.solver_unsure", None)
    assert "12" not in one.note


def test_a_refusal_gives_its_reason():
    one = mark(solve("How many apples are there?"), "5")
    assert one.verdict == "unsure" and one.note.endswith("The problem has no numbers to work with.")


def test_a_solution_needs_no_program_and_may_have_any_id():
    solution = Solution(APPLES, "solved", answers=(Answer(12, "12", "apples"),))
    assert [mark(replace(solution, id=[1]), answer).verdict for answer in ("12", "26")] == ["right", "wrong"]


def test_a_long_answer_is_not_read(solved):
    assert outcome(mark(solved("5 + 7 ="), "12 " * 400)) == "unsure.too_long"


def test_an_answer_is_text(solved):
    with pytest.raises(TypeError, match="not int"):
        mark(solved("5 + 7 ="), 12)


def test_a_printed_answer_is_right_and_its_neighbour_is_not():
    random = Random(0)
    for _ in range(300):
        unit = random.choice([None, "apples", "%", "$", "kg", "mA", "km/h", "square cm", "元", "个", "kWh", "Ω"])
        value = Fraction(random.randint(-999, 99999), random.choice([1, 1, 2, 3, 7, 8, 100]))
        answer, other = Answer.of(value, unit), Answer.of(value + 1, unit)
        solution = Solution("What is it?", "solved", answers=(answer,))
        assert mark(solution, str(answer)).verdict == "right", answer
        assert mark(solution, str(other)).verdict == "wrong", (answer, other)


def test_any_text_gets_a_verdict(solved):
    random = Random(0)
    pieces = [
        *string.punctuation,
        *"0123456789 π√±…元角分个答余万十半折İ\ue000\ud800\n",
        " or ",
        " r ",
        "h",
        "min",
        "x",
        "e9",
        "(1)",
        "(2)",
    ]
    names = ("apples", "price_zh", "parts", "asked_to_round", "fraction")
    for solution in (solved(CASES[name]["text"], CASES[name]["program"]) for name in names):
        for _ in range(300):
            one = mark(solution, "".join(random.choices(pieces, k=random.randint(1, 12))))
            assert one.verdict == "right" or one.note
            json.dumps(one.to_dict())
