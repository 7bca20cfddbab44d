"""What marking returns, as an object, as JSON and as text."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workings.solving.solution import Solution

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))

Verdict = Literal["right", "wrong", "unsure"]


class Finding(NamedTuple):
    """A verdict before it is put into words."""

    verdict: Verdict
    cause: str | None = None  # the key of its sentence; for a wrong answer, also the slip
    details: tuple[str, ...] = ()

    @property
    def severity(self) -> int:
        return ("right", "unsure", "wrong").index(self.verdict)


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    note: str | None  # in the problem's language
    slip: str | None  # a stable key for what went wrong, where that is known
    solution: Solution
    given: str  # the pupil's answer

    def to_dict(self) -> dict[str, Any]:
        """The object that `check --json` prints."""
        return self.solution.to_dict() | {name: getattr(self, name) for name in ("verdict", "note", "slip", "given")}

    def __str__(self) -> str:
        wording = WORDING[self.solution.language]
        return wording["space"].join(filter(None, [wording["verdicts"][self.verdict], self.note]))
