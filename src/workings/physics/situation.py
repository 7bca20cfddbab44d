"""What a deduction starts from: the values that a problem gives or leaves unsaid, and the laws that hold in it."""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from math import isclose

from workings.physics.chaining import Known, chain
from workings.physics.facts import fact, facts_for
from workings.physics.links import Link, has_cue, joints, links_of_joint, links_of_part, parts_of, table
from workings.physics.relations import Relations, Variable
from workings.physics.roles import UNUSED
from workings.program import Constant, Given
from workings.program.tree import call
from workings.text import Problem
from workings.text.electrical import FULL_STOP, cue
from workings.text.normalise import lower_case

# What an assumption costs, in steps, so that what the text states is always preferred.
_FACT, _MAINS, _LOSSLESS = 3, 20, 30
_STATE = ("U", "I", "P")

Givens = dict[Variable, Known]


def _scale(given: Givens, roles: tuple[str, ...], times: Known) -> None:
    for variable in map(Variable, roles):
        if known := given.get(variable):
            given[variable] = Known(known.cost, call("*", known.tree, times.tree), known.value * times.value)


class Situation:
    def __init__(self, problem: Problem, relations: Relations) -> None:
        self.problem, self.relations, self.lower = problem, relations, lower_case(problem.text)
        stops = re.finditer(rf"[;?:]|{FULL_STOP}", self.lower[: problem.asks[0].place])
        self.question_span = range(max((stop.end() for stop in stops), default=0), problem.asks[-1].end)
        self.question = self.lower[self.question_span.start : self.question_span.stop]
        self.is_motor = has_cue("motor", self.lower) and not has_cue("heater", self.question) and not relations.circuit
        self.roles = {index: variable.role for variable, index in relations.assignments}
        self.asked = [[self._meant(variable, is_asked=True) for variable in variables] for variables in relations.asked]
        self.values: dict[Variable, list[int]] = {}  # the quantities, of different values, that give each variable
        for variable, index in sorted(relations.assignments, key=lambda assignment: assignment.quantity):
            known = self.values.setdefault(self._meant(variable), [])
            if variable.role != UNUSED and all(problem.values[other] != problem.values[index] for other in known):
                known.append(index)
        self._order_temperatures()
        self._split_two_states()
        self.values = {variable: indices for variable, indices in self.values.items() if indices}

    def _meant(self, variable: Variable, is_asked: bool = False) -> Variable:
        """What only a motor or a real cell has is, without one, the plain quantity."""
        stated = set(self.roles.values())
        is_cell = not self.is_motor and (
            "r" in stated or {"E", "U"} <= stated or any(one.role == "r" for own in self.relations.asked for one in own)
        )
        has_losses = self.is_motor or has_cue("losses", self.lower) or has_cue("drives", self.lower)
        if variable.role in ("Pu", "Ph") and not has_losses and (is_asked or not stated & {"P", "P_rated"}):
            return variable._replace(role="P")
        if variable.role == "r" and not is_cell:
            return variable._replace(role="R")
        if variable.role == "E" and not is_cell:
            return variable._replace(role="U")
        told = self.lower.replace(self.question, "")
        if variable == Variable("U") and is_cell and not (is_asked or "E" in stated or has_cue("terminal", told)):
            return Variable("E")
        return variable

    def _order_temperatures(self) -> None:
        ends = [index for role in ("T1", "T2") for index in self.values.get(Variable(role), [])]
        if len({self.problem.values[index] for index in ends}) == 2:
            ends.sort(key=self.problem.values.__getitem__)
            self.values |= {Variable("T1"): ends[:1], Variable("T2"): ends[-1:]}

    def _split_two_states(self) -> None:
        """For one conductor at two voltages, the first state fixes its resistance, as a rating would."""
        stated = {role: self.values.get(Variable(role), []) for role in _STATE}
        changed = [stated[role][1] for role in "UI" if len(stated[role]) == 2]
        is_one_change = (
            len(changed) == 1
            and sum(map(len, stated.values())) == 3
            and max(map(max, filter(None, stated.values()))) == changed[0]
        )
        is_one_change &= has_cue("then", self.question) and self.problem.asks[0].kind in (
            "current",
            "voltage",
            "power",
            "resistance",
        )
        if (
            is_one_change
            and not self.relations.circuit
            and not any(role.endswith("rated") for role in self.roles.values())
        ):
            for role, indices in stated.items():
                self.values[Variable(f"{role}_rated")] = [index for index in indices if index < changed[0]]
                self.values[Variable(role)] = [index for index in indices if index == changed[0]]

    def readings(self) -> Iterator[Givens]:
        """Where a variable has two values, the one nearer to the question is tried first."""
        place, quantities = self.problem.asks[0].place, self.problem.quantities
        nearest = [sorted(own, key=lambda index: abs(quantities[index].start - place)) for own in self.values.values()]
        for indices in product(*nearest):
            stated = zip(self.values, indices, strict=True)
            yield self._complete(
                {variable: Known(0, Given(index), self.problem.values[index]) for variable, index in stated}
            )

    def _complete(self, given: Givens) -> Givens:
        """Adds the unsaid values, and applies the counts."""
        facts, states_voltage = facts_for(self.problem), Variable("U") in given
        for role, names in table()["unsaid"].items():
            if name := next((name for name in names if fact(name) in facts), None):
                given.setdefault(Variable(role), Known(_MAINS if role == "U" else _FACT, fact(name), fact(name).value))
        cells = None if has_cue("cells_in_parallel", self.lower) else given.get(Variable("cells"))
        if cells and (not states_voltage or has_cue("each_cell", self.lower)):
            _scale(given, ("U",), cells)
        if (copies := given.get(Variable("copies"))) and not has_cue("one_of_them", self.question):
            _scale(given, ("P", "P_rated", "I", "I_rated"), copies)
        days = given.get(Variable("days"))
        if not days and cue("daily").search(self.lower):
            periods = [Fraction(count) for period, count in table()["days"].items() if has_cue(period, self.question)]
            days = Known(0, Constant(periods[0]), periods[0]) if periods else None
        if days and days.value != 1:
            _scale(given, ("t", "W"), days)
        return given

    def _works_normally(self, part: int, given: Givens) -> bool:
        ratings = {variable: known for variable, known in given.items() if variable.role.endswith("rated")}
        at_rating = chain(ratings, links_of_part("load", part))
        for role in _STATE:
            actual, rated = given.get(Variable(role, part)), at_rating.get(Variable(f"{role}_rated", part))
            if actual and rated and not actual.cost and not isclose(actual.value, rated.value, rel_tol=0.01):
                return False
        if not (circuit := self.relations.circuit):
            measured = any(Variable(role) in given for role in ("n", "W")) and Variable("t") in given
            return not (measured and has_cue("actual", self.lower)) and Variable("r") not in given
        source, rating = given.get(Variable("U")), given.get(Variable("U_rated", part))
        if circuit.connection == "parallel" and part in circuit.members and source and rating:
            return source.value == rating.value
        return has_cue("normal", self.lower) and {variable.part for variable in ratings} == {part}

    def links(self, given: Givens) -> list[Link]:
        circuit = self.relations.circuit
        links = links_of_part("always") + links_of_part("roundabout", cost=0.1) + links_of_part("full", cost=1)
        for part in parts_of(circuit):
            links += links_of_part("load", part) + links_of_part("motor" if self.is_motor else "resistive", part)
            links += links_of_part("normal", part) if self._works_normally(part, given) else []
        links += [link for joint in (joints(circuit) if circuit else ()) for link in links_of_joint(*joint)]
        links += links_of_part("cell") if {Variable("E"), Variable("r")} & set(given) else []
        return links + (
            [] if self.is_motor or has_cue("losses", self.lower) else links_of_part("lossless", cost=_LOSSLESS)
        )
