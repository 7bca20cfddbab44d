import math
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from workings.program import (
    FUNCTIONS,
    Call,
    Constant,
    Given,
    Rejected,
    Result,
    Unknown,
    canonical,
    evaluate,
    infix,
    inline,
    number,
    parse,
    parse_postfix,
    parse_prefix,
    postfix,
    prefix,
)
from workings.program.tree import call, join

seeded = settings(max_examples=200, derandomize=True, deadline=None)
VALUES = [Fraction(7), Fraction(3, 4), Fraction(12)]

constants = st.builds(Constant, st.decimals(-50, 50, places=2).map(Fraction), st.sampled_from([None, None, "s", "m/s"]))
numbers = constants | st.builds(Given, st.integers(0, 2))
leaves = numbers | st.builds(Unknown, st.sampled_from("xy")) | st.builds(Result, st.integers(0, 1))


def trees(leaves, names):
    def calls(children):
        return st.one_of(
            st.builds(Call, st.just(name), st.tuples(*[children] * FUNCTIONS[name].arity)) for name in names
        )

    return st.recursive(leaves, calls, max_leaves=10)


def answers(text, *values):
    return list(evaluate(parse(text), [Fraction(value) for value in values]).answers)


@seeded
@given(trees(leaves, FUNCTIONS))
def test_every_printer_reads_back(tree):
    assert parse(infix(tree)) == tree
    assert parse(infix(tree, textbook=True)) == tree
    assert parse_prefix(prefix(tree)) == tree
    assert parse_postfix(postfix(tree)) == tree


@seeded
@given(st.fractions())
def test_numbers_print_exactly(value):
    assert Fraction(number(value)) == value


@seeded
@given(st.text("0123456789.%+-*/^()[]=;, xyenr{}", max_size=25))
def test_any_text_is_a_program_or_is_rejected(text):
    with suppress(Rejected):
        assert all(math.isfinite(answer) for answer in evaluate(parse(text), VALUES).answers)


@seeded
@given(st.lists(trees(leaves, FUNCTIONS), min_size=1, max_size=3).map(join))
def test_any_tree_has_a_value_or_is_rejected(tree):
    with suppress(Rejected):
        assert all(math.isfinite(answer) for answer in evaluate(tree, VALUES).answers)


@seeded
@given(trees(numbers, "+-*/"))
def test_arithmetic_agrees_with_sympy_and_survives_the_canonical_form(tree):
    def reference(node):
        if not isinstance(node, Call):
            return sympy.Rational(VALUES[node.index] if isinstance(node, Given) else node.value)
        left, right = map(reference, node.arguments)
        if node.function == "/" and not right:
            raise ZeroDivisionError
        return {"+": left + right, "-": left - right, "*": left * right, "/": left / right}[node.function]

    try:
        expected = (Fraction(str(reference(tree))),)
    except ZeroDivisionError:
        with pytest.raises(Rejected, match="zero"):
            evaluate(tree, VALUES)
    else:
        assert evaluate(tree, VALUES).answers == evaluate(canonical(tree), VALUES).answers == expected


