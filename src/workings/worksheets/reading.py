"""Chooses the reader for a file, by what it holds and then by its name."""

import re
from itertools import islice
from pathlib import Path

from workings.errors import InputError
from workings.files import Source
from workings.worksheets.delimited import looks_delimited, read_delimited
from workings.worksheets.json_rows import read_json
from workings.worksheets.plain import read_plain
from workings.worksheets.sheet import Sheet

MAX_UNPACKED_BYTES = 200_000_000
READ_SUFFIXES = (".xlsx", ".csv", ".tsv", ".jsonl", ".json", ".txt", ".docx")
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "has a password, or is in an old Office format; save it as .xlsx or .docx, with no password",
    b"%PDF": "is a PDF; copy its problems into a .txt or .docx file",
    b"{\\rtf": "is in Rich Text Format; save it as .docx",
}


def _read_text(source: Source, suffix: str, column: str | None) -> Sheet:
    start = "".join(islice(filter(None, map(str.strip, source.lines())), 2))
    if not start:
        return Sheet([], (), 0)
    if suffix in (".csv", ".tsv"):
        return read_delimited(source, column)
    if suffix in (".json", ".jsonl", ".ndjson") or re.match(r'\{|\[\s*[{"\]]', start):
        return read_json(source, column, is_named_lines=suffix in (".jsonl", ".ndjson"))
    if column or looks_delimited(source, column, may_be_one_column=suffix != ".txt"):
        return read_delimited(source, column)
    return read_plain(source)


def read_sheet(path: Path, column: str | None = None, *, max_unpacked_bytes: int = MAX_UNPACKED_BYTES) -> Sheet:
    """The exercises of a file, or of standard input for `-`. The file must stay in place while they are looped over.

    `column` is the heading or letter of the problems' column. Input past a limit of size raises `TooLarge`.
    """
    source, suffix = Source(path), path.suffix.lower()
    with source.path.open("rb") as file:
        start = file.read(8)
    for signature, advice in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise InputError(f"{source.name} {advice}.")
    if start.startswith(b"PK\x03\x04") or suffix in (".xlsx", ".docx"):
        from workings.worksheets.office import read_office

        sheet = read_office(source, column, max_unpacked_bytes)
    else:
        sheet = _read_text(source, suffix, column)
    if sheet.total == 0:
        raise InputError(" ".join([f"{source.name} holds no problems.", *sheet.notes]))
    return sheet
