"""Marks a pupil's answer against a solution, as a teacher would."""

from workings.marking.batch import check, check_each, check_many
from workings.marking.marker import mark
from workings.marking.result import Mark, Verdict

__all__ = ["Mark", "Verdict", "check", "check_each", "check_many", "mark"]
