"""The signs that a deduction has missed something that the text says."""

import re

from workings.physics.links import has_cue, table
from workings.physics.relations import Relations, Variable
from workings.physics.roles import UNUSED
from workings.physics.situation import Situation
from workings.program import Given, Node
from workings.program.tree import walk
from workings.text import Problem, Quantity
from workings.text.electrical import cue
from workings.text.measures import kind_of

# Beside a question about the key, the text states these for a reason.
_BEARS_ON = {
    "W": ("t", "eta", "days", "copies", "r"),
    "Q": ("t", "eta", "days", "copies", "r"),
    "Wu": ("m", "V", "dT", "mf", "Vf"),
    "t": ("eta", "W", "copies"),
    "C": ("t", "eta", "days", "copies"),
    "P": ("U", "r", "copies"),
    "I": ("copies", "r"),
    "U": ("cells", "r"),
}
_SELDOM_IDLE = ("power", "energy", "resistance_per_length", "irradiance")


def used_quantities(tree: Node) -> set[int]:
    return {node.index for node in walk(tree) if isinstance(node, Given)}


def is_unconnected(problem: Problem, relations: Relations) -> bool:
    """Whether the text names several parts and never says how they are joined."""
    by_value = re.findall(table()["cues"]["a_resistor"], problem.text.lower())
    by_symbol = set(re.findall(r"(?<![A-Za-z])[RL]\d", problem.text))
    is_changed = has_cue("states", problem.text.lower())
    return not relations.is_connected and (len(by_symbol) > 1 or (len(by_value) > 1 and not is_changed))


def _may_count(quantity: Quantity, lower: str) -> bool:
    """Whether a bare number may count things, unlike a year or a model number."""
    return (
        not quantity.unit
        and 1 < quantity.value < 1900
        and re.match(table()["cues"]["counted"], lower[quantity.end :]) is not None
    )


def doubts(situation: Situation, program: Node) -> list[str]:
    problem, relations, lower, roles = situation.problem, situation.relations, situation.lower, situation.roles
    used = used_quantities(program)
    known = {problem.measures[index] for index in used}
    unused = {index: one for index, one in enumerate(problem.quantities) if problem.measures[index] not in known}
    asked = [variable for variables in situation.asked for variable in variables]
    bearing = {role for variable in asked for role in _BEARS_ON.get(variable.role, ())}
    is_rated = {problem.measures[index] for index in unused if roles.get(index, "").endswith("rated")}
    unexplained = [one for index, one in unused.items() if roles.get(index) == UNUSED]
    powers = {problem.values[index] for index, role in roles.items() if role in ("P", "P_rated")}
    signs = {
        "unconnected": is_unconnected(problem, relations),
        "unclear_circuit": relations.is_connected
        and not relations.is_clear
        and Variable("cells") not in situation.values,
        "compares": has_cue("compares", re.sub(table()["cues"]["aside"], "", situation.question)),
        "states": has_cue("states", re.sub(table()["cues"]["aside"], "", lower)),
        "ambiguous": any(len(indices) > 1 and used & set(indices) for indices in situation.values.values()),
        "two_powers": len(powers) > 1
        and not relations.circuit
        and not has_cue("actual", lower)
        and any(roles.get(index) in ("P", "P_rated") for index in used),
        "two_voltages": has_cue("normal", lower)
        and not relations.circuit
        and not has_cue("actual", lower)
        and any(
            roles.get(index) == "U" and problem.quantities[index].start not in situation.question_span for index in used
        )
        and len({problem.values[index] for index, role in roles.items() if role in ("U", "U_rated")}) > 1,
        "unused_value": any(
            roles.get(index) in bearing and problem.measures[index] not in is_rated and one.value != 1
            for index, one in unused.items()
        ),
        "unused_count": not relations.circuit and any(_may_count(one, lower) for one in unused.values()),
        "other_period": bool(cue("daily").search(lower))
        and bool({"W", "C", "Q"} & {one.role for one in asked})
        and Variable("days") not in situation.values
        and not any(has_cue(period, situation.question) for period in ("a_day", *table()["days"])),
        "unused_ratio": any(kind == "ratio" for kind, _ in relations.others),
        "unexplained": any(
            one.kind in ("percent", "fraction") or kind_of(one.measure.dimension) in _SELDOM_IDLE for one in unexplained
        ),
        "already_given": len(problem.quantities) > 1 and any(variable in situation.values for variable in asked),
        "restates": isinstance(program, Given)
        and len(problem.quantities) > 1
        and not (relations.circuit and has_cue("plain_part", situation.question)),
        "copies": Variable("copies") in situation.values,
    }
    return [name for name, applies in signs.items() if applies]
