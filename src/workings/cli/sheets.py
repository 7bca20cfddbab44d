"""Follows a command's way through a worksheet, and delivers its results."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from workings.files import printable
from workings.worksheets import SOLUTIONS, Added, Exercise, Sheet, as_lines, write_sheet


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
