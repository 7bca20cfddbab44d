"""Gives the verdict on an answer."""

from collections.abc import Iterable, Iterator

from workings.api import solve
from workings.marking.result import Mark
from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.text import read


def mark(solution: Solution, answer: str) -> Mark:
    """Calls no model."""
    values = [float(value) for value in read(answer).values]
    if solution.status != "solved" or not values:
        return Mark("unsure", solution.reason, None, solution, answer)
    return Mark("right" if values == [one.value for one in solution.answers] else "wrong", None, None, solution, answer)


def check_each(pairs: Iterable[tuple[str, str]], *, model: Solver | None = None) -> Iterator[Mark]:
    return (mark(solve(text, model=model), answer) for text, answer in pairs)


def check_many(pairs: Iterable[tuple[str, str]], *, model: Solver | None = None) -> list[Mark]:
    """One mark for each pair of a problem and an answer, in order."""
    return list(check_each(pairs, model=model))


def check(text: str, answer: str, *, model: Solver | None = None) -> Mark:
    """Solves a problem and marks an answer to it."""
    return check_many([(text, answer)], model=model)[0]
