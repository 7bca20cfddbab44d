"""Prints a command's results as a table, or as JSON Lines."""

import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from workings.files import json_line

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
