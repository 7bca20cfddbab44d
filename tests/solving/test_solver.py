"""Everything after the network, with programs proposed by hand."""

import json
from random import Random

import pytest

from workings import InputError, Solver, solve
from workings.program import parse
from workings.solving.confidence import PRECISION, UNCALIBRATED, Calibration, calibrate
from workings.solving.proposer import Candidate, Proposal
from workings.solving.stored import Manifest
from workings.text import read

APPLES = "Ann has 27 apples and gives 6 to Tom. How many apples are left?"


class Fixed:
    def __init__(self, candidates, answerable):
        self.proposal = Proposal([Candidate(parse(text), chance) for text, chance in candidates.items()], answerable)

    def propose(self, problems):
        return [self.proposal] * len(problems)


def solved(text, candidates, guess=False, answerable=1.0):
    candidates = {candidates: 0.99} if isinstance(candidates, str) else candidates
    calibration = Calibration({"probability": 1}, 0.8)
    return solve(text, guess=guess, model=Solver("fixed", lambda: Fixed(candidates, answerable), calibration))


def no_model():
    raise AssertionError("the model is not needed here")


def test_the_json_object():
    assert solved(APPLES, "n1 - n2").to_dict() == {
        "id": None,
        "text": APPLES,
        "status": "solved",
        "confidence": 0.99,
        "solver": "fixed",
        "reason": None,
        "answers": [{"value": 21, "exact": "21", "unit": "apples"}],
        "program": "n1 - n2",
        "steps": [
            {
                "text": "Subtract 6 (“gives 6 to Tom”) from 27 (“Ann has 27 apples”).",
                "formula": "27 − 6 = 21",
                "value": 21,
                "unit": "apples",
            }
        ],
    }


def test_candidates_with_the_same_answer_add_up():
    solution = solved(APPLES, {"n1 - n2": 0.1, "n1 + n2": 0.45, "n2 + n1": 0.4})
    assert (solution.status, solution.answers[0].value, solution.confidence) == ("solved", 33, 0.85)


def test_doubt_refuses_unless_a_guess_is_wanted():
    refused, guessed = (solved(APPLES, {"n1 - n2": 0.6}, guess) for guess in (False, True))
    assert (refused.status, refused.answers, refused.steps, refused.program) == ("refused", (), (), None)
    assert "confidence 60%" in refused.reason
    assert (guessed.status, guessed.answers[0].value) == ("guess", 21)
    assert "missing value" in solved(APPLES, {"n1 - n2": 0.6}, answerable=0.1).reason


@pytest.mark.parametrize(
    ("text", "program", "cause"),
    [
        (APPLES, "n2 - n1", "negative"),
        (APPLES, "n1 / (n2 - n2)", "divides by zero"),
        ("Hens and cats have 10 heads and 50 legs. How many cats?", "x + y = n1; 2x + 4y = n2; find(y)", "negative"),
        ("A triangle has angles of 120 and 130 degrees. How many degrees is the other?", "180 - n1 - n2", "negative"),
        (APPLES, "12 * 2", "none of the problem's numbers"),
        ("A bus holds 40 people. How many buses do 90 people need?", "n2 / n1", "not be whole"),
        ("有90人，每辆车坐40人，需要几辆车？", "n1 / n2", "没有找到合理的答案"),
    ],
)
def test_an_impossible_candidate_is_not_even_a_guess(text, program, cause):
    solution = solved(text, program, guess=True)
    assert solution.status == "refused"
    assert cause in solution.reason


def test_an_impossible_candidate_gives_way_to_the_next():
    assert solved(APPLES, {"n2 - n1": 0.7, "n1 - n2": 0.3}, guess=True).answers[0].value == 21


def test_a_temperature_may_be_negative():
    assert solved("It is 3 degrees and falls 8 degrees. How many degrees is it now?", "n1 - n2").answers[0].value == -5


