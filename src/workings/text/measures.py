"""Units of measure, with exact factors and dimensions, read from their symbols and their names in both languages.

The table is `measures.toml`. pint takes longer to start than a whole solve may, so the tests use it to check the table.
"""

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

Dimension = tuple[tuple[str, int], ...]  # base units with their powers, sorted

_POWER_BEFORE = re.compile(r"(square |sq\.? |平方)|cubic |立方", re.IGNORECASE)
_POWER_AFTER = re.compile(r"\^\(?(-?[123])\)?|(?<=m)([23])(?![\d.]|[A-Za-zΩ])| (squared)\b| (cubed)\b")
_JOINT = re.compile(
    r"(?P<divides> ?/ ?\(?| per |每|\()|\)?(?: ?[·•⋅∙*×] ?|-|(?=°)|\.(?=[hsm°])"
    r"| (?=°|(?:h|s|m|K|hours?|seconds?|met(?:er|re)s?)\b))"
)
_LONGEST_NAME = 22
# "2 kWh per day" is an amount for each day of a month, not a power.
_NEVER_BELOW_THE_LINE = ("day", "week", "month", "year")


class Unit(NamedTuple):
    symbol: str
    dimension: Dimension
    factor: Fraction  # its size in SI units


def multiply(left: Dimension, right: Dimension, power: int = 1) -> Dimension:
    """left × right ^ power"""
    powers = Counter(dict(left))
    powers.update({base: count * power for base, count in right})
    return tuple(sorted(item for item in powers.items() if item[1]))


def _times(left: Unit, right: Unit, power: int, symbol: str) -> Unit:
    return Unit(symbol, multiply(left.dimension, right.dimension, power), left.factor * right.factor**power)


ONE = Unit("", (), Fraction(1))


@cache
def _table() -> dict:
    return tomllib.loads(Path(__file__).with_name("measures.toml").read_text("utf-8"))


@cache
def _names() -> dict[str, list[Unit]]:
    """Symbols as they are written, then everything in lower case, where mA comes before MA."""
    table, units = _table(), dict[str, Unit]()
    symbols: list[tuple[str, Unit]] = []
    spelt: list[tuple[str, Unit]] = []
    for symbol, entry in table["units"].items():
        factor, *parts = entry.get("is", "1").split()
        plain = Unit(symbol, () if parts else ((symbol, 1),), Fraction(factor))
        for base, _, power in (part.partition("^") for part in parts):
            plain = _times(plain, units[base], int(power or 1), symbol)
        for sign in ["", *entry.get("prefixes", "").split()]:
            prefix = table["prefixes"].get(sign, {"times": 1, "en": "", "zh": ""})
            unit = units[sign + symbol] = Unit(sign + symbol, plain.dimension, plain.factor * Fraction(prefix["times"]))
            others = [prefix["also"] + symbol] if "also" in prefix else [] if sign else entry.get("also", "").split()
            symbols += [(name, unit) for name in (unit.symbol, *others)]
            spelt += [(prefix["en"] + name + end, unit) for name in entry.get("en", "").split() for end in ("", "s")]
            spelt += [(prefix["zh"] + name, unit) for name in entry.get("zh", "").split()]
    spelt += [(name, units[symbol]) for symbol, names in table["aliases"].items() for name in names.split()]
    names: dict[str, list[Unit]] = {}
    for name, unit in symbols + spelt:
        if unit not in (known := names.setdefault(name.replace("_", " "), [])):
            known.append(unit)
    return {unit.symbol.lower(): [unit] for unit in reversed(units.values())} | names


def units_named(name: str) -> list[Unit]:
    """Every reading of one name, the usual one first: 度 is a degree or a kilowatt-hour."""
    return _names().get(name) or _names().get(name.lower(), [])


def _terms(text: str, position: int) -> Iterator[tuple[Unit, int]]:
    """The single units that can be read at `position`, each with its end, the longest first."""
    before = _POWER_BEFORE.match(text, position)
    start = before.end() if before else position
    for end in range(min(len(text), start + _LONGEST_NAME), start, -1):
        if (units := units_named(text[start:end])) and not re.fullmatch("[A-Za-z][A-Za-z']", text[end - 1 : end + 1]):
            after = _POWER_AFTER.match(text, end)
            written = after and after[after.lastindex or 0]
            power = (
                (2 if before[1] else 3)
                if before
                else int({"squared": 2, "cubed": 3}.get(written or "") or written or 1)
            )
            for unit in units:
                symbol = unit.symbol + (f"^{power}" if power != 1 else "")
                yield _times(ONE, unit, power, symbol), after.end() if after else end
            return


def _compounds(text: str, position: int, above: list[Unit], below: list[Unit]) -> Iterator[tuple[Unit, int]]:
    """Everything after the first / or "per" is below the line, as in J/kg·°C."""
    unit = ONE
    for part, power in [*((part, 1) for part in above), *((part, -1) for part in below)]:
        unit = _times(unit, part, power, "")
    top, bottom = ("·".join(part.symbol for part in parts) for parts in (above, below))
    symbol = top + ("" if not below else f"/{bottom}" if len(below) == 1 else f"/({bottom})")
    yield unit._replace(symbol=re.sub(r"\(?([mkMG]?[WA])·h\)?", r"\1h", symbol)), position
    if len(above) + len(below) < 4 and (joint := _JOINT.match(text, position)):
        for term, end in _terms(text, joint.end()):
            if not (below or joint["divides"]):
                yield from _compounds(text, end, [*above, term], below)
            elif term.symbol not in _NEVER_BELOW_THE_LINE:
                yield from _compounds(text, end, above, [*below, term])


def _readings(text: str, position: int) -> list[tuple[Unit, int]]:
    return [reading for term, end in _terms(text, position) for reading in _compounds(text, end, [term], [])]


@cache
def kinds() -> dict[str, Unit]:
    """The SI unit of each kind of quantity."""
    return {
        kind: next((unit for unit, end in _readings(symbol, 0) if unit.symbol == symbol), ONE)
        for kind, symbol in _table()["kinds"].items()
    }


@cache
def kind_of(dimension: Dimension) -> str | None:
    return next((kind for kind, unit in kinds().items() if unit.dimension == dimension), None)


def unit_at(text: str, position: int) -> tuple[Unit, int] | None:
    """The longest unit that starts at `position`, and its end."""
    readings = _readings(text, position)
    fitting = [(unit, end) for unit, end in readings if kind_of(unit.dimension) not in (None, "ratio")]
    if not readings:
        return None
    unit, end = max(readings[:1] + fitting, key=lambda reading: reading[1])
    is_open = text.count("(", position, end) > text.count(")", position, end)
    return unit, end + (is_open and text.startswith(")", end))


@lru_cache(maxsize=1024)
def parse_unit(name: str) -> Unit | None:
    found = unit_at(name, 0)
    return found[0] if found and found[1] == len(name) else None
