"""Writes each row back with its result, one at a time, in the format that the file's name asks for."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from workings.errors import InputError
from workings.files import json_line, printable, replacing
from workings.worksheets.cells import cell_text, for_json
from workings.worksheets.columns import letter
from workings.worksheets.results import SOLUTIONS, Added
from workings.worksheets.sheet import Exercise

Results = Iterable[tuple[Exercise, Any]]

_SUFFIXES = (".xlsx", ".csv", ".html", ".jsonl", ".txt")
_FORMULA = re.compile(r"\s*(?!-[$£€¥]?[\d.,]*(?:[eE][-+]?\d+)?%?\s*\Z)[-=+@]")


def _apart(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """The names, with a number after any that is in use: answer (2)."""
    used, distinct = {name.strip().casefold() for name in taken}, []
    for name in names:
        free, count = name, 1
        while free.strip().casefold() in used:
            count += 1
            free = f"{name} ({count})"
        used.add(free.strip().casefold())
        distinct.append(free)
    return distinct


def as_lines(columns: Sequence[str], results: Results, as_json: bool) -> Iterator[str]:
    """In JSON a row's other cells go under "columns", where they cannot clash with the result's own fields."""
    keys = _apart(name or letter(place) for place, name in enumerate(columns))
    for exercise, result in results:
        if as_json:
            cells = zip(keys, map(for_json, exercise.cells), strict=True)
            others = {key: cell for key, cell in cells if cell != exercise.text and key.lower() != "id"}
            yield json_line(result.to_dict() | ({"columns": others} if others else {}))
        else:
            lead = "" if exercise.id is None else f"[{exercise.id}] "
            yield printable(f"{lead}{exercise.text}\n{result}\n\n")


def _grid(columns: Sequence[str], results: Results, added: Added) -> Iterator[Sequence[object]]:
    yield [*columns, *_apart(added.columns, taken=columns)]
    for exercise, result in results:
        yield [*exercise.cells, *(cell(result) for cell in added.columns.values())]


def write_csv(file: TextIO, grid: Iterable[Sequence[object]]) -> None:
    file.write("\ufeff")  # without it, Excel reads UTF-8 as the local code page
    writer = csv.writer(file)
    for row in grid:
        writer.writerow("'" + text if _FORMULA.match(text) else text for text in map(cell_text, row))


def check_out(out: Path, source: Path | None = None) -> None:
    """Refuses, before any work is done, an `out` that has an unknown suffix or is the input under any name."""
    if out.suffix.lower() not in _SUFFIXES:
        raise InputError(f"--out takes a {', '.join(_SUFFIXES[:-1])} or {_SUFFIXES[-1]} file.")
    if out.is_dir():
        raise InputError(f"{out} is a folder; --out takes the name of a file.")
    if source and str(source) == "-":
        source = Path("/dev/stdin")  # which is the file itself after `< FILE`
    if source and out.exists() and source.exists() and out.samefile(source):
        raise InputError("--out would overwrite the input; choose another name.")


def write_sheet(
    out: Path, columns: Sequence[str], results: Results, added: Added = SOLUTIONS, *, title: str | None = None
) -> None:
    """`out` appears, or is replaced, only once it is whole. `title` heads the .html page."""
    check_out(out)
    suffix = out.suffix.lower()
    with replacing(out) as partial:
        if suffix == ".xlsx":
            from workings.worksheets.excel_writer import write_workbook

            write_workbook(partial, _grid(columns, results, added))
            return
        with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            if suffix == ".csv":
                write_csv(file, _grid(columns, results, added))
            elif suffix == ".html":
                from workings.worksheets.key import render_key

                file.writelines(render_key(columns, results, added, title))
            else:
                file.writelines(as_lines(columns, results, as_json=suffix == ".jsonl"))