def test_one_answer_does_not_settle_two_questions():
    assert "several things" in solved("A bed is 9 m by 4 m. Find its area and its perimeter.", "n1 * n2").reason


def test_each_part_gets_its_own_answer_and_steps_are_numbered_through():
    solution = solved(
        "A pen is $3 and a box is $4. (a) What do 5 sets cost? (b) What do 6 sets cost?", "(n1 + n2) * n3"
    )
    assert [answer.value for answer in solution.answers] == [35, 42]
    assert solution.program == "find((n1 + n2) * n3); find((n1 + n2) * n4)"
    assert [step.text[:3] for step in solution.steps] == ["(a)", "Mul", "(b)", "Mul"] and "(step 3)" in solution.steps[
        3
    ].text


@pytest.mark.parametrize(
    ("text", "values"),
    [("计算：(1) 36÷4+7= (2) 2.5×8-3=", [16, 17]), ("Solve (a) 3x + 4 = 19 (b) 2x - 7 = 11", [5, 9])],
)
def test_parts_may_be_written_in_symbols(text, values):
    solution = solved(text, "n1")
    assert (solution.status, [answer.value for answer in solution.answers]) == ("solved", values)


def test_a_problem_about_a_negative_number_does_not_get_the_positive_root():
    assert solved("The square of a negative number is 49. What is it?", "x ^ 2 = n1").status == "refused"


def test_a_long_run_of_digits_is_quoted_without_backtracking():
    assert solved(f"小明的号码是{'7' * 200}他有5个苹果，吃了3个，还剩几个？", "n2 - n3").answers[0].value == 2


def test_a_system_answers_only_what_is_asked():
    text = "Two numbers add up to 14, and the first is 3 times the second. Find the second."
    solution = solved(text, "x + y = n2; x = n3 * y; find(y)")
    assert [answer.exact for answer in solution.answers] == ["7/2"]
    formulas = [step.formula for step in solution.steps]
    assert formulas == ["x + y = 14", "x = 3y", "x − 3y = 0", "4y = 14", "y = 3.5", "x = 10.5"]


def test_steps_in_chinese_with_a_percentage():
    solution = solved("五(2)班有40人，今天到了38人，出勤率是多少？", "n2 / n1")
    assert str(solution) == (
        "1. 用38（“今天到了38人”）除以40（“五(2)班有40人”）。\n   38 ÷ 40 = 0.95\n"
        "2. 化成百分数。\n   0.95 = 95%\n答案: 95%  (置信度 99%)"
    )


def test_steps_cite_facts_and_earlier_steps():
    steps = solved("A film lasts 2 hours and 15 minutes. How many minutes is that?", "n1 * 60 + n2").steps
    assert "60 (minutes in an hour)" in steps[0].text
    assert "120 (step 1)" in steps[1].text


