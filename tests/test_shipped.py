"""The shipped model, end to end, on model-written problems that it was not trained on."""

import pytest

import workings
from workings.data.rows import read_rows
from workings.data.scoring import score
from workings.solving.stored import SHIPPED

PROBLEMS = {
    "Mia had 27 stickers. She kept 6 and shared the rest equally among 7 friends. How many did each friend get?": "3",
    "A coat costs $40 and is 25% off. How much does it cost now?": "$30",
    "The sum of two numbers is 50 and their difference is 8. Find the larger number.": "29",
    "一本书有一百二十页，小明看了它的三分之一，还剩多少页？": "80页",
    "一件衣服原价200元，打八折出售，现价多少元？": "160元",
    "A lamp marked 220 V 40 W is connected to 110 V. What is its actual power?": "10 W",
}
HARDER = {
    "A van holds 8 children. How many vans are needed for 30 children?": "4 vans",
    "Of 40 pupils, 10 walk to school. What percent of the pupils walk?": "25%",
    "五(2)班有男生23人，女生比男生少4人，全班有多少人？": "42人",
}


@pytest.mark.parametrize(("text", "answer"), PROBLEMS.items())
def test_everyday_problems(text, answer):
    solution = workings.solve(text)
    assert (solution.status, [str(answer) for answer in solution.answers]) == ("solved", [answer])


@pytest.mark.parametrize(("text", "answer"), HARDER.items())
def test_a_harder_problem_is_answered_rightly_or_not_at_all(text, answer):
    assert [str(answer) for answer in workings.solve(text).answers] in ([answer], [])


def test_a_solution_does_not_depend_on_its_batch():
    for together, alone in zip(workings.solve_many(PROBLEMS), map(workings.solve, PROBLEMS), strict=True):
        assert (together.steps, together.confidence) == (alone.steps, pytest.approx(alone.confidence, abs=2e-4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Tom has 5 apples and buys some more. How many apples does he have now?", "missing value"),
        ("Add " + ", ".join(map(str, range(3, 50))) + ". What is the total?", "47 numbers; the limit is 40"),
        ("小明有3个苹果，" + "他喜欢吃酸甜苦辣，" * 70 + "还剩几个？", "最多384个"),
    ],
)
def test_refusals(text, cause):
    solution = workings.solve(text)
    assert solution.status == "refused"
    assert cause in solution.reason


def test_reading_and_the_model_still_fit_each_other():
    solver = workings.load()
    summary, _ = score(solver.proposer, solver.calibration, read_rows(SHIPPED.parents[1] / "data/written/valid.jsonl"))
    assert summary["answer_accuracy"] > 0.69
    assert summary["precision"] > 0.9


def test_it_is_small():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 45e6
