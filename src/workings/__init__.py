"""Solves school word problems in English and Chinese, offline, with exact steps."""

from workings.api import load, solve, solve_many
from workings.errors import InputError
from workings.marking import Mark, check, check_many
from workings.solving.solution import Answer, Solution, Step
from workings.solving.solver import Solver

__all__ = [
    "Answer", "InputError", "Mark", "Solution", "Solver", "Step", "check", "check_many", "load", "solve", "solve_many",
]  # fmt: skip
