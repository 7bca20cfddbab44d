"""What every reader returns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from workings.worksheets.columns import find_column

QUESTION = "Question"  # the heading given to problems that come without one
UNREADABLE = "\ufffd"  # stands where a reader met something that is not text

Item = TypeVar("Item")


class Exercise(NamedTuple):
    id: Any  # from the row's own id column, or else the number of its row or line
    text: str
    fault: str | None = None  # why the row could not be read
    cells: Sequence[Any] = ()  # one for each of the sheet's columns; `cell_text` reads any of them


@dataclass(frozen=True)
class Replay(Generic[Item]):
    """Reads the file again for each loop over it, instead of holding its rows."""

    start: Callable[[], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.start()


@dataclass(frozen=True)
class Sheet:
    columns: list[str]
    exercises: Iterable[Exercise]
    total: int | None
    title: str | None = None
    notes: tuple[str, ...] = ()  # what was left out, to be told to the user
    problem_column: int = 0

    def find_column(self, names: Iterable[str], wanted: str | None = None, option: str = "--column") -> int:
        """The place of the column that has one of `names`, or of the one `wanted` through `option`."""
        return find_column(self.columns, list(names), wanted, option)


def damage(text: str) -> str | None:
    if UNREADABLE not in text:
        return None
    return f"The part shown as {UNREADABLE} cannot be read: a picture, table, formula or damaged character. Retype it."