def test_a_repeated_value_is_tied_to_both_its_places():
    (step,) = solved("Al has 5 cats. Bo has 5 dogs. How many pets are there?", "n1 + n1").steps
    assert step.text == "Add 5 (“Al has 5 cats”) and 5 (“Bo has 5 dogs”)."


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("12 + 7 × 3 =", ["33"]),
        ("What is 6 ÷ 1/2?", ["12"]),
        ("3 x 4 = ?", ["12"]),
        ("-3^2 + 1", ["-8"]),
        ("7 -5", ["2"]),
        ("(5) + 2 * (3)", ["11"]),
        ("计算：(1/2)+(1/3)=（ ）", ["5/6"]),
        ("3.6×10^6 ÷ 1,200 =", ["3000"]),
        ("1 1/2 + ½", ["2"]),
        ("8 + ___ = 15", ["7"]),
        ("Solve 2x + 3 = 11", ["4"]),
        ("If x + y = 10 and x - y = 2, find y.", ["4"]),
        ("2^0.5", [None]),
        ("计算：5/9÷25/18", ["2/5"]),
        ("3^2×10^2", ["900"]),
        ("8÷2×10²", ["400"]),
        ("6×10^6 ÷ 2×10^3", ["3000"]),
        ("12/3/2", ["2"]),
        ("What is 12/4?", ["3"]),
        ("(3)(4+5)", ["27"]),
        ("2^{10}", ["1024"]),
        ("3 x (4+1) = 5 x ?", ["3"]),
        ("3 x ___ = 12", ["4"]),
        ("Solve for y: x + y = 10, x - y = 2", ["4"]),
        ("x + y = 10\nx - y = 2", ["6", "4"]),
        ("Solve 2x -5 = 3 for x", ["4"]),
        ("If x = 3, 2x + 1 = ?", ["7"]),
        ("x:3=4:6", ["2"]),
        ("x^2 + x - 6 = 0", ["2", "-3"]),
    ],
)
def test_written_formulas_need_no_model(text, exact):
    solution = solve(text, model=Solver("none", no_model, UNCALIBRATED))
    assert (solution.status, [answer.exact for answer in solution.answers]) == ("solved", exact)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("How many apples are there?", "no numbers"),
        ("Tom has 3 apples and 4 pears.", "no question"),
        ("小明有3个苹果。", "没有问题"),
        ("Marie a 5 pommes. Elle en donne 2. Combien en reste-t-il ?", "language"),
        ("How many is 1 more? " * 101, "2020 characters; the limit is 2000"),
        ("5 / 0 =", "divides by zero"),
        ("Solve x^2 + y^2 = 25, x - y = 1", "more than one solution"),
    ],
)
def test_quick_refusals_name_the_cause(text, cause):
    solution = solve(text, model=Solver("none", no_model, UNCALIBRATED))
    assert solution.status == "refused"
    assert cause in solution.reason


def test_whatever_is_proposed_or_typed_ends_in_a_solution_whose_steps_reach_its_answers():
    random = Random(0)

    def expression(leaves, depth=2):
        if not depth or random.random() < 0.35:
            return random.choice(leaves)
        form = random.choice(["({} + {})", "({} - {})", "{} * {}", "{} / {}", "({}) ^ 2", "ceil({})", "min({}, {})"])
        return form.format(expression(leaves, depth - 1), expression(leaves, depth - 1))

    def program(numbers):
        leaves = [*numbers, *"xy"[: random.randint(0, 2)]]
        equations = [f"{expression(leaves)} = {expression(leaves)}" for _ in range(random.randint(0, 2))]
        return equations, leaves

    answered = 0
    for _ in range(600):
        equations, leaves = program(["n1", "n2", "0", "1"])
        proposed = "; ".join([*equations, *(f"find({expression(leaves)})" for _ in range(random.randint(1, 2)))])
        equations, leaves = program(["7", "2/3", "0.5"])
        for text in (
            "A is 12 and B is 1/3. What is C?",
            "甲是12，乙是30%，丙是百分之几？",
            ", ".join(equations) or expression(leaves),
        ):
            solution = solved(text, proposed, guess=True)
            json.dumps(solution.to_dict(), allow_nan=False)
            assert str(solution)
            if solution.answers:
                answered += 1
                assert solution.answers[0].value in [
                    pytest.approx(step.value) for step in solution.steps if step.value is not None
                ]
    assert answered > 300


def test_calibration_corrects_overconfidence_and_keeps_its_precision():
    random = Random(0)

    def sample():
        signs = [{"bias": 1, "probability": random.uniform(-4, 9)} for _ in range(4000)]
        truth = Calibration({"bias": -1, "probability": 0.6}, 0)
        return signs, [random.random() < truth.confidence(row) for row in signs]

    fitted = calibrate(*sample())
    assert fitted.weights == pytest.approx({"bias": -1, "probability": 0.6}, abs=0.12)
    answered = [right for row, right in zip(*sample(), strict=True) if fitted.confidence(row) >= fitted.threshold]
    assert sum(answered) / len(answered) == pytest.approx(PRECISION, abs=0.02)


