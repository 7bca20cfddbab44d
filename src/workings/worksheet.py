"""Reads a file of problems: JSON Lines, or plain text."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from workings.errors import InputError
from workings.files import json_object, read_text, split_lines, text_of
from workings.program.tree import statements, unknowns
from workings.solving.solver import MAX_CHARACTERS
from workings.solving.written import written_program
from workings.text import read
from workings.text.normalise import starts_an_exercise

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".docx", ".pdf")
_HEADING = re.compile(
    r"(?i:(?:\w+ )?(?:worksheet|homework|quiz|grade|page|unit|lesson|chapter|week|section|part|name|date)\b.{0,40}$)"
    r"|[一二三四五六七八九十]、|第.{1,3}(?:单元|章|课)"
)
_SENTENCE_END = re.compile(r"[.?!。？！．=＝_)）]['\"”]?$")


class Exercise(NamedTuple):
    id: Any
    text: str
    fault: str | None = None  # why the row could not be read


def _json_exercises(lines: list[str]) -> Iterator[Exercise]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            row: dict[str, Any] = {}
            try:
                row = json_object(line)
                yield Exercise(row.get("id", number), text_of(row))
            except InputError as error:
                yield Exercise(row.get("id", number), line, f"Line {number} cannot be read: {error}.")


def _goes_on(so_far: str, line: str) -> bool:
    """Whether `line` belongs to the same problem. In doubt it does: half a problem could get a wrong answer."""
    if starts_an_exercise(line) or len(so_far) > MAX_CHARACTERS or len(line) > MAX_CHARACTERS:
        return False
    before, after = read(so_far), read(line)
    if formula := written_program(before):  # the first line of a system
        return len(unknowns(formula)) > len(statements(formula)) and written_program(after) is not None
    if re.match("[a-z]{2}", line) and not _SENTENCE_END.search(so_far) and not after.questions:
        return True
    if _HEADING.match(so_far) and not so_far.endswith((".", "。")):
        return False
    finished = _SENTENCE_END.search(so_far)
    if before.questions:
        only_ends_it = line.endswith(("?", "？")) and not read(line[:-1]).questions
        return not finished and (only_ends_it or not after.quantities)
    return bool(before.quantities or starts_an_exercise(so_far) or (not finished and not line[0].isupper()))


def _text_exercises(lines: list[str]) -> Iterator[Exercise]:
    first, so_far = 0, ""
    for number, line in enumerate(map(str.strip, [*lines, ""]), 1):
        if so_far and line and _goes_on(so_far, line):
            so_far += "\n" + line
            continue
        if so_far:
            yield Exercise(first, so_far)
        first, so_far = number, line


def read_exercises(path: Path) -> list[Exercise]:
    """A row without an `id` gets the number of the line on which it starts."""
    if path.suffix.lower() in _TABLE_SUFFIXES:
        raise InputError(f"{path.suffix} files cannot be read yet; save the problems as plain text or JSON Lines.")
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} holds no problems.")
    if re.match(r"\s*\[\s*[{\"]|\s*\{\s*\n", text):
        raise InputError(
            f"{path} is one JSON document; JSON Lines has one object on each line, with no brackets around them."
        )
    is_json = path.suffix.lower() in _JSON_SUFFIXES or text.lstrip().startswith("{")
    return list((_json_exercises if is_json else _text_exercises)(split_lines(text)))
