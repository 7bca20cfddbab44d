"""Finds columns by their headings."""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from workings.errors import InputError
from workings.files import TooLarge

MAX_COLUMNS = 1000
HEADINGS: dict[str, list[str]] = tomllib.loads(Path(__file__).with_name("headings.toml").read_text("utf-8"))
_LONGEST_HEADING = 100
_MOST_LISTED = 30


def _fold(heading: str) -> str:
    plain = unicodedata.normalize("NFKC", heading[:_LONGEST_HEADING]).casefold()
    return re.sub(r"(?<=\w)\s*\([^()]*\)|[^\w#]|_", "", plain).removesuffix("s")


def letter(place: int) -> str:
    """A, B, …, Z, AA, as a spreadsheet names its columns."""
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)


def matching(columns: Sequence[str], names: Iterable[str]) -> list[int]:
    known = set(map(_fold, names)) - {""}
    return [place for place, heading in enumerate(columns) if _fold(heading) in known]


def id_column(columns: Sequence[str]) -> int | None:
    return next((place for name in HEADINGS["id"] for place in matching(columns, [name])), None)


def lettered(width: int, wanted: str) -> list[int]:
    return [place for place in range(width) if wanted.upper() in (letter(place), str(place + 1))]


def _listed(columns: Sequence[str], places: Sequence[int]) -> str:
    shown = [f"{letter(place)} {columns[place][:40]!r}".removesuffix(" ''") for place in places[:_MOST_LISTED]]
    return ", ".join(shown) + (", …" if len(places) > _MOST_LISTED else "")


def no_such_column(columns: Sequence[str], name: str, option: str) -> InputError:
    listed = _listed(columns, range(len(columns)))
    return InputError(f"No column is called {name!r}. Give {option} the heading or the letter of one of: {listed}.")


def find_column(columns: Sequence[str], names: Sequence[str], wanted: str | None, option: str) -> int:
    """The one column that has one of `names`, or else that the user asked for by its heading, letter or number."""
    if wanted is None:
        found = matching(columns, names)
    else:
        exact = [place for place, heading in enumerate(columns) if heading.strip() == wanted.strip()]
        found = exact or matching(columns, [wanted]) or lettered(len(columns), wanted)
    if not found:
        raise no_such_column(columns, wanted or names[0], option)
    if len(found) > 1:
        listed = _listed(columns, found)
        raise InputError(
            f"Several columns could be meant. Give {option} the heading or the letter of one of: {listed}."
        )
    return found[0]


def check_width(width: int) -> None:
    if width > MAX_COLUMNS:
        raise TooLarge(f"The file has more than {MAX_COLUMNS:,} columns; remove those that are not needed.")


class SharedColumns:
    """Lines up tables, or JSON objects, whose headings differ in order or case. A repeated heading stays apart."""

    def __init__(self) -> None:
        self.headings: list[str] = []
        self._places: dict[tuple[str, int], int] = {}

    def places(self, headings: Iterable[str]) -> list[int]:
        seen: Counter[str] = Counter()
        places = []
        for heading in headings:
            name = heading.strip().casefold()
            seen[name] += 1
            places.append(self._places.setdefault((name, seen[name]), len(self.headings)))
            if places[-1] == len(self.headings):
                self.headings.append(heading)
                check_width(len(self.headings))
        return places

    def spread(self, places: Sequence[int], values: Iterable[object]) -> tuple[object, ...]:
        by_place = dict(zip(places, values, strict=False))
        return tuple(map(by_place.get, range(len(self.headings))))
