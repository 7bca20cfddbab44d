"""Solves and marks. A class answers the same problems, so each is solved once."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from itertools import islice

from workings.api import solve_many
from workings.marking.marker import mark
from workings.marking.result import Mark
from workings.solving.solution import Solution
from workings.solving.solver import Solver

_PAIRS_AT_ONCE = 512
_MOST_REMEMBERED = 4096


def check_each(pairs: Iterable[tuple[str, str]], *, model: Solver | None = None) -> Iterator[Mark]:
    """Marks in order, a batch at a time, so that memory stays flat however many pairs there are."""
    remaining, solved = iter(pairs), OrderedDict[str, Solution]()
    while batch := list(islice(remaining, _PAIRS_AT_ONCE)):
        if any(isinstance(pair, str) for pair in batch):
            raise TypeError("Expected pairs of a problem and an answer; use check for one.")
        new = list(dict.fromkeys(text for text, _ in batch if text not in solved))
        solved.update(zip(new, solve_many(new, model=model), strict=True))
        for text, answer in batch:
            solved.move_to_end(text)
            yield mark(solved[text], answer)
        while len(solved) > _MOST_REMEMBERED:
            solved.popitem(last=False)


def check_many(pairs: Iterable[tuple[str, str]], *, model: Solver | None = None) -> list[Mark]:
    """One mark for each pair of a problem and an answer, in order."""
    return list(check_each(pairs, model=model))


def check(text: str, answer: str, *, model: Solver | None = None) -> Mark:
    """Solves a problem with the shipped model, or with one from `load`, and marks an answer to it."""
    return check_many([(text, answer)], model=model)[0]
