"""Converts between formula trees and plain expressions."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations, product
from math import isclose

from workings.physics.dimensions import dimension_of, signature
from workings.physics.laws import FORMULAS, formulas_for
from workings.program import Call, Constant, Given, Node, Rejected, evaluate
from workings.program.tree import call, is_call, rewrite, walk
from workings.text import Problem

_DEPTH = 3  # of the deepest formula, 1 / (1 / R1 + 1 / R2)
# Two expressions that agree on these are the same function.
_PROBES = (Fraction(1009, 7), Fraction(53, 11), Fraction(13, 17))


def to_plain(program: Node) -> Node:
    """Writes every formula out in + − × ÷ and powers."""
    return rewrite(
        program, lambda node: FORMULAS[node.function].expand(node.arguments) if is_call(node, *FORMULAS) else node
    )


def _cuts(node: Node, depth: int) -> Iterator[Node]:
    """The ways to cut off the top of a tree, the deepest first. What hangs below a cut is wrapped in `find`."""
    if depth and is_call(node, "+", "-", "*", "/", "^"):
        for arguments in product(*(_cuts(argument, depth - 1) for argument in node.arguments)):
            yield Call(node.function, arguments)
    yield (
        node
        if isinstance(node, Constant) and not node.unit and node.value in (Fraction(1, 2), 1, 2)
        else call("find", node)
    )


def _below(top: Node) -> list[Node]:
    if is_call(top, "find"):
        return list(top.arguments)
    return [node for argument in top.arguments for node in _below(argument)] if isinstance(top, Call) else []


def _over_probes(top: Node, probes: Iterator[int]) -> Node:
    if is_call(top, "find"):
        return Given(next(probes))
    return (
        Call(top.function, tuple(_over_probes(part, probes) for part in top.arguments))
        if isinstance(top, Call)
        else top
    )


def _orderings(below: list[Node]) -> Iterator[tuple[tuple[Node, ...], list[int]]]:
    """Operands, and which of them each place of the cut holds. R / (R + r) has two operands, but so has R + R."""
    distinct = list(dict.fromkeys(below))
    if 2 <= len(distinct) <= len(_PROBES):
        yield from ((operands, [*map(operands.index, below)]) for operands in permutations(distinct))
    elif len(below) == 2:
        yield tuple(below), [0, 1]


def _as_formula(node: Call, problem: Problem, names: list[str]) -> Call | None:
    result = dimension_of(node, problem)
    fitting = [name for name in names if signature(name)[1] == result]
    for top in _cuts(node, _DEPTH) if fitting else ():
        orderings = list(_orderings(_below(top)))
        dimensions = {operand: dimension_of(operand, problem) for operands, _ in orderings[:1] for operand in operands}
        for name, (operands, places) in product(fitting, orderings):
            if signature(name)[0] == tuple(map(dimensions.__getitem__, operands)):
                with suppress(Rejected):
                    value = evaluate(_over_probes(top, iter(places)), _PROBES).answers[0]
                    if isclose(value, FORMULAS[name](*_PROBES[: len(operands)])):
                        return Call(name, operands)
    return None


def to_formulas(program: Node, problem: Problem) -> Node:
    """Names the law wherever a part of an inlined program, by its form and its dimensions, is one."""
    is_a_count = all(ask.kind == "count" for ask in problem.asks)  # of lamps, say; that ratio is no efficiency
    names = [name for name in formulas_for(problem.text) if not (is_a_count and FORMULAS[name].result == "eta")]

    def convert(node: Node) -> Node:
        if not isinstance(node, Call):
            return node
        if node.function not in (";", "find") and not any(is_call(part, "=") for part in walk(node)):
            node = _as_formula(node, problem, names) or node
        return Call(node.function, tuple(map(convert, node.arguments)))

    return convert(to_plain(program))
