"""Compares computed values with a dataset's own answer."""

import math
from collections.abc import Sequence

from workings.program import Outcome, Value
from workings.text import Problem

TOLERANCE = 1e-4


def same_values(got: Sequence[Value], wanted: Sequence[float], tolerance: float = TOLERANCE) -> bool:
    """In any order, since datasets list the unknowns of a system in none."""
    return len(got) == len(wanted) and all(
        math.isclose(left, right, rel_tol=tolerance, abs_tol=1e-9)
        for left, right in zip(sorted(got), sorted(wanted), strict=True)
    )


def is_right(
    outcome: Outcome, wanted: Sequence[float], problem: Problem | None = None, tolerance: float = TOLERANCE
) -> bool:
    """Datasets write 60% as 0.6 or 60, 250 mA as 250 or 0.25, and answer a system with all its unknowns."""
    readings: list[Sequence[Value]] = [outcome.answers]
    if len(wanted) > 1:
        readings.append(list(outcome.unknowns.values()))
    if problem and problem.asks:
        readings.append([value / ask.unit.factor for value, ask in zip(outcome.answers, problem.asks, strict=False)])
    if problem and "%" in problem.asked_units:
        readings += [[100 * value for value in values] for values in readings]
    return any(same_values(values, wanted, tolerance) for values in readings)


def agrees(
    outcome: Outcome, wanted: Sequence[float], problem: Problem | None = None, tolerance: float = TOLERANCE
) -> bool:
    """Whether a dataset's own equation fits its answer, which may pick another root than ours, or list several."""
    roots = [value for root in (outcome.unknowns, *outcome.other_roots) for value in root.values()]
    among_roots = all(any(same_values([root], [value], tolerance) for root in roots) for value in wanted)
    return is_right(outcome, wanted, problem, tolerance) or (bool(outcome.other_roots) and among_roots)
