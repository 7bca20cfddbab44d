"""Marks a worksheet that has a column of answers."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import tee

from workings.marking.batch import check_each
from workings.marking.marker import mark
from workings.marking.result import Mark
from workings.marking.words import table
from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.worksheets import SOLUTIONS, Added, Exercise, Sheet, cell_text

MARKS = Added(
    {
        "verdict": lambda one: one.verdict,
        "note": lambda one: one.note,
        "slip": lambda one: one.slip,
        "right answer": lambda one: SOLUTIONS.columns["answer"](one.solution),
    },
    solution=lambda one: one.solution,
)


class _ListedMark(Mark):
    """In a list of marks, the reader has not just typed the answer."""

    def __str__(self) -> str:
        return f"{self.given} → {super().__str__()}".lstrip()


def check_sheet(solver: Solver, sheet: Sheet, answer_column: str | None = None) -> Iterator[tuple[Exercise, Mark]]:
    """`answer_column` is a heading or a letter. A sheet without the column is refused before any row is read."""
    place = sheet.find_column(table()["answer_headings"], answer_column, "--answer-column")
    exercises, ahead = tee(sheet.exercises)
    pairs = (("" if exercise.fault else exercise.text, cell_text(exercise.cells[place])) for exercise in ahead)

    def labelled(exercise: Exercise, one: Mark) -> tuple[Exercise, Mark]:
        if exercise.fault:
            one = mark(Solution(exercise.text, "error", exercise.fault), one.given)
        return exercise, _ListedMark(one.verdict, one.note, one.slip, replace(one.solution, id=exercise.id), one.given)

    return map(labelled, exercises, check_each(pairs, model=solver))
