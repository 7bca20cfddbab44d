"""The values that a cell can hold, and how each reads as text."""

import datetime
import json
import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import groupby

_RAISED = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_TYPESET_FRACTION = re.compile("(?<![⁰¹²³⁴-⁹])([⁰¹²³⁴-⁹]+)[/⁄]([₀-₉]+)")


class Shown(str):
    """A number as a spreadsheet shows it, where that says more than its value does: 50%, 1/3, 007."""

    value: float
    number_format: str


def as_shown(value: float, number_format: str) -> float | Shown:
    pattern = re.sub(r'"[^"]*"|[\\_*].|\[[^]]*]', "", number_format).split(";")[0]
    if not math.isfinite(value):
        return value
    if "%" in pattern:
        text = f"{Decimal(f'{value:.15g}').scaleb(2):f}%"
    elif re.fullmatch("00+", pattern) and value == int(value):
        text = f"{int(value):0{len(pattern)}}"
    elif "?/" in pattern and math.isclose(fraction := Fraction(value).limit_denominator(9999), value):
        text = str(fraction)
    else:
        return value
    shown = Shown(text)
    shown.value, shown.number_format = value, number_format
    return shown


def _aligned(text: str, alignment: str | None) -> str:
    if alignment == "subscript":
        return text.translate(_LOWERED)
    if alignment != "superscript" or text.strip() in ("", "st", "nd", "rd", "th", "o", "°"):
        return text
    return text.translate(_RAISED) if re.fullmatch(r"\s*[-−]?[0-9]+\s*", text) else f"^({text})"


def join_runs(runs: Iterable[tuple[str, str | None]]) -> str:
    """Joins pieces of formatted text, each with its vertical alignment, so that 5² does not become 52."""
    groups = groupby(runs, key=lambda run: run[1])
    text = "".join(_aligned("".join(run[0] for run in group), alignment) for alignment, group in groups)
    return _TYPESET_FRACTION.sub(lambda match: unicodedata.normalize("NFKC", f"({match[1]}/{match[2]})"), text)


def cell_text(value: object) -> str:
    """An empty cell is "", and a whole number has no ".0"."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


def is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def is_temporal(value: object) -> bool:
    return isinstance(value, datetime.date | datetime.time | datetime.timedelta)


def for_json(value: object) -> object:
    return cell_text(value) if is_temporal(value) else value