def test_a_model_that_is_never_right_never_answers():
    assert calibrate([{"bias": 1, "probability": 5}] * 20, [False] * 20).threshold == 1


def test_a_newer_format_is_named(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        Manifest.load(tmp_path)


ROPE = "A 20 m rope is cut into 3 equal pieces. How many meters is each piece"


@pytest.mark.parametrize(
    ("text", "rounded"),
    [
        (f"{ROPE}? Round to the nearest tenth.", "6.7"),
        (f"{ROPE}, to the nearest meter?", "7"),
        (f"{ROPE}, to the nearest centimeter?", "6.67"),
        (f"{ROPE}? Round down to the nearest 0.5.", "6.5"),
        (f"{ROPE}? Give 3 significant figures.", "6.67"),
        ("A 20 m rope is cut into 3 equal pieces. To the nearest tenth, how many meters is each piece?", "6.7"),
        ("把6.01米长的绳子平均分成3段，每段长多少米？（得数保留两位小数）", "2.00"),
        ("把20米长的绳子平均分成3段（结果精确到0.1），每段长多少米？", "6.7"),
        (f"{ROPE}?", None),
        ("A 21 m rope is cut into 3 equal pieces. How many meters is each piece, to the nearest tenth?", None),
        ("A rope is 20 m long, to the nearest meter. It is cut into 3 equal pieces. How many meters is each?", None),
        ("把20米长的绳子平均分成3段，只保留1段，每段长多少米？", None),
    ],
)
def test_an_answer_is_rounded_only_as_asked(text, rounded):
    solution = solved(text, "n1 / n2")
    (answer,), last = solution.to_dict()["answers"], solution.steps[-1]
    assert answer.get("rounded") == rounded
    assert answer["value"] == solution.steps[0].value
    if rounded:
        assert str(solution.answers[0]).startswith(f"≈ {rounded}")
        assert (last.value, last.formula.count("≈")) == (float(rounded), 1)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("20 ÷ 3 = ? (round to 2 decimal places)", "≈ 6.67"),
        ("Work out 2 / 7 correct to 3 significant figures.", "≈ 0.286"),
        ("Solve 3x = 100. Give your answer to the nearest whole number.", "≈ 33"),
        ("计算 4.8÷2.3（得数保留一位小数）", "≈ 2.1"),
        ("1.55×3.8=（精确到0.1）", "≈ 5.9"),
    ],
)
def test_a_formula_is_rounded_as_asked(text, shown):
    assert [str(one) for one in solve(text, model=Solver("none", no_model, UNCALIBRATED)).answers] == [shown]


@pytest.mark.parametrize(
    ("plain", "instruction"),
    [
        (f"{ROPE}?", " Round your answer to 2 decimal places."),
        ("把20米长的绳子平均分成3段，每段长多少米？", "（得数保留两位小数）"),
        ("灯泡标有220V 100W，正常发光时的电流是多少？", "（结果精确到0.01）"),
    ],
)
def test_the_network_does_not_see_an_instruction_to_round(plain, instruction):
    assert read(plain + instruction).masked == read(plain).masked
    assert read(plain + instruction).values == read(plain).values


SUM_AND_DIFFERENCE = "x + y = n2; x - y = n3"


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("The sum of two numbers is 50 and their difference is 8. Find the larger number.", [29]),
        ("The sum of two numbers is 50 and their difference is 8. What is the smaller one?", [21]),
        ("两个数的和是50，差是8，较小的数是多少？", [21]),
        ("The sum of two numbers is 50 and their difference is 8. Find the larger and the smaller number.", [29, 21]),
        ("The sum of two numbers is 50 and their difference is 8. Find the numbers.", [29, 21]),
    ],
)
def test_a_question_about_the_larger_or_the_smaller_gets_only_that(text, values):
    assert [answer.value for answer in solved(text, SUM_AND_DIFFERENCE, guess=True).answers] == values
