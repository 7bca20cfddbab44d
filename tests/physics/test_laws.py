from fractions import Fraction
from random import Random

import pytest

from workings.physics.dimensions import check_lawful, dimension_of, signature, symbol_dimension
from workings.physics.facts import FACTS, fact
from workings.physics.forms import to_formulas, to_plain
from workings.physics.laws import FORMULAS, LAWS, SYMBOLS, graph_edges
from workings.program import Constant, Given, Rejected, evaluate, infix, parse
from workings.text import read
from workings.text.measures import kinds, parse_unit


@pytest.mark.parametrize("formula", FORMULAS.values(), ids=FORMULAS)
def test_every_rearrangement_satisfies_its_law_and_its_dimensions(formula):
    random = Random(formula.name)
    values = {name: Fraction(random.randint(1, 10**4), 97) for name in formula.arguments}
    values[formula.result] = formula(*values.values())
    left, right = parse(LAWS[formula.law]["says"]).arguments
    sides = [formula.__class__("", "", side, tuple(values))(*values.values()) for side in (left, right)]
    assert float(sides[0]) == pytest.approx(float(sides[1]))

    unit_leaves = [Constant(Fraction(1), kinds()[SYMBOLS[name]["kind"]].symbol or None) for name in formula.arguments]
    assert (
        dimension_of(formula.expand(unit_leaves), read(""))
        == symbol_dimension(formula.result)
        == signature(formula.name)[1]
    )


def test_facts_are_in_si_units_and_the_graph_joins_formulas_to_their_quantities():
    assert all(parse_unit(fact(name).unit).factor == 1 for name in FACTS)
    assert {other for name, other in graph_edges() if name == "ohm_I"} == {
        "current",
        "voltage",
        "resistance",
        "ohm_R",
        "ohm_U",
    }


CIRCUIT = read("6 V, 2 Ω and 3 Ω, in series or in parallel, 4 A and 5 s. What is the power?")


@pytest.mark.parametrize(
    ("plain", "named"),
    [
        ("n1 / n2", "ohm_I(n1, n2)"),
        ("n1 * n1 / n2", "powerU_P(n1, n2)"),
        ("n5 * n2 * n4^2", "joule_Q(n4, n2, n5)"),
        ("n1 / (n2 * n3 / (n2 + n3))", "ohm_I(n1, parallel_R(n2, n3))"),
        ("n1 * n3 / (n2 + n3)", "divider_U1(n1, n3, n2)"),
        ("n2 + n2", "series_R(n2, n2)"),
        ("n2 + n2 / 2", "series_R(n2, n2 / 2)"),
        ("n2 / n3", "n2 / n3"),
    ],
)
def test_plain_expressions_and_formula_trees_convert_into_each_other(plain, named):
    tree = to_formulas(parse(plain), CIRCUIT)
    assert infix(tree) == named
    assert len({evaluate(one, CIRCUIT.values).answers for one in (parse(plain), tree, to_plain(tree))}) == 1


def test_naming_laws_never_changes_a_value():
    random, checked = Random(0), 0

    def expression(depth):
        if not depth or random.random() < 0.2:
            return random.choice(["n1", "n2", "n3", "n4", "n5", "2", "1"])
        return f"({expression(depth - 1)} {random.choice('+-**//')} {expression(depth - 1)})"

    for _ in range(600):
        program = parse(expression(3))
        try:
            dimension_of(program, CIRCUIT)
            value = evaluate(program, CIRCUIT.values).answers
        except Rejected:
            continue
        assert evaluate(to_formulas(program, CIRCUIT), CIRCUIT.values).answers == value, infix(program)
        checked += 1
    assert checked > 150


@pytest.mark.parametrize(
    ("program", "fault"),
    [
        ("ohm_I(n1, n2)", "kind of quantity"),
        ("n1 + n2", "units do not fit"),
        ("power_P(n2, n4)", "units do not fit"),
        ("power_P(220{V}, n4)", "assumes a value"),
        ("motor_P(n1 * n4, n1 * n4)", "does not apply"),
        ("find(n1 * n4); find(n1 * n4)", "one value for each"),
    ],
)
def test_unlawful_programs(program, fault):
    with pytest.raises(Rejected, match=fault):
        check_lawful(parse(program), CIRCUIT)
    check_lawful(FORMULAS["power_P"].expand([Given(0), Given(3)]), CIRCUIT)
