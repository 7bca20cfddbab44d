"""`workings solve`"""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from workings.api import load
from workings.cli import llm
from workings.errors import InputError
from workings.files import json_line, printable
from workings.solving.solution import WORDING
from workings.solving.stored import SHIPPED


def solve(
    text: Annotated[
        str | None, typer.Argument(help="The problem, in quotes. Without it, you are asked for one.")
    ] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="A worksheet: .xlsx, .csv, .tsv, .jsonl, .json, .txt or .docx; - for standard input."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The heading or letter of the column that holds the problems.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each problem.")] = False,
    guess: Annotated[
        bool, typer.Option("--guess", help="Show the best candidate instead of refusing for doubt.")
    ] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Also show what was read from the text.")] = False,
    model: Annotated[Path | None, typer.Option(help="A run folder or an exported model.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the answer key to this .xlsx, .csv, .html, .jsonl or .txt file.")
    ] = None,
    fallback: llm.FallbackUrl = None,
    llm_model: llm.LlmModel = None,
    llm_timeout: llm.LlmTimeout = None,
    llm_max_tokens: llm.LlmMaxTokens = None,
    llm_concurrency: llm.LlmConcurrency = None,
    llm_cache: llm.LlmCache = None,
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
    if column and not file:
        raise InputError("--column names a column of a --file.")
    if explain and (file or out):
        raise InputError("--explain is for one problem, without --file or --out.")
    if file or out:
        from workings.cli.sheets import deliver
        from workings.worksheets import QUESTION, Exercise, check_out, read_sheet, solve_sheet, write_sheet
    if out:
        check_out(out, file)

    solver = load(model or SHIPPED)
    if endpoint := llm.endpoint_from(fallback, llm_model, llm_timeout, llm_max_tokens, llm_concurrency, llm_cache):
        from workings.llm import Fallback

        solver = Fallback(solver, endpoint)
    if file:
        sheet = read_sheet(file, column)
        deliver(sheet, solve_sheet(solver, sheet, guess), out, as_json)
        return
    (solution,) = solver.solve_each([text or ""], guess)
    if out:
        write_sheet(out, [QUESTION], [(Exercise(None, solution.text, None, (solution.text,)), solution)])
    elif as_json:
        sys.stdout.write(json_line(solution.to_dict() | ({"relations": solution.relations} if explain else {})))
    else:
        wording = WORDING[solution.language]
        read = [f"{wording['relations']}: {'; '.join(solution.relations)}"] if explain else []
        hint = [wording["has_guess"]] if solution.status == "refused" and solution.confidence else []
        sys.stdout.write(printable("".join(f"{line}\n" for line in [*read, solution, *hint])))
    if solution.status == "refused":
        raise typer.Exit(1)
