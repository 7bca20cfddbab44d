"""Deduces a problem's answer from its direct relations and the theorem graph, with no network."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, product
from math import isclose
from typing import NamedTuple

from workings.physics.chaining import Known, chain
from workings.physics.facts import fact, facts_for
from workings.physics.links import Link, has_cue, joints, links_of_joint, links_of_part, parts_of, table
from workings.physics.relations import Relations, Variable
from workings.physics.roles import UNUSED
from workings.program import Constant, Given, Node
from workings.program.tree import call, join, walk
from workings.text import Problem
from workings.text.electrical import cue
from workings.text.measures import kind_of
from workings.text.normalise import lower_case

# What an assumption costs, in steps, so that what the text states is always preferred.
_FACT, _MAINS, _LOSSLESS = 3, 20, 30
_ROUNDING = 0.05  # printed values agree this closely
_MAX_READINGS = 8
_STATE = ("U", "I", "P")

Values = dict[Variable, list[int]]  # the quantities that give each variable, of different values


class Deduction(NamedTuple):
    program: Node | None
    doubts: tuple[str, ...] = ()


NO_DEDUCTION = Deduction(None)


def _values(problem: Problem, relations: Relations) -> Values:
    values: Values = {}
    for variable, index in sorted(relations.assignments, key=lambda assignment: assignment.index):
        known = values.setdefault(variable, [])
        if all(problem.values[other] != problem.values[index] for other in known):
            known.append(index)
    values = {variable: indices for variable, indices in values.items() if variable.role != UNUSED}
    ends = [index for role in ("T1", "T2") for index in values.get(Variable(role), [])]
    if len({problem.values[index] for index in ends}) == 2:
        values[Variable("T1")], values[Variable("T2")] = (
            [pick(ends, key=problem.values.__getitem__)] for pick in (min, max)
        )
    changed = [indices[1] for role in _STATE if len(indices := values.get(Variable(role), [])) == 2]
    if len(changed) == 1 and not relations.circuit and not any(variable.role.endswith("rated") for variable in values):
        # One conductor at two voltages: the first state fixes its resistance, as a rating would.
        for role in _STATE:
            earlier = [index for index in values.get(Variable(role), []) if index < changed[0]]
            values[Variable(role)] = [index for index in values.get(Variable(role), []) if index not in earlier]
            values[Variable(f"{role}_rated")] = earlier
    return {variable: indices for variable, indices in values.items() if indices}


def _works_normally(part: int, given: dict[Variable, Known], relations: Relations, lower: str) -> bool:
    ratings = {variable: known for variable, known in given.items() if variable.role.endswith("rated")}
    rated_state = chain(ratings, links_of_part("load", part))
    pairs = [(given.get(Variable(role, part)), rated_state.get(Variable(f"{role}_rated", part))) for role in _STATE]
    if any(actual and rated and not actual.cost and not isclose(actual.value, rated.value, rel_tol=0.01) for actual, rated in pairs):
        return False
    if not relations.circuit:
        measured = any(Variable(role) in given for role in ("n", "W")) and Variable("t") in given
        return not (measured and has_cue("actual", lower)) and Variable("r") not in given
    rated = {variable.part for variable in given if variable.role.endswith("rated")}
    source, rating = given.get(Variable("U")), given.get(Variable("U_rated", part))
    if relations.circuit.connection == "parallel" and source and rating:
        return source.value == rating.value
    return has_cue("normal", lower) and (rated == {part} or (not rated and not part))


def _links(given: dict[Variable, Known], relations: Relations, lower: str, question: str) -> list[Link]:
    is_motor = has_cue("motor", lower) and not has_cue("heater", question) and not relations.circuit
    links = links_of_part("always") + links_of_part("roundabout", cost=0.1) + links_of_part("full", cost=1)
    for part in parts_of(relations.circuit):
        links += links_of_part("load", part) + links_of_part("motor" if is_motor else "resistive", part)
        if _works_normally(part, given, relations, lower):
            links += links_of_part("normal", part)
    for joint in joints(relations.circuit) if relations.circuit else ():
        links += links_of_joint(*joint)
    if Variable("E") in given or Variable("r") in given:
        links += links_of_part("cell")
    if not is_motor and not has_cue("losses", lower):
        links += links_of_part("lossless", cost=_LOSSLESS)
    return links


def _scale(given: dict[Variable, Known], roles: tuple[str, ...], times: Known) -> None:
    for variable in map(Variable, roles):
        if known := given.get(variable):
            given[variable] = Known(known.cost, call("*", known.tree, times.tree), known.value * times.value)


def _given(problem: Problem, reading: dict[Variable, int], question: str) -> dict[Variable, Known]:
    """The stated values, then the unsaid ones, and then the counts that multiply them."""
    given = {variable: Known(0, Given(index), problem.values[index]) for variable, index in reading.items()}
    if (
        Variable("r") in given
        and Variable("E") not in given
        and Variable("U") in given
        and "terminal" not in problem.text.lower().replace(question, "")
        and "路端" not in problem.text.replace(question, "")
    ):
        given[Variable("E")] = given.pop(Variable("U"))
    facts = facts_for(problem)
    for role, names in table()["unsaid"].items():
        name = next((name for name in names if fact(name) in facts), None)
        if name and Variable(role) not in given:
            given[Variable(role)] = Known(_MAINS if role == "U" else _FACT, fact(name), fact(name).value)
    if (cells := given.get(Variable("cells"))) and Variable("U") not in reading:
        _scale(given, ("U",), cells)
    if copies := given.get(Variable("copies")):
        _scale(given, ("P", "P_rated", "I", "I_rated"), copies)
    days = given.get(Variable("days"))
    if not days and cue("daily").search(problem.text.lower()):
        count = next((Fraction(count) for period, count in table()["days"].items() if has_cue(period, question)), None)
        days = Known(0, Constant(count), count) if count else None
    if days and days.value != 1:
        _scale(given, ("t", "W"), days)
    return given


def _used(tree: Node) -> set[int]:
    return {node.index for node in walk(tree) if isinstance(node, Given)}


def _disagrees(wanted: Variable, answer: Known, given: dict[Variable, Known], links: list[Link]) -> bool:
    """Whether the stated values give another answer by another way."""
    stated = {variable: known for variable, known in given.items() if not known.cost}
    sure = [link for link in links if not link.cost]
    for left_out in _used(answer.tree):
        other = chain(
            {variable: known for variable, known in stated.items() if left_out not in _used(known.tree)}, sure
        ).get(wanted)
        if other and not isclose(other.value, answer.value, rel_tol=_ROUNDING):
            return True
    return False


def _is_unconnected(problem: Problem, relations: Relations) -> bool:
    """Whether the text names several parts and never says how they are joined."""
    return not relations.is_connected and len(set(re.findall(r"(?<![A-Za-z])[RL]\d", problem.text))) > 1


def _doubts(problem: Problem, relations: Relations, values: Values, program: Node, question: str) -> Iterator[str]:
    lower, used = lower_case(problem.text), {problem.measures[index] for index in _used(program)}
    roles = {index: variable.role for variable, index in relations.assignments}
    unused = [index for index, quantity in enumerate(problem.quantities) if problem.measures[index] not in used]
    if _is_unconnected(problem, relations):
        yield "unconnected"
    if has_cue("compares", re.sub(table()["cues"]["aside"], "", question)):
        yield "compares"
    if has_cue("states", lower) or (
        relations.is_connected and not relations.circuit and Variable("cells") not in values
    ):
        yield "states"
    if any(len(indices) > 1 and set(indices) & _used(program) for indices in values.values()):
        yield "ambiguous"
    if any(kind == "ratio" for kind, _ in relations.others) or any(
        roles.get(index) in ("copies", "days") and problem.values[index] != 1 for index in unused
    ):
        yield "unused_count"
    start = lower.find(question)
    if any(
        start <= problem.quantities[index].start < start + len(question)
        and roles.get(index) in ("t", "U", "I", "W", "m", "V", "eta", "s", UNUSED)
        and problem.quantities[index].unit
        for index in unused
    ):
        yield "unused_in_question"
    unexplained = [problem.quantities[index] for index in unused if roles.get(index) == UNUSED]
    if any(
        one.kind in ("percent", "fraction") or kind_of(one.measure.dimension) in ("power", "energy")
        for one in unexplained
    ):
        yield "unexplained"
    if any(variable in values for variables in relations.asked for variable in variables):
        yield "already_given"
    if isinstance(program, Given) and not relations.circuit:
        yield "restates"
    if Variable("copies") in values:
        yield "copies"


def _question(problem: Problem) -> str:
    """The sentences that ask."""
    lower = lower_case(problem.text)
    start = max((match.end() for match in re.finditer(r"[;?:]|\.(?!\d)", lower[: problem.asks[0].place])), default=0)
    return lower[start : problem.asks[-1].end]


def deduce(problem: Problem, relations: Relations) -> Deduction:
    if not relations.asked or any(len(variables) != 1 and not relations.circuit for variables in relations.asked):
        return NO_DEDUCTION
    lower, question, values = lower_case(problem.text), _question(problem), _values(problem, relations)
    # Where a variable has two values, the one nearer to the question is tried first.
    place = problem.asks[0].place
    nearest = [
        sorted(indices, key=lambda index: abs(problem.quantities[index].start - place)) for indices in values.values()
    ]
    for indices in islice(product(*nearest), _MAX_READINGS):
        given = _given(problem, dict(zip(values, indices, strict=True)), question)
        links = _links(given, relations, lower, question)
        wanted = [variable for variables in relations.asked for variable in variables]
        # A stated value of the very thing asked is mostly another one, so it is only the last resort.
        known = chain({variable: one for variable, one in given.items() if variable not in wanted}, links)
        known = {variable: given[variable] for variable in wanted if variable in values} | known
        if not all(variable in known for variable in wanted):
            continue
        # "Each lamp" has one answer where the lamps are alike.
        answers = [
            one for variables in relations.asked for one in {known[v].value: known[v] for v in variables}.values()
        ]
        program = answers[0].tree if len(answers) == 1 else join(call("find", answer.tree) for answer in answers)
        doubts = list(_doubts(problem, relations, values, program, question))
        if any(_disagrees(variable, known[variable], given, links) for variable in wanted):
            doubts.append(
                "disagrees" if doubts or any(len(indices) > 1 for indices in values.values()) else "contradiction"
            )
        return Deduction(program, tuple(doubts))
    return Deduction(None, ("unconnected",) if _is_unconnected(problem, relations) else ())
