"""Deduces a problem's answer from its direct relations and the theorem graph, with no network."""

from itertools import islice
from math import isclose
from typing import NamedTuple

from workings.physics.chaining import Known, chain
from workings.physics.doubts import doubts, is_unconnected, used_quantities
from workings.physics.links import Link
from workings.physics.relations import Relations, Variable
from workings.physics.situation import Givens, Situation
from workings.program import Node
from workings.program.tree import call, join
from workings.text import Problem

_ROUNDING = 0.05  # printed values agree this closely
_MAX_READINGS = 8


class Deduction(NamedTuple):
    program: Node | None
    doubts: tuple[str, ...] = ()


NO_DEDUCTION = Deduction(None)


def _disagrees(wanted: Variable, answer: Known, given: Givens, links: list[Link]) -> bool:
    """Whether the stated values give another answer by another way."""
    sure = [link for link in links if not link.cost]
    for left_out in used_quantities(answer.tree):
        rest = {
            variable: one
            for variable, one in given.items()
            if not one.cost and left_out not in used_quantities(one.tree)
        }
        other = chain(rest, sure).get(wanted)
        if other and not isclose(other.value, answer.value, rel_tol=_ROUNDING):
            return True
    return False


def deduce(problem: Problem, relations: Relations) -> Deduction:
    if not relations.asked:
        return NO_DEDUCTION
    situation = Situation(problem, relations)
    wanted = [variable for variables in situation.asked for variable in variables]
    for given in islice(situation.readings(), _MAX_READINGS):
        links = situation.links(given)
        # A stated value of the very thing asked is mostly another one, so it is only the last resort.
        known = {variable: given[variable] for variable in wanted if variable in situation.values}
        known |= chain({variable: one for variable, one in given.items() if variable not in wanted}, links)
        if not all(variable in known for variable in wanted):
            continue
        # "Each lamp" has one answer where the lamps are alike.
        answers = [one for own in situation.asked for one in {known[one].value: known[one] for one in own}.values()]
        program = answers[0].tree if len(answers) == 1 else join(call("find", answer.tree) for answer in answers)
        found = doubts(situation, program)
        if any(_disagrees(variable, known[variable], given, links) for variable in wanted):
            # A meter, a rating or a second value may belong to another state, which is no contradiction.
            is_one_state = all(
                len(own) == 1 and not one.role.endswith("rated") for one, own in situation.values.items()
            )
            found.append(
                "contradiction" if is_one_state and set(found) <= {"already_given", "unused_value"} else "disagrees"
            )
        return Deduction(program, tuple(found))
    return Deduction(None, ("unconnected",) if is_unconnected(problem, relations) else ())
