"""A dataset's rows, and the JSON Lines files in which users keep their own."""

import hashlib
import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workings.errors import InputError
from workings.files import json_line, json_object, read_text, replacing, split_lines, text_of
from workings.program import Rejected, evaluate, parse

PARTS = ("train", "valid", "test")
MAX_WEIGHT = 100
_FIELDS = ("id", "text", "equation", "answer", "source", "weight")


@dataclass(frozen=True, slots=True)
class Row:
    id: str
    text: str
    equation: str | None  # infix, over the numbers as written
    answers: tuple[float, ...] | None  # the dataset's own; () if the problem has none, None if they are unreadable
    source: str = ""
    weight: float = 1  # how many times an epoch shows it, on average
    labels: Mapping[str, Any] = field(default_factory=dict, compare=False)  # such as its kind, or its gold relations


Parts = dict[str, list[Row]]


def spell_out_mixed_numbers(formula: str) -> str:
    """Datasets write two and a third as 2(1/3) or 2((1)/(3)), which would read as a product."""
    return re.sub(r"(?<![\d.])(\d+)\(\(?(\d+)\)?/(?:\((\d+)\)|(\d+))\)", r"(\1+\2/\3\4)", formula)


def read_answers(written: object) -> tuple[float, ...] | None:
    """Reads 3, "10%", "7((2)/(3))", "4; 5" or a list of such."""
    parts = written if isinstance(written, list) else str(written).split(";")
    formulas = [re.sub(r"(?<=\d),(?=\d{3})|[${}]", "", str(part)) for part in parts]
    formulas = [re.sub(r"^\s*(\d+) (\d+/\d+)\s*$", r"\1+\2", formula) for formula in formulas]
    try:
        return tuple(float(evaluate(parse(spell_out_mixed_numbers(formula))).answers[0]) for formula in formulas)
    except Rejected:
        return None


def _row(fields: dict[str, Any], line_number: int) -> Row:
    text, equation, weight = text_of(fields), fields.get("equation"), fields.get("weight", 1)
    if not isinstance(equation, str | None):
        raise InputError('its "equation" is not a string')
    if "answer" not in fields:
        raise InputError('it has no "answer" (use null for a problem that must be refused)')
    if not isinstance(weight, int | float) or not 0 <= weight <= MAX_WEIGHT:
        raise InputError(f'its "weight" is not a number from 0 to {MAX_WEIGHT}')
    answer = fields["answer"]
    if answer is None:
        answers: tuple[float, ...] | None = None if equation else ()
    elif isinstance(answer, list) and all(isinstance(value, float) for value in answer):
        answers = tuple(answer)
    else:
        answers = read_answers(answer)
    labels = {key: value for key, value in fields.items() if key not in _FIELDS}
    return Row(
        str(fields.get("id", line_number)), text, equation, answers, str(fields.get("source", "")), weight, labels
    )


def read_rows(path: Path) -> list[Row]:
    rows = []
    for number, line in enumerate(split_lines(read_text(path)), 1):
        if line.strip():
            try:
                rows.append(_row(json_object(line), number))
            except InputError as error:
                raise InputError(f"Line {number} of {path} cannot be used: {error}.") from None
    if not rows:
        raise InputError(f"{path} has no rows.")
    return rows


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8") as file:
        for row in rows:
            fields = {"id": row.id, "text": row.text, "equation": row.equation, "answer": row.answers or None}
            file.write(json_line(fields | {"source": row.source, "weight": row.weight, **row.labels}))


def digest_of(rows: Iterable[Row]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(ascii((row.text, row.equation, row.answers, float(row.weight))).encode())
    return digest.hexdigest()


def with_validation(parts: Parts) -> Parts:
    """Holds out a tenth of the training rows where there is no validation part, chosen by their texts alone."""
    if "train" not in parts:
        raise InputError("This dataset has no training part.")
    if "valid" in parts:
        return parts
    texts = sorted({row.text for row in parts["train"]}, key=lambda text: (zlib.crc32(ascii(text).encode()), text))
    if len(texts) < 2:
        raise InputError("Training needs at least two different problems, as some are held out for validation.")
    held = set(texts[: max(1, len(texts) // 10)])
    return parts | {
        "train": [row for row in parts["train"] if row.text not in held],
        "valid": [row for row in parts["train"] if row.text in held],
    }
