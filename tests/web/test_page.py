import re

import pytest

from workings import solve
from workings.solving.solution import WORDING as SOLVER_WORDING
from workings.solving.solution import Solution
from workings.text import read
from workings.web.page import render_result, spans
from workings.web.wording import WORDING


def keys(table):
    return {key: keys(value) if isinstance(value, dict) else None for key, value in table.items()}


def test_both_languages_have_every_sentence():
    assert keys(WORDING["en"]) == keys(WORDING["zh"])


@pytest.mark.parametrize(
    ("path", "accepted", "tag"),
    [
        ("/", "zh-TW,zh;q=0.9,en;q=0.8", "zh-Hans"),
        ("/", "de-DE, en;q=0.8, zh;q=0.5", "en"),
        ("/?lang=en", "zh", "en"),
        ("/?lang=klingon", "*", "en"),
    ],
)
def test_the_language(client, path, accepted, tag):
    assert f'<html lang="{tag}">' in client.get(path, headers={"Accept-Language": accepted}).text


def test_spans_count_code_points_and_tell_unused_quantities():
    pieces = spans(read("🍎🍎 Ann, 9, has twenty-five apples and eats ３. How many are left?"), {1, 2})
    assert [span for span in pieces if span.quantity is not None] == [
        ("9", 0, True),
        ("twenty-five", 1, False),
        ("3", 2, False),
    ]


def test_chinese_keeps_its_punctuation():
    text = "已知：甲有1.5元，乙有2元。3人按1:2分，各得多少？"
    assert "".join(span.text for span in spans(read(text), set())) == text


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_page_never_speaks_of_the_commands_option(language):
    reason = SOLVER_WORDING[language]["refusals"]["doubt"].format(0.6, 0.8)
    html = render_result(Solution("1", "guess", reason, language=language), False, "5", language)
    assert ("60%" in html, "--guess" in html, 'id="guess"' in html) == (True, False, True)


def test_a_long_formula_has_steps_but_no_tree():
    html = render_result(solve(" + ".join(["1"] * 45)), False, None, "en")
    assert (html.count("<li>"), "<svg" in html) == (44, False)


def test_a_formulas_tree_keeps_its_numbers_as_written():
    html = render_result(solve("3/4 x + 0.75 = 25% × 5/6"), False, None, "en")
    leaves = re.findall(r'class="given colour(\d)">.*?>([^<>]+)</text>', html, re.DOTALL)
    assert leaves == [("0", "3/4"), ("1", "0.75"), ("2", "25%"), ("3", "5/6")]
