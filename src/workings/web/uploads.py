"""Turns an uploaded worksheet into its answer key. All of it runs in a worker thread."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Literal
from urllib.parse import quote

from anyio import from_thread
from fastapi import HTTPException, Request, Response, UploadFile

from workings.errors import InputError
from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.web.batching import Batcher, slices
from workings.web.limits import Limits
from workings.web.wording import refusal
from workings.worksheets import Exercise, Sheet, TooLarge, cell_text, read_sheet, solve_sheet, write_sheet

KeyFormat = Literal["xlsx", "html", "csv", "jsonl"]

_MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html",
    "csv": "text/csv",
    "jsonl": "application/jsonl",
}
KEY_REPLY = {
    "description": "The answer key, as an attachment",
    "content": {media_type: {} for media_type in _MEDIA_TYPES.values()},
    "headers": {
        "Workings-Summary": {
            "description": "JSON: `counts` of rows by status, and `notes`, a text on anything left out.",
            "schema": {"type": "string"},
        }
    },
}
_NOTE_CHARACTERS = 500  # clients and proxies refuse long headers


class _SharedSolver(Solver):
    """Lets a thread take its turns at the server's solver. It raises, between slices, once the request is cancelled."""

    def __init__(self, batcher: Batcher) -> None:
        super().__init__(batcher.solver.name, lambda: batcher.solver.proposer, batcher.solver.calibration)
        self._batcher = batcher

    def solve_each(self, texts: Iterable[str], guess: bool = False) -> Iterator[Solution]:
        for part in slices(texts):
            from_thread.check_cancelled()
            yield from from_thread.run(self._batcher.solve_many, part, guess)


def safe_name(sent: str | None) -> str:
    """The sender's name for the file, without folders or anything that is special in a path or a header."""
    path = PureWindowsPath(re.sub(r"[^\w .()（）/\\-]", "_", sent or ""))
    return (path.stem[:50].strip(" .") or "worksheet") + path.suffix[:8]


def _check_size(request: Request, sheet: Sheet, limits: Limits) -> None:
    """Before any solving. A workbook stores a repeated text once, so its cells can hold more than it unpacks to."""
    characters = 0
    for count, exercise in enumerate(sheet.exercises, 1):
        from_thread.check_cancelled()
        characters += sum(len(cell_text(cell)) for cell in exercise.cells)
        if count > limits.rows:
            raise refusal(request, 413, "too_many_rows", limits.rows)
        if characters > limits.unpacked_bytes:
            raise refusal(request, 413, "too_large", limits.unpacked_bytes / 1e6)


def _headers(name: str, counts: Counter[str], notes: Iterable[str]) -> dict[str, str]:
    said = " ".join(notes)
    said = said if len(said) <= _NOTE_CHARACTERS else said[:_NOTE_CHARACTERS] + "…"
    plain_name = name if name.isascii() else "key" + Path(name).suffix
    return {
        "Content-Disposition": f"attachment; filename=\"{plain_name}\"; filename*=UTF-8''{quote(name)}",
        "Workings-Summary": json.dumps({"counts": counts, "notes": said}),
    }


def answer_key(
    request: Request,
    file: UploadFile,
    key_format: KeyFormat,
    column: str | None,
    guess: bool,
    batcher: Batcher,
    limits: Limits,
) -> Response:
    counts: Counter[str] = Counter()

    def counted(sheet: Sheet) -> Iterator[tuple[Exercise, Solution]]:
        for exercise, solution in solve_sheet(_SharedSolver(batcher), sheet, guess):
            counts[solution.status] += 1
            yield exercise, solution

    with TemporaryDirectory(prefix="workings-") as folder:
        source = Path(folder, safe_name(file.filename))
        key = source.with_name(f"{source.stem}-key.{key_format}")
        with source.open("wb") as copy:
            shutil.copyfileobj(file.file, copy)
        try:
            sheet = read_sheet(source, column, max_unpacked_bytes=limits.unpacked_bytes)
            _check_size(request, sheet, limits)
            write_sheet(key, sheet.columns, counted(sheet), title=sheet.title or source.stem)
        except InputError as error:
            cause = str(error).replace("--column", "the column field")
            raise HTTPException(413 if isinstance(error, TooLarge) else 422, cause) from None
        return Response(key.read_bytes(), 200, _headers(key.name, counts, sheet.notes), _MEDIA_TYPES[key_format])
