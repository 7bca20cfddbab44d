"""Rewrites the equation of an electrical row as a formula tree that points at the text's quantities."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from math import isclose

from workings.physics.dimensions import check_lawful, constant_dimension
from workings.physics.facts import facts_for
from workings.physics.forms import to_formulas, to_plain
from workings.program import Call, Constant, Given, Node, Rejected, inline, parse
from workings.program.forms import without_ones
from workings.program.tree import call, rewrite, walk
from workings.solving.constants import CONSTANTS
from workings.text import Problem
from workings.text.measures import parse_unit

_MAX_READINGS = 200
# Quantities are put in SI units anyway, so an equation's own conversions fall away.
_CONVERSIONS = frozenset(map(Fraction, ("60", "100", "1000", "3600", "1e6", "3.6e6", "1e-3", "1e-6")))


def _meanings(literal: Constant, problem: Problem, stated: Collection[Fraction]) -> list[Node]:
    """What a number of the equation may stand for, the likeliest first."""
    facts = facts_for(problem)
    if literal.unit:
        dimension, unit = constant_dimension(literal), parse_unit(literal.unit)
        value = literal.value * (unit.factor if unit else 1)
        alike = [index for index, (_, other) in enumerate(problem.measures) if other == dimension]
        meanings: list[Node] = [Given(index) for index in alike if isclose(problem.values[index], value, rel_tol=1e-9)]
        meanings += [fact for fact in facts if (fact.value, constant_dimension(fact)) == (value, dimension)]
        differences = [
            (high, low) for high in alike for low in alike if problem.values[high] - problem.values[low] == value
        ]
        return meanings or [call("-", Given(high), Given(low)) for high, low in differences[:1]]
    meanings = [Given(index) for index, one in enumerate(problem.quantities) if one.value == literal.value]
    meanings = meanings or [Given(index) for index, value in enumerate(problem.values) if value == literal.value]
    if literal.value in stated:
        return meanings
    own: list[Node] = [literal] if literal.value in CONSTANTS else []
    meanings = own + meanings if literal.value in (1, 2) else meanings + own
    meanings += [fact for fact in facts if fact.value == literal.value]
    return meanings + [Constant(Fraction(1))] * (literal.value in _CONVERSIONS)


def _replace_literals(node: Node, meanings: Iterator[Node]) -> Node:
    if isinstance(node, Call):
        if node.function == "^":
            return call("^", _replace_literals(node.arguments[0], meanings), node.arguments[1])
        return Call(node.function, tuple(_replace_literals(argument, meanings) for argument in node.arguments))
    return next(meanings) if isinstance(node, Constant) else node


def _literals(node: Node) -> list[Constant]:
    if isinstance(node, Call):
        return [one for part in node.arguments[: 1 if node.function == "^" else None] for one in _literals(part)]
    return [node] if isinstance(node, Constant) else []


def _without_squares(node: Node) -> Node:
    """The search checks dimensions as it goes, before it has seen an exponent."""
    is_square = isinstance(node, Call) and node.function == "^" and node.arguments[1] == Constant(Fraction(2))
    return call("*", node.arguments[0], node.arguments[0]) if is_square and isinstance(node, Call) else node


def lawful_readings(equation: str, problem: Problem, stated: Collection[Fraction] = ()) -> Iterator[Node]:
    """Each way to tie the equation to the text that gives the kind of quantity asked for.

    `stated` are numbers known to be the text's own, never constants.
    """
    written = to_plain(inline(parse(equation)))
    literals = _literals(written)
    options = {literal: _meanings(literal, problem, stated) for literal in literals}
    if missing := [literal for literal, meanings in options.items() if not meanings]:
        raise Rejected(f"the text does not give {float(missing[0].value):g} {missing[0].unit or ''}".strip())
    # Mostly a number means the same wherever it stands; only then is each place tried apart.
    same = ([dict(zip(options, chosen, strict=True))[one] for one in literals] for chosen in product(*options.values()))
    apart = product(*(options[literal] for literal in literals))
    for meanings in (*islice(same, _MAX_READINGS), *islice(apart, _MAX_READINGS)):
        with suppress(Rejected):
            program = rewrite(_replace_literals(written, iter(meanings)), without_ones)
            check_lawful(program, problem)
            if any(isinstance(node, Given) for node in walk(program)):
                yield rewrite(to_formulas(program, problem), _without_squares)
