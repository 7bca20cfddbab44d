"""A study folder (docs/studies.md lists its files). A file is named by a digest of what it depends on."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workings.errors import InputError
from workings.files import json_line, write_text

FORMAT = 1
STUDY_FILE = "study.json"


def digest(*things: object) -> str:
    return hashlib.sha256(json.dumps(things, sort_keys=True).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    def _read(self, path: Path) -> Any:
        try:
            return json.loads(path.read_text("utf-8"))
        except ValueError:
            raise InputError(f"{path} is damaged; delete it, and run the study again.") from None

    def check_usable(self) -> None:
        if (self.path / STUDY_FILE).is_file():
            self.study()
        elif self.path.exists() and (not self.path.is_dir() or any(self.path.iterdir())):
            raise InputError(f"{self.path} exists and is not a study folder; choose another --out.")

    def study(self) -> dict[str, Any]:
        if not (path := self.path / STUDY_FILE).is_file():
            raise InputError(f"{self.path} is not a study folder: it has no {STUDY_FILE}.")
        if (stored := self._read(path)).get("format") != FORMAT:
            raise InputError(
                f"{self.path} has format {stored.get('format')}, and this release reads {FORMAT}; upgrade workings."
            )
        return stored

    def save_study(self, study: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        write_text(self.path / STUDY_FILE, json_line({"format": FORMAT} | study))

    def get(self, kind: str, key: str) -> dict[str, Any] | None:
        path = self.path / kind / f"{Path(key).name}.json"
        return self._read(path) if path.is_file() else None

    def put(self, kind: str, key: str, value: dict[str, Any]) -> None:
        (self.path / kind).mkdir(exist_ok=True)
        write_text(self.path / kind / f"{key}.json", json_line(value))
