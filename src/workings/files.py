"""Reads and writes users' files."""

import json
import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from workings.errors import InputError

MAX_FILE_BYTES = 500_000_000
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


def read_text(path: Path) -> str:
    """The text of a file, or of standard input for `-`, in whichever common encoding it was saved."""
    from charset_normalizer import from_bytes

    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB; split it.")
    content = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    # Valid UTF-8 is UTF-8, though a short 3×4 also looks like Chinese in GBK.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path} is not a text file; save it as UTF-8 text or JSON Lines.")
    return text


def split_lines(text: str) -> list[str]:
    # Not str.splitlines, which also breaks at U+2028 inside a JSON string.
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _finite(written: str) -> float | str:
    return value if math.isfinite(value := float(written)) else written


def json_object(line: str) -> dict[str, Any]:
    """One row of a JSON Lines file, with its keys in lower case."""
    try:
        row = json.loads(line, parse_constant=str, parse_float=_finite)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({getattr(error, 'msg', 'too large or too deep')})") from None
    if not isinstance(row, dict):
        raise InputError('it is not a JSON object such as {"text": "…"}')
    return {key.strip().lower(): value for key, value in row.items()}


def text_of(row: dict[str, Any]) -> str:
    if not isinstance(row.get("text"), str):
        raise InputError('its "text" is not a string' if "text" in row else 'it has no "text"')
    return row["text"]


def json_line(row: object) -> str:
    return json.dumps(row, ensure_ascii=False).encode("utf-8", "backslashreplace").decode() + "\n"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write; it takes the place of `path` only once it is whole."""
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist.")
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, "utf-8")
