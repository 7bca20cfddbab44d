"""`model.json`: marks a folder as a model, gives its format's version, and holds its calibration."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from workings.errors import InputError
from workings.files import write_text
from workings.solving.confidence import Calibration

FORMAT = 1
MANIFEST_FILE = "model.json"
SHIPPED = Path(__file__).with_name("shipped")


class Manifest(NamedTuple):
    solver: str
    runtime: str  # torch for a run folder, onnx for an exported model
    calibration: Calibration

    @staticmethod
    def load(folder: Path) -> "Manifest":
        path = folder / MANIFEST_FILE
        if not path.is_file():
            raise InputError(f"{folder} is not a run folder or an exported model: it has no {MANIFEST_FILE}.")
        try:
            stored = json.loads(path.read_text("utf-8"))
            if stored["format"] == FORMAT:
                return Manifest(stored["solver"], stored["runtime"], Calibration(**stored["calibration"]))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged.") from None
        raise InputError(f"{folder} has format {stored['format']}, and this release reads {FORMAT}; upgrade workings.")

    def save(self, folder: Path) -> None:
        stored = {"format": FORMAT} | self._asdict() | {"calibration": asdict(self.calibration)}
        write_text(folder / MANIFEST_FILE, json.dumps(stored, indent=2) + "\n")
