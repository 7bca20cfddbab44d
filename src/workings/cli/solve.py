"""`workings solve`"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from workings.api import SHIPPED, load
from workings.errors import InputError
from workings.files import json_line, replacing
from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.worksheet import Exercise, read_exercises

# A problem's text must not be able to move the cursor or recolour the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _solve_exercises(solver: Solver, exercises: list[Exercise], guess: bool) -> Iterator[Solution]:
    solutions = solver.solve_each((exercise.text for exercise in exercises if not exercise.fault), guess)
    for exercise in exercises:
        solution = Solution(exercise.text, "error", exercise.fault) if exercise.fault else next(solutions)
        yield replace(solution, id=exercise.id)


def _write(solution: Solution, as_json: bool, with_text: bool) -> str:
    if as_json:
        return json_line(solution.to_dict())
    return _CONTROL.sub(" ", f"[{solution.id}] {solution.text}\n{solution}\n\n" if with_text else f"{solution}\n")


def solve(
    text: Annotated[
        str | None, typer.Argument(help="The problem, in quotes. Without it, you are asked for one.")
    ] = None,
    file: Annotated[Path | None, typer.Option(help="JSON Lines or plain text; - for standard input.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each problem.")] = False,
    guess: Annotated[
        bool, typer.Option("--guess", help="Show the best candidate instead of refusing for doubt.")
    ] = False,
    model: Annotated[Path | None, typer.Option(help="A run folder or an exported model.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write to this .jsonl or .txt file.")] = None,
) -> None:
    """Solve a problem, or a file of them, and show the steps."""
    if text is not None and re.fullmatch(r"--?[A-Za-z][\w-]*", text):
        raise InputError(f"There is no option {text}. See workings solve --help.")
    if text is not None and file:
        raise InputError("Give either a problem or --file, not both.")
    if text is None and not file:
        if not sys.stdin.isatty():
            raise InputError("Give a problem in quotes, or --file PATH (--file - reads standard input).")
        text = typer.prompt("Problem", err=True)
    if out and out.suffix.lower() not in (".jsonl", ".txt"):
        raise InputError("--out takes a .jsonl or a .txt file.")
    if out and file and out.exists() and file.exists() and out.samefile(file):
        raise InputError("--out would overwrite the input; choose another name.")

    solver = load(model or SHIPPED)
    exercises = read_exercises(file) if file else [Exercise(None, text or "")]
    as_json = as_json or bool(out and out.suffix.lower() == ".jsonl")
    statuses: Counter[str] = Counter()
    with ExitStack() as stack:
        target = sys.stdout
        if out:
            partial = stack.enter_context(replacing(out))
            target = stack.enter_context(partial.open("w", encoding="utf-8", errors="backslashreplace"))
        for solution in _solve_exercises(solver, exercises, guess):
            statuses[solution.status] += 1
            target.write(_write(solution, as_json, with_text=bool(file)))
    if file:
        print(", ".join(f"{status}: {count}" for status, count in statuses.most_common()), file=sys.stderr)
    elif statuses["refused"]:
        raise typer.Exit(1)
