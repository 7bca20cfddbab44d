"""Solves school word problems in English and Chinese, offline, with exact steps."""

import os

from workings.api import load, solve, solve_many
from workings.errors import InputError
from workings.marking import Mark, check, check_many
from workings.solving.solution import Answer, Solution, Step
from workings.solving.solver import Solver

# ONNX Runtime reports its use to its maker unless this is set before it loads, and solving must stay offline.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Answer", "InputError", "Mark", "Solution", "Solver", "Step", "check", "check_many", "load", "solve", "solve_many",
]  # fmt: skip
