import itertools

import pytest

import workings
from workings.marking import batch, check_each


def problem(number):
    return f"Ann has {number + 10} apples and eats 7. How many apples are left?"


def test_check_solves_and_marks():
    one = workings.check("12 + 7 =", "19")
    assert isinstance(one, workings.Mark) and (one.verdict, one.given) == ("right", "19")


def test_a_class_has_each_problem_solved_once(proposing):
    solver = proposing("n1 - n2")
    pairs = [(problem(number), str(number + 3 + pupil % 2)) for pupil in range(30) for number in range(20)]
    marks = workings.check_many(pairs, model=solver)
    assert [(one.solution.text, one.given) for one in marks] == pairs
    assert [one.verdict for one in marks] == (["right"] * 20 + ["wrong"] * 20) * 15
    assert len(solver.proposer.seen) == 20


def test_only_the_latest_problems_are_remembered(proposing, monkeypatch):
    monkeypatch.setattr(batch, "_PAIRS_AT_ONCE", 1)
    monkeypatch.setattr(batch, "_MOST_REMEMBERED", 2)
    solver = proposing("n1 - n2")
    workings.check_many([(problem(number), "3") for number in (0, 1, 0, 2, 0, 1)], model=solver)
    assert [seen.text for seen in solver.proposer.seen] == [problem(number) for number in (0, 1, 2, 1)]


def test_marks_come_before_the_input_ends():
    assert next(check_each(itertools.repeat(("1 + 1 =", "2")))).verdict == "right"


def test_one_pair_is_not_taken_for_many():
    with pytest.raises(TypeError, match="use check"):
        workings.check_many(("12", "19"))
