"""The programs that a composed solver learns to write."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from workings.data.accuracy import is_right
from workings.data.align import align
from workings.data.rows import Row
from workings.physics.forms import to_plain
from workings.program import Call, Given, Node, Rejected, canonical, evaluate, prefix
from workings.program.tree import is_call, join, statements, walk
from workings.solving.notation import MAX_QUANTITIES
from workings.text import Problem

# Templates that agree on these values are taken to be equivalent.
_PROBES = [Fraction(7919 * index**2 + 104729, 101 + 2 * index) for index in range(MAX_QUANTITIES)]


def target(row: Row, problem: Problem, formulas: bool) -> Node:
    """The row's own equation. As in the papers, a system answered by all its unknowns is only its equations."""
    program = align(row, problem, reorder=False)
    if equations := [one for one in statements(program) if is_call(one, "=")]:
        with suppress(Rejected):
            if is_right(evaluate(join(equations), problem.values), row.answers or (), problem):
                return join(equations)
    return program if formulas else to_plain(program)


def _meaning(program: Node) -> object:
    """The same for equivalent templates over the same quantities. Rounding and the like are never merged."""
    nodes = list(walk(program))
    if all(node.function in "+-*/" for node in nodes if isinstance(node, Call)):
        with suppress(Rejected):
            return evaluate(program, _PROBES).answers, frozenset(node for node in nodes if isinstance(node, Given))
    return program


def normalised(programs: Sequence[Node]) -> list[Node]:
    """MathEN's normalisation: the shortest of the equivalent templates, with operands in the order of the text."""
    ordered = {program: program for program in programs}
    for program in ordered:
        with suppress(Rejected):
            ordered[program] = canonical(program)
    meanings = {template: _meaning(template) for template in ordered.values()}
    longest_first = sorted(meanings, key=lambda template: (len(prefix(template)), prefix(template)), reverse=True)
    shortest = {meanings[template]: template for template in longest_first}
    return [shortest[meanings[ordered[program]]] for program in programs]
