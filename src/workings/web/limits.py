"""How much the server takes. docs/web.md states these figures."""

from dataclasses import dataclass

BATCH_PATH, WORKSHEET_PATH = "/api/batch", "/api/worksheet"
_FORM_BYTES = 4000  # room for the fields and boundaries around a file


@dataclass(frozen=True)
class Limits:
    problem_bytes: int = 100_000
    batch_bytes: int = 5_000_000
    file_bytes: int = 10_000_000
    unpacked_bytes: int = 50_000_000
    rows: int = 10_000
    problems_at_once: int = 512
    batches_at_once: int = 64
    files_at_once: int = 32

    def for_path(self, path: str) -> tuple[str, int, int]:
        """The queue that a request joins, the most bytes in its body, and the length of that queue."""
        return {
            BATCH_PATH: ("batches", self.batch_bytes, self.batches_at_once),
            WORKSHEET_PATH: ("files", self.file_bytes + _FORM_BYTES, self.files_at_once),
        }.get(path, ("problems", self.problem_bytes, self.problems_at_once))
