import math
import re
from collections import Counter
from functools import cache
from random import Random

import pytest

from workings.data.generate.narration import wording
from workings.data.generate.story import World, sample_story
from workings.program import evaluate, parse

languages = pytest.mark.parametrize("language", ["en", "zh"])


@cache
def stories(language):
    random = Random(0)
    return [sample_story(language, random) for _ in range(600)]


def numbers(text):
    return re.findall(r"\d+", text)


@languages
def test_every_route_reaches_the_simulated_value(language):
    random = Random(1)
    for _ in range(250):
        world = World(language, random)
        for whole, terms, is_product in world.relations:
            assert whole.value == (math.prod if is_product else sum)(sign * part.value for sign, part in terms)
        if all(quantity.value > 0 for quantity in world.quantities):
            for quantity, route in world.routes().items():
                assert evaluate(route.program).answers == (quantity.value,)
                assert all(fact.told for fact in route.facts)


@languages
def test_equations_use_the_numbers_of_the_text_and_give_the_answer(language):
    for story in stories(language):
        told = numbers(story["text"])
        assert len(set(told)) == len(told)
        assert set(numbers(story["equation"])) <= set(told)
        outcome = evaluate(parse(story["equation"]))
        assert [float(answer) for answer in outcome.answers] == story["answer"]
        assert all(step.value >= 0 and step.value.denominator == 1 for step in outcome.operations)


@languages
def test_texts_are_finished_and_ask_one_question(language):
    for story in stories(language):
        assert re.fullmatch(r"[^?？]+[?？]", story["text"])
        assert not re.search(r"[{}\[\]<>|^]|  | [,.?]|[,，][,，.。]", story["text"])


@languages
def test_most_programs_are_short_and_most_stories_have_a_spare_number(language):
    rows = stories(language)
    lengths = Counter(min(3, len(numbers(story["equation"])) - 1) for story in rows)
    assert [lengths[count] / len(rows) for count in range(4)] == pytest.approx([0.02, 0.5, 0.38, 0.1], abs=0.06)
    spare = [len(set(numbers(story["text"])) - set(numbers(story["equation"]))) for story in rows]
    assert max(spare) == 3
    assert sum(map(bool, spare)) > len(rows) / 2


@languages
def test_a_seed_fixes_the_story(language):
    assert sample_story(language, Random(0)) == stories(language)[0]


def test_the_things_of_a_chinese_setting_share_a_measure_word():
    for setting in wording("zh").settings:
        assert len({thing.unit for thing in setting["things"] + setting["all"]}) == 1
