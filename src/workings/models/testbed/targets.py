"""The programs that a composed solver learns to write."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from workings.data.align import align
from workings.data.rows import Row
from workings.physics.forms import to_plain
from workings.program import Node, Rejected, canonical, evaluate, prefix
from workings.program.tree import is_call, join, statements
from workings.solving.notation import MAX_QUANTITIES
from workings.text import Problem

# Templates that agree on these values are taken to be equivalent.
_PROBES = [Fraction(7919 * index**2 + 104729, 101 + 2 * index) for index in range(MAX_QUANTITIES)]


def target(row: Row, problem: Problem, formulas: bool) -> Node:
    """The row's own equation, in its own order. As in the papers, a system is solved for all its unknowns."""
    program = align(row, problem, reorder=False)
    if equations := [one for one in statements(program) if is_call(one, "=")]:
        return join(equations)
    return program if formulas else to_plain(program)


def normalised(programs: Sequence[Node]) -> list[Node]:
    """MathEN's normalisation: the shortest of the equivalent templates, with operands in the order of the text."""
    ordered = {program: program for program in programs}
    meanings: dict[Node, object] = {}
    for program in ordered:
        meanings[program] = program
        with suppress(Rejected):
            ordered[program] = meanings[program] = canonical(program)
            if not is_call(program, "=", ";"):
                meanings[program] = evaluate(program, _PROBES).answers
    by_length = sorted(
        ordered, key=lambda program: (len(prefix(ordered[program])), prefix(ordered[program])), reverse=True
    )
    shortest = {meanings[program]: ordered[program] for program in by_length}
    return [shortest[meanings[program]] for program in programs]
