"""Prints a command's results as a table, or as JSON Lines, and follows its way through a worksheet."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import typer

from workings.files import json_line
from workings.worksheets import SOLUTIONS, Added, Exercise, Sheet, as_lines, printable, write_sheet

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]


def _cell(value: object) -> str:
    if isinstance(value, Mapping):
        return "\n".join(f"{name} {share:.0%}" for name, share in value.items())
    return f"{value:.4g}" if isinstance(value, float) else "" if value is None else str(value)


def show(rows: Sequence[Mapping[str, Any]], as_json: bool = False) -> None:
    if as_json:
        sys.stdout.writelines(map(json_line, rows))
    elif rows:
        from rich.console import Console
        from rich.table import Column, Table

        table = Table(*(Column(key.replace("_", " "), overflow="fold") for key in rows[0]), box=None)
        for row in rows:
            table.add_row(*map(_cell, row.values()))
        Console(markup=False, emoji=False, width=None if sys.stdout.isatty() else 200).print(table)


def _with_progress(results: Iterable[Any], total: int | None, visible: bool) -> Generator[Any, None, None]:
    if not visible:
        yield from results
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=total)
        for result in results:
            yield result
            progress.advance(task)


def deliver(
    sheet: Sheet,
    results: Iterable[tuple[Exercise, Any]],
    out: Path | None,
    as_json: bool,
    added: Added = SOLUTIONS,
    outcome: Callable[[Any], str] = lambda solution: solution.status,
    always: Sequence[str] = ("solved", "refused"),
) -> None:
    """Writes a sheet's results to `out` or prints them, and ends with a count of each outcome on standard error."""
    counts = Counter(dict.fromkeys(always, 0))

    def counted(row: tuple[Exercise, Any]) -> tuple[Exercise, Any]:
        counts[outcome(row[1])] += 1
        return row

    # Results that scroll past on the terminal show progress themselves, and would tear the bar.
    visible = sys.stderr.isatty() and bool(out or not sys.stdout.isatty())
    with closing(_with_progress(map(counted, results), sheet.total, visible)) as rows:
        if out:
            write_sheet(out, sheet.columns, rows, added, title=sheet.title)
        else:
            sys.stdout.writelines(as_lines(sheet.columns, rows, as_json))
    summary = ", ".join(f"{name}: {count}" for name, count in counts.items())
    print(*map(printable, sheet.notes), summary, sep="\n", file=sys.stderr)
