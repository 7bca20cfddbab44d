from random import Random

import pytest

from workings.data.align import align
from workings.data.generate import families, generate_from_family
from workings.data.generate.family import Family
from workings.data.generate.spoil import spoil
from workings.data.rows import Row
from workings.program import evaluate
from workings.solving.checks import check
from workings.solving.notation import Notation, default_tokens
from workings.text import read


def test_every_question_of_every_family_can_be_read_learnt_and_accepted():
    random, notation = Random(0), Notation(default_tokens())
    for family in families():
        for question in range(len(family.ask)):
            row = family.sample(random, question)
            problem = read(row["text"])
            assert problem.language == family.language and problem.questions, row
            assert not set("{}[]|") & set(row["text"]), row
            program = align(Row("", row["text"], row["equation"], tuple(row["answer"])), problem)
            notation.write(program)
            check(program, evaluate(program, problem.values), problem)


@pytest.mark.parametrize(("question", "signs"), [("How many are left?", {True}), ("Find the change.", {True, False})])
def test_an_amount_is_never_drawn_negative(question, signs):
    family, random = Family("", "en", "a=2..9; b=2..9", "Of {a}, {b} go.", [[question, "a-b"]], {}), Random(0)
    assert {family.sample(random)["answer"][0] >= 0 for _ in range(40)} == signs


def test_generation_is_seeded():
    assert generate_from_family(Random(1)) == generate_from_family(Random(1)) != generate_from_family(Random(2))


def test_held_out_families_are_in_no_other_problem():
    random = Random(0)
    training, held_out = ({generate_from_family(random, flag).source for _ in range(400)} for flag in (False, True))
    assert len(held_out) > 50 and not training & held_out


def test_spoiling_removes_a_needed_value_or_the_question():
    row = Row("", "Al, who is 9, has 27 pens and loses 6 pens. How many pens are left?", "27 - 6", (21,))
    other = Row("", "A crate holds 8 melons. How many melons fill the crates?", "8", (8,))
    texts = {spoil(row, other, Random(seed)) for seed in range(60)} - {None}
    assert len(texts) > 5
    assert all("melons" in text or not {27, 6} <= set(read(text).values) for text in texts)
