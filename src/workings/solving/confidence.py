"""Turns the evidence for a choice into the chance that it is right: a logistic model fitted on validation data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from workings.program import Constant, Given, Value
from workings.program.tree import walk
from workings.solving.choice import Choice
from workings.text import Problem

# Of the validation answers at or above the threshold, this share is right.
PRECISION = 0.96
_LOWEST_THRESHOLD = 0.5


def _log_odds(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def _is_tidy(value: Value) -> bool:
    return not value * 100 % 1


def evidence(choice: Choice, problem: Problem) -> dict[str, float]:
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
        "zero_answer": 0 in choice.outcome.answers,
        "chinese": problem.language == "zh",
    }


@dataclass(frozen=True)
class Calibration:
    weights: dict[str, float]
    threshold: float

    def confidence(self, signs: dict[str, float]) -> float:
        return 1 / (1 + math.exp(-sum(weight * signs[name] for name, weight in self.weights.items())))


UNCALIBRATED = Calibration({"probability": 1}, PRECISION)


def calibrate(signs: Sequence[dict[str, float]], right: Sequence[bool]) -> Calibration:
    """Newton's method, drawn towards trusting the raw probability so that a few rows cannot run away with it."""
    if not signs:
        return UNCALIBRATED
    names = list(signs[0])
    table, outcomes = np.array([[row[name] for name in names] for row in signs], float), np.array(right, float)
    prior = np.array([UNCALIBRATED.weights.get(name, 0.0) for name in names])
    weights = np.zeros(len(names))
    for _ in range(50):
        chances = 0.5 + 0.5 * np.tanh(table @ weights / 2)
        curvature = (table.T * chances * (1 - chances)) @ table + np.eye(len(names))
        weights += 0.5 * np.linalg.solve(curvature, table.T @ (outcomes - chances) - (weights - prior))

    order = np.argsort(-chances)
    precise = np.flatnonzero(np.cumsum(outcomes[order]) >= PRECISION * np.arange(1, len(order) + 1))
    threshold = max(float(chances[order[precise[-1]]]), _LOWEST_THRESHOLD) if len(precise) else 1.0
    return Calibration(dict(zip(names, weights.round(4).tolist(), strict=True)), round(threshold, 4))
