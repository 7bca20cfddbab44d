"""Solves a sheet's rows, and says which columns their results add."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import tee
from typing import Any

from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.worksheets.sheet import Exercise, Sheet


@dataclass(frozen=True)
class Added:
    """What a command writes beside each row. Its results also have `to_dict()` for .jsonl, and `str()` for .txt."""

    columns: Mapping[str, Callable[[Any], object]]  # each heading, and how to get its cell from a result
    solution: Callable[[Any], Solution]  # whose steps the .html page shows


def _steps(solution: Solution) -> str:
    return "\n".join(f"{place}. {step.text}  {step.formula}" for place, step in enumerate(solution.steps, 1))


SOLUTIONS = Added(
    {
        "answer": lambda solution: "; ".join(map(str, solution.answers)),
        "value": lambda solution: solution.answers[0].value if len(solution.answers) == 1 else None,
        "unit": lambda solution: solution.answers[0].unit if len(solution.answers) == 1 else None,
        "steps": _steps,
        "status": lambda solution: solution.status,
        "confidence": lambda solution: solution.confidence if solution.answers else None,
        "reason": lambda solution: solution.reason,
    },
    solution=lambda solution: solution,
)


def solve_sheet(solver: Solver, sheet: Sheet, guess: bool = False) -> Iterator[tuple[Exercise, Solution]]:
    exercises, ahead = tee(sheet.exercises)
    # A faulty row keeps its place as an empty text, so the solver never reads more than one batch ahead.
    solutions = solver.solve_each(("" if exercise.fault else exercise.text for exercise in ahead), guess)
    for exercise, solution in zip(exercises, solutions, strict=True):
        result = Solution(exercise.text, "error", exercise.fault) if exercise.fault else solution
        yield exercise, replace(result, id=exercise.id)
