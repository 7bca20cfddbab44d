from random import Random

import pytest

from workings.data.generate import generate_from_family
from workings.data.generate.variants import vary
from workings.data.rows import Row
from workings.text import read

PENS = Row("", "Al has 27 pens. He loses 6 pens. How many pens does Al have now?", "27 - 6", (21,))
BOOKS = Row("", "书架上有48本书，借走了15本，还剩多少本书？", "48 - 15", (33,))
SHARED = Row("", "Al shares 24 pens among 6 boys. How many pens does each boy get?", "24 / 6", (4,))


def variants(row, way):
    return {(made.text, made.answers) for seed in range(40) if (made := vary(row, way, Random(seed)))}


def test_turning_round_tells_the_answer_and_asks_for_a_known_value():
    assert ("Al has 27 pens. He loses x pens. Al has 21 pens now. Find x.", (6,)) in variants(PENS, "turned")
    assert variants(BOOKS, "turned") == {
        ("书架上有若干本书,借走了15本,还剩33本书,书架上有多少本书?", (48,)),
        ("书架上有48本书,借走了若干本,还剩33本书,借走了多少本?", (15,)),
        ("书架上有48本书,还剩33本书,借走了多少本?", (15,)),
    }


def test_a_turned_problem_has_the_hidden_value_as_its_answer():
    random = Random(0)
    rows = [generate_from_family(random) for _ in range(300)]
    pairs = [(row, made) for row in rows if (made := vary(row, "turned", random))]
    assert len(pairs) > 20
    for row, made in pairs:
        (hidden,) = set(read(row.text).values) - set(read(made.text).values)
        assert made.answers == (pytest.approx(float(hidden)),)


def test_new_numbers_keep_a_count_whole():
    made = variants(SHARED, "renumbered")
    assert len(made) > 10
    for text, (answer,) in made:
        pens, boys = read(text).values
        assert answer == pens // boys == pens / boys


@pytest.mark.parametrize("row", [PENS, BOOKS])
def test_a_distractor_adds_one_number_and_keeps_the_answer(row):
    made = variants(row, "distracted")
    assert len(made) > 10
    assert {(len(read(text).values), answers) for text, answers in made} == {(3, row.answers)}


@pytest.mark.parametrize("way", ["turned", "renumbered", "distracted"])
def test_equations_are_left_alone(way):
    row = Row("", "Al has 9 pens more than Bo, and both have 31. How many pens does Bo have?", "x + x + 9 = 31", (11,))
    assert not variants(row, way)
