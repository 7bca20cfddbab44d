from fractions import Fraction
from importlib.util import find_spec
from random import Random

import pytest

from workings import InputError
from workings.data.rows import Row
from workings.models.testbed import lessons, parsing
from workings.models.testbed.graphs import build_graphs
from workings.models.testbed.notations import ORDERS, Notation
from workings.models.testbed.pretraining import pairs
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.targets import normalised
from workings.models.testbed.words import TAGS, read_words
from workings.program import FUNCTIONS, Call, Constant, Given, Unknown, infix, parse
from workings.program.tree import call, join
from workings.text import read


def random_expression(random, depth):
    if not depth or random.random() < 0.3:
        return random.choice(
            [Given(random.randrange(5)), Unknown("x"), Constant(Fraction(-1)), Constant(Fraction(220), "V"), call("pi")]
        )
    name = random.choice([*"+-*/^+-*/", "ceil", "max", "joule_Q"])
    return Call(name, tuple(random_expression(random, depth - 1) for _ in range(FUNCTIONS[name].arity)))


@pytest.mark.parametrize("order", ORDERS)
def test_every_order_writes_a_program_that_its_grammar_takes_and_reads_back(order):
    random = Random(0)
    programs = [random_expression(random, 2) for _ in range(200)]
    programs += [join(call("=", random_expression(random, 2), Given(0)) for _ in range(2)) for _ in range(50)]
    notation = Notation(order, [name for one in programs for name in ORDERS[order].write(one) if name[0] != "n"])
    assert [notation.read(notation.write(program)) for program in programs] == programs


def test_levels_put_a_placeholder_for_each_bracket():
    assert " ".join(ORDERS["levels"].write(parse("(n1 - (n2 + n3)) / (n4 + 1)"))).split(" <level end>")[:-1] == [
        "( / (",
        " n1 - (",
        " n4 + 1",
        " n2 + n3",
    ]


def test_normalisation_takes_the_shortest_equivalent_template_in_the_order_of_the_text():
    templates = ["n2 + n1", "n3 * n1 + n3 * n2", "n3 * (n2 + n1)", "n2 - n1", "ceil(n3 / n1)", "ceil(n2 / n1)"]
    assert [*map(infix, normalised([*map(parse, templates)]))] == [
        "n1 + n2",
        "(n1 + n2) * n3",
        "(n1 + n2) * n3",
        "n2 - n1",
        "ceil(n3 / n1)",
        "ceil(n2 / n1)",
    ]


def test_pairs_of_numbers_get_their_distance_and_operator():
    assert list(pairs(parse("(n1 - n2) / n3 + n4 * n4"))) == [(0, 1, 2, 1), (0, 2, 3, None), (1, 2, 3, None)]


def test_electrical_names_are_standardised_and_tagged():
    words = read_words(read("The potential difference across R1 is 6 volts. Find the heat."), with_relations=True)
    assert words.words[:7] == ["the", "voltage", "across", "r1", "is", "NUM", "v"]
    assert [TAGS[tag] for tag in words.tags if tag] == ["voltage", "voltage", "heat"]
    assert words.relations == [["U", "=", 0]]


def test_graphs():
    problem = read("Al bought 3 pens for 8 coins?")
    parsed = parsing.Parse(
        [1, 1, 3, 1, 1, 6, 4, 1],
        ["nsubj", "ROOT", "nummod", "dobj", "prep", "nummod", "pobj", "punct"],
        ["PROPN", "VERB", "NUM", "NOUN", "ADP", "NUM", "NOUN", "PUNCT"],
    )
    (comparison, cells, phrases), labels = build_graphs(
        ["comparison", "quantity_cell", "constituency"], read_words(problem), problem.values, parsed
    )
    assert set(comparison) == {(2, 2), (5, 5), (5, 2)}
    assert {word for place, word in cells if place == 2} == {0, 1, 3}
    assert labels == ["<S>", "<NP>", "<NP>", "<PP>"]
    assert {inner for phrase, inner in phrases if phrase == 8} == {0, 1, 9, 11, 7}


@pytest.mark.parametrize(
    ("text", "noun"), [("Al bought 3 red pens. How many?", "pens"), ("小明买了3支铅笔，一共多少支？", "铅笔")]
)
def test_the_real_parser_ties_a_number_to_its_noun(text, noun):
    problem = read(text)
    if not find_spec(parsing.MODELS[problem.language]):
        pytest.skip("needs spaCy and its model")
    words = read_words(problem)
    (edges,), _ = build_graphs(
        ["quantity_cell"],
        words,
        problem.values,
        *parsing.parse_all(parsing.MODELS[problem.language], [words.words], False),
    )
    assert (words.places[0], words.words.index(noun)) in edges


def test_a_missing_parser_says_how_to_get_it():
    with pytest.raises(InputError, match=r"spacy download nothing_sm|pip install"):
        parsing.parse_all("nothing_sm", [["a"]], False)


def test_lessons_and_parses_come_from_the_cache_the_second_time(rows, chain_parser, monkeypatch):
    settings, rows = (
        ComposedSettings(graph_layer="gcn", graphs=["dependency"]),
        [*rows, Row("x", "No numbers?", "1", (1,))],
    )
    monkeypatch.setattr(lessons, "_WORTH_CACHING", 1)
    first = lessons.lessons(rows, settings)
    monkeypatch.setattr(lessons, "_as_json", None)
    monkeypatch.setattr(parsing, "_parse", lambda name, sentences: [None] * len(sentences))
    assert lessons.lessons(rows, settings) == first
    assert first[-1] == "it has no numbers" and infix(first[1].program) == "n1 - n2"
