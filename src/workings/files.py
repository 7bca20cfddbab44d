"""Reads and writes users' files."""

import json
import math
import os
import re
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

from workings.errors import InputError

MAX_FILE_BYTES = 500_000_000
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_BLOCK_BYTES = 1 << 18
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "cp1252"]


class TooLarge(InputError):
    """The input is past a stated limit of size."""


def _check_size(name: object, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise TooLarge(f"{name} is larger than {MAX_FILE_BYTES // 10**6} MB; split it.")


def _encoding(name: object, content: bytes) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1, preemptive_behaviour=False)
    # Valid UTF-8 is UTF-8, though a short 3×4 also looks like Chinese in GBK.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None or "\0" in str(match):
        raise InputError(f"{name} is not a text file; save it as UTF-8 text.")
    return "utf_8_sig" if "utf_8" in match.could_be_from_charset else match.encoding


class Source:
    """A file that can be read more than once. Standard input (`-`) or a pipe is first copied to a temporary file."""

    def __init__(self, path: Path) -> None:
        is_stdin = str(path) == "-"
        self.path, self.name = path, "Standard input" if is_stdin else path.name
        if is_stdin or not path.is_file():
            with nullcontext(sys.stdin.buffer) if is_stdin else path.open("rb") as stream:
                self._copy(stream)
        _check_size(self.name, self.path.stat().st_size)

    def _copy(self, stream: BinaryIO) -> None:
        import tempfile

        with tempfile.NamedTemporaryFile(delete=False) as copy:
            self.path = Path(copy.name)
            weakref.finalize(self, self.path.unlink)
            while block := stream.read(_BLOCK_BYTES):
                copy.write(block)
                _check_size(self.name, copy.tell())

    @cached_property
    def encoding(self) -> str:
        """Judged by one block, so that memory stays flat. Plain ASCII tells nothing, so it is passed over."""
        with self.path.open("rb") as file:
            while (block := file.read(_BLOCK_BYTES)) and block.isascii() and b"\0" not in block:
                pass
            return _encoding(self.name, block if b"\0" in block else block + file.readline())

    def lines(self) -> Iterator[str]:
        """Each ends in a line feed, whatever the file has. A byte that fits no character becomes U+FFFD."""
        with self.path.open(encoding=self.encoding, errors="replace") as file:
            for line in file:
                yield line.lstrip("\ufeff")  # files joined end to end have a mark at each seam


def read_text(path: Path) -> str:
    """The text of a file, or of standard input for `-`, in whichever common encoding it was saved."""
    source = Source(path)
    content = source.path.read_bytes()
    return content.decode(_encoding(path, content)).removeprefix("\ufeff")


def split_lines(text: str) -> list[str]:
    # Not str.splitlines, which also breaks at U+2028 inside a JSON string.
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _finite(written: str) -> float | str:
    return value if math.isfinite(value := float(written)) else written


def json_value(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str, parse_float=_finite)
    except json.JSONDecodeError as error:
        where = f", line {error.lineno}" if "\n" in text.strip() else ""
        raise InputError(f"it is not valid JSON ({error.msg}{where})") from None
    except (ValueError, RecursionError):
        raise InputError("it is not valid JSON (too large or too deep)") from None


def json_object(line: str) -> dict[str, Any]:
    """One row of a JSON Lines file, with its keys in lower case."""
    row = json_value(line)
    if not isinstance(row, dict):
        raise InputError('it is not a JSON object such as {"text": "…"}')
    return {key.strip().lower(): value for key, value in row.items()}


def text_of(row: dict[str, Any]) -> str:
    if not isinstance(row.get("text"), str):
        raise InputError('its "text" is not a string' if "text" in row else 'it has no "text"')
    return row["text"]


def json_line(row: object) -> str:
    return json.dumps(row, ensure_ascii=False).encode("utf-8", "backslashreplace").decode() + "\n"


def printable(text: str) -> str:
    """A problem's text must not be able to move the cursor or recolour the terminal."""
    return _CONTROL.sub(" ", text)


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
