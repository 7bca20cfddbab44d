"""Turns the evidence for a choice into the chance that it is right: a logistic model fitted on validation data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workings.physics.doubts import used_quantities
from workings.program import Constant, Given, Value
from workings.program.tree import walk
from workings.solving.checks import asks_for_several
from workings.solving.choice import Choice
from workings.text import Problem

# Of the validation answers at or above the threshold, this share is right.
PRECISION = 0.96
_LOWEST_THRESHOLD = 0.5
# The weights where validation data has nothing to say.
_PRIOR = {"probability": 1.0, "electrical_probability": 0.5, "deduced": 3.5, "doubts": -2.5, "deduced_otherwise": -2.0}


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def _is_tidy(value: Value) -> bool:
    return not value * 100 % 1


def _electrical_evidence(choice: Choice, problem: Problem) -> dict[str, float]:
    """It shares no sign with arithmetic, so each topic is calibrated on its own rows."""
    deduction, used = choice.deduction, {problem.measures[index] for index in used_quantities(choice.program)}
    dimensions = {dimension for _, dimension in used}
    rivals = {one for one in problem.measures if one not in used and one[1] and one[1] in dimensions}
    return {
        "electrical": 1,
        "electrical_probability": _log_odds(choice.probability) if choice.is_proposed else 0,
        "electrical_answerable": min(_log_odds(choice.answerable), 0),
        "rival_values": min(len(rivals), 2),  # unused, and of the same kind as one that is used
        "electrical_length": math.log(len(problem.quantities) / 4),
        "deduced": choice.is_deduced,
        "doubts": min(len(deduction.doubts), 2) if choice.is_deduced else 0,
        **{f"doubt_{name}": 1 for name in deduction.doubts if choice.is_deduced},
        "deduced_otherwise": bool(deduction.program and not deduction.doubts and not choice.is_deduced),
    }


def evidence(choice: Choice, problem: Problem) -> dict[str, float]:
    if problem.topic == "electricity":
        return _electrical_evidence(choice, problem)
    nodes = list(walk(choice.program))
    used = {problem.quantities[node.index].value for node in nodes if isinstance(node, Given)}
    # A "one" or a "two" in the text is mostly grammar, not data.
    unused = {value for value in problem.values if value not in used and value not in (1, 2)}
    untidy = not all(map(_is_tidy, choice.outcome.answers))
    fraction_fits = any(quantity.kind == "fraction" for quantity in problem.quantities) or None in problem.asked_units
    whole_givens = all(value.denominator == 1 for value in problem.values)
    return {
        "bias": 1,
        "probability": _log_odds(choice.probability),
        "answerable": _log_odds(choice.answerable),
        "unused_quantities": min(len(unused), 3),
        "size": math.log(len(nodes)),
        "constants": min(sum(isinstance(node, Constant) and node.value != 1 for node in nodes), 2),
        "untidy_answer": untidy and not fraction_fits,
        "parts_from_wholes": whole_givens and any(value % 1 for value in choice.outcome.answers),
        "spare_answers": len(choice.outcome.answers) > 1 and not asks_for_several(problem),
        "zero_answer": 0 in choice.outcome.answers,
        "chinese": problem.language == "zh",
    }


@dataclass(frozen=True)
class Calibration:
    weights: dict[str, float]
    threshold: float

    def confidence(self, signs: dict[str, float]) -> float:
        weights = _PRIOR | self.weights
        return 1 / (1 + math.exp(-sum(weights.get(name, 0) * sign for name, sign in signs.items())))


UNCALIBRATED = Calibration(_PRIOR, PRECISION)


def calibrate(signs: Sequence[dict[str, float]], right: Sequence[bool]) -> Calibration:
    """Newton's method, drawn towards trusting the raw probability so that a few rows cannot run away with it."""
    if not signs:
        return UNCALIBRATED
    names = list(dict.fromkeys(name for row in signs for name in row))
    table, outcomes = np.array([[row.get(name, 0) for name in names] for row in signs], float), np.array(right, float)
    prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    weights = np.zeros(len(names))
    for _ in range(50):
        chances = 0.5 + 0.5 * np.tanh(table @ weights / 2)
        curvature = (table.T * chances * (1 - chances)) @ table + np.eye(len(names))
        weights += 0.5 * np.linalg.solve(curvature, table.T @ (outcomes - chances) - (weights - prior))

    order = np.argsort(-chances)
    precise = np.flatnonzero(np.cumsum(outcomes[order]) >= PRECISION * np.arange(1, len(order) + 1))
    threshold = max(float(chances[order[precise[-1]]]), _LOWEST_THRESHOLD) if len(precise) else 1.0
    return Calibration(dict(zip(names, weights.round(4).tolist(), strict=True)), round(threshold, 4))
