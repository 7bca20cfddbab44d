"""Replies on disk, a file each. A file's name is a hash of the request, which is itself never stored."""

import hashlib
import json
import threading
from contextlib import suppress
from pathlib import Path

from workings.errors import InputError
from workings.files import replacing

_WRITING = threading.Lock()  # `replacing` tells processes apart, but not threads


class Cache:
    def __init__(self, folder: Path) -> None:
        if folder.is_file():
            raise InputError(f"The cache must be a folder, and {folder} is a file.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._folder = folder

    def _path(self, request: object) -> Path:
        return self._folder / (hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest() + ".txt")

    def get(self, request: object) -> str | None:
        try:
            return self._path(request).read_text("utf-8")
        except (OSError, UnicodeError):
            return None

    def put(self, request: object, reply: str) -> None:
        """A full disk costs the entry, not the run."""
        with _WRITING, suppress(OSError, InputError), replacing(self._path(request)) as partial:
            partial.touch(0o600)
            partial.write_text(reply, "utf-8", "replace")
