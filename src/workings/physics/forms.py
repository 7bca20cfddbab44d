"""Converts between formula trees and plain expressions."""

from collections.abc import Iterator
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


def _over_probes(top: Node, operands: tuple[Node, ...]) -> Node:
    if is_call(top, "find"):
        return Given(operands.index(top.arguments[0]))
    return (
        Call(top.function, tuple(_over_probes(part, operands) for part in top.arguments))
        if isinstance(top, Call)
        else top
    )


def _as_formula(node: Call, problem: Problem, names: list[str]) -> Call | None:
    result = dimension_of(node, problem)
    fitting = [name for name in names if signature(name)[1] == result]
    for top in _cuts(node, _DEPTH) if fitting else ():
        below = _below(top)
        # R + R is one operand used twice in the tree, but two in the formula.
        distinct = list(dict.fromkeys(below))
        if len(below) == 2 and len(distinct) == 1 and isinstance(top, Call) and top.function == "+":
            below, top = [below[0], below[0]], call("+", Given(0), Given(1))
        elif 2 <= len(distinct) <= len(_PROBES):
            below = distinct
        else:
            continue
        dimensions = {operand: dimension_of(operand, problem) for operand in below}
        for name, operands in product(fitting, permutations(below)):
            if signature(name)[0] == tuple(map(dimensions.__getitem__, operands)):
                try:
                    value = evaluate(_over_probes(top, operands), _PROBES).answers[0]
                    if isclose(value, FORMULAS[name](*_PROBES[: len(operands)])):
                        return Call(name, operands)
                except Rejected:
                    continue
    return None


def to_formulas(program: Node, problem: Problem) -> Node:
    """Names the law wherever a part of an inlined program, by its form and its dimensions, is one."""
    names = formulas_for(problem.text)

    def convert(node: Node) -> Node:
        if not isinstance(node, Call):
            return node
        if node.function not in (";", "find") and not any(is_call(part, "=") for part in walk(node)):
            node = _as_formula(node, problem, names) or node
        return Call(node.function, tuple(map(convert, node.arguments)))

    return convert(to_plain(program))