def test_linear_systems_give_back_the_planted_solution():
    random = Random(0)
    for _ in range(100):
        planted = {
            name: Fraction(random.randint(-20, 20), random.randint(1, 4)) for name in "xyz"[: random.randint(1, 3)]
        }
        rows = [[random.randint(-3, 3) for _ in planted] for _ in planted]
        text = "; ".join(
            " + ".join(f"({factor}) * {name}" for factor, name in zip(row, planted, strict=True))
            + f" = {sum(factor * value for factor, value in zip(row, planted.values(), strict=True))}"
            for row in rows
        )
        if sympy.Matrix(rows).det():
            assert answers(text) == list(planted.values())
        else:
            with pytest.raises(Rejected, match="do not fix"):
                answers(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.1 + 0.2", ["3/10"]),
        ("2 + 3 × 4 − 6 ÷ 3", [12]),
        ("2 ^ 3 ** 2", [512]),
        ("-2 ^ 2", [-4]),
        ("[1 - 25%] * 2(3 + 1)", [6]),
        ("(4/9) ^ 0.5", ["2/3"]),
        ("(-8) ^ (1/3)", [-2]),
        ("find(ceil(7/2)); find(floor(7/2)); find(mod(7, 2))", [4, 3, 1]),
        ("find(gcd(12, 18, 27)); find(lcm(4, 6)); find(min(2, 3)); find(max(2, 3))", [3, 12, 2, 3]),
        ("2 + 3; r1 * r1; r2 - r1", [20]),
        ("x + y = 14; x = 3y; find(y); find(x + 1)", ["7/2", "23/2"]),
        ("x + 1; r1 * 2 = 8", [3]),
        ("1/x + 1/(2x) = 1/6", [9]),
        ("x(x + 5) = 24", [3]),
        ("(20 - x)(30 - x) = 200", [10]),
        ("x^2 + y^2 = 25; x - y = 1", [4, 3]),
        ("x^2 / (x - 1) = 1 / (x - 1)", [-1]),
        ("100 (1 + x)^3 = 133.1", ["1/10"]),
    ],
)
def test_exact_values(text, expected):
    assert answers(text) == [Fraction(value) for value in expected]


def test_irrational_values_are_floats():
    assert answers("x^2 = 2; x y = 6") == pytest.approx([2**0.5, 6 / 2**0.5])
    assert answers("pi * x = n1", 2) == pytest.approx([2 / math.pi])


def test_two_sensible_roots_are_reported():
    assert evaluate(parse("x^2 - 5x + 6 = 0")).ambiguous
    assert not evaluate(parse("x + y = 5; x y = 6")).ambiguous


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("1 / (2 - 2)", "zero"),
        ("mod(3, 0)", "zero"),
        ("0 ^ -1", "zero"),
        ("9 ^ 9 ^ 9 ^ 9", "too large"),
        ("1.0001 ^ 99999999", "too large"),
        ("pi ^ 9999", "too large"),
        ("99; " + "; ".join(f"r{i} * r{i}" for i in range(1, 40)), "too large"),
        ("x; " + "; ".join(f"r{i} * r{i}" for i in range(1, 40)) + "; r40 = 1", "degree"),
        ("x + y = 3; 2x + 2y = 6", "do not fix"),
        ("x = x + 1", "do not fix|contradict"),
        ("x = 1; x = 2", "contradict"),
        ("x^2 = -4", "no real solution"),
        ("x^5 + y = 1; y^5 + x = 3", "degree"),
        ("2 ^ x = 8", "whole power"),
        ("ceil(x) = 2", "under ceil"),
        ("(-4) ^ 0.5", "no real root"),
        ("gcd(1.5, 3)", "whole numbers"),
        ("r1 + 1", "before it is computed"),
        ("n3", "no quantity"),
        ("x + 1", "no equation"),
        ("1 + (x = 2)", "inside an expression"),
        ("(" * 150 + "1" + ")" * 150, "nest"),
        ("1" + "+1" * 500, "tokens"),
        ("3 +", "ends too early"),
        ("__import__('os')", "unexpected"),
    ],
)
def test_rejections_name_their_cause(text, reason):
    with pytest.raises(Rejected, match=reason):
        answers(text)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("n1 - (n2 - n3)", "n3 + n1 - n2", True),
        ("n1 / n2 * n3", "x = n3 * n1 / n2", True),
        ("n1 + n2; r1 * n3", "n3 * (n2 + n1)", True),
        ("x + y = n1; x = n2 * y", "y * n2 = x; n1 = y + x", True),
        ("n1 - n2", "n2 - n1", False),
        ("n1 / (n2 * n3)", "n1 / n2 * n3", False),
        ("find(n1); find(n2)", "find(n2); find(n1)", False),
    ],
)
def test_canonical_form(one, other, same):
    assert (canonical(parse(one)) == canonical(parse(other))) == same


def test_inlining_cannot_blow_up():
    with pytest.raises(Rejected, match="too large"):
        inline(join([Given(0), *(call("+", Result(i), Result(i)) for i in range(60))]))
