"""`workings check`"""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from workings import marking
from workings.api import load
from workings.errors import InputError
from workings.files import json_line, printable
from workings.solving.stored import SHIPPED


def check(
    text: Annotated[str | None, typer.Argument(help="The problem, in quotes.")] = None,
    answer: Annotated[str | None, typer.Option(help="The pupil's answer, in quotes.")] = None,
    file: Annotated[
        Path | None, typer.Option(help="A worksheet with a column of answers; - for standard input.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The heading or letter of the column that holds the problems.")
    ] = None,
    answer_column: Annotated[
        str | None, typer.Option(help="The heading or letter of the column that holds the pupils' answers.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each answer.")] = False,
    model: Annotated[Path | None, typer.Option(help="A run folder or an exported model.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the marked sheet to this .xlsx, .csv, .html, .jsonl or .txt file.")
    ] = None,
) -> None:
    """Mark a pupil's answer, or a sheet of them: right, wrong or unsure."""
    if text is not None and re.fullmatch(r"--?[A-Za-z][\w-]*", text):
        raise InputError(f"There is no option {text}. See workings check --help.")
    if file:
        from workings.cli.sheets import deliver
        from workings.marking.sheets import MARKS, check_sheet
        from workings.worksheets import check_out, read_sheet

        if text is not None or answer is not None:
            raise InputError("Give either a problem and --answer, or --file, not both.")
        if out:
            check_out(out, file)
        sheet = read_sheet(file, column)
        marks = check_sheet(load(model or SHIPPED), sheet, answer_column)
        deliver(sheet, marks, out, as_json, MARKS, lambda one: one.verdict, ("right", "wrong", "unsure"))
        return
    if text is None or answer is None:
        raise InputError("Give a problem in quotes and --answer, or --file PATH.")
    if column or answer_column or out:
        raise InputError("--column, --answer-column and --out go with --file.")
    mark = marking.check(text, answer, model=load(model or SHIPPED))
    steps = f"\n{mark.solution}\n" if mark.verdict == "wrong" else ""
    sys.stdout.write(json_line(mark.to_dict()) if as_json else printable(f"{mark}\n{steps}"))
    if mark.verdict == "unsure":
        raise typer.Exit(1)
