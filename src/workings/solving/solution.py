"""What solving returns, as objects, as JSON and as text."""

import math
import tomllib
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from workings.physics.pool import extract
from workings.program import Value, number
from workings.text import read
from workings.text.units import CURRENCY_SIGNS

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))

MAX_CHARACTERS = 2000

Status = Literal["solved", "guess", "refused", "error"]


def json_number(value: Value) -> int | float:
    """A whole number stays whole."""
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else float(value)


def rounded(value: Value) -> tuple[str, str]:
    """= or ≈, and the value to at most six significant digits, with a power of ten where it is very large or small."""
    exponent = math.floor(math.log10(math.fabs(value))) if value else 0
    power = exponent if not -4 <= exponent < 7 else 0
    scaled = Fraction(value) / Fraction(10) ** power
    exact = round(scaled, max(0, 5 - exponent + power))
    digits = number(exact if exact == scaled else round(scaled, max(0, 3 - exponent + power)))
    return "=" if exact == scaled else "≈", digits + (f"×10^{power}" if power else "")


@dataclass(frozen=True)
class Answer:
    value: int | float
    exact: str | None  # such as "1/4"; None where the value is irrational
    unit: str | None
    rounded: str | None = None  # such as "6.70", where the problem asks for rounding and that changes the value

    @staticmethod
    def of(value: Value, unit: str | None) -> "Answer":
        """A percentage is computed as a ratio, and only here multiplied by 100."""
        value = value * 100 if unit == "%" else value
        return Answer(json_number(value), str(value) if isinstance(value, Fraction) else None, unit)

    def __str__(self) -> str:
        unit, exact = self.unit or "", number(Fraction(self.exact)) if self.exact else None
        is_money = unit in list(CURRENCY_SIGNS)
        if self.rounded:
            lead, digits = "≈ ", self.rounded
        elif self.value and not 1e-6 <= abs(self.value) < 1e12:
            sign, digits = rounded(Fraction(self.exact or self.value))
            lead = "≈ " * (sign == "≈")
        elif exact and "/" not in exact:
            lead, digits = "", exact
        else:
            lead = f"{exact} ≈ " if exact and not is_money and unit != "%" else "≈ "
            digits = number(round(float(self.value), 2 if is_money or unit == "%" else 4) or self.value)
        if is_money:
            sign, size = ("-", digits[1:]) if digits[0] == "-" else ("", digits)
            return lead + sign + unit + size + ("0" if size[-2:-1] == "." else "")
        return lead + digits + (" " if unit[:1] < "\u2e80" and unit[:1].isalpha() else "") + unit


@dataclass(frozen=True)
class Step:
    text: str
    formula: str
    value: int | float | None  # None for a line of algebra that has no value yet
    unit: str | None = None


@dataclass(frozen=True)
class Solution:
    text: str
    status: Status
    reason: str | None = None
    confidence: float = 0.0
    solver: str | None = None
    answers: tuple[Answer, ...] = ()
    program: str | None = None
    steps: tuple[Step, ...] = ()
    language: str = "en"  # of the steps and the reason
    id: Any = None

    def without_guess(self) -> "Solution":
        return replace(self, status="refused", answers=(), program=None, steps=()) if self.status == "guess" else self

    @property
    def relations(self) -> list[str]:
        """What was read from the text: the direct relations of an electrical problem, or else its quantities."""
        problem = read(self.text if len(self.text) <= MAX_CHARACTERS else "")
        if problem.topic == "electricity":
            return extract(problem).written(problem)
        return [
            f"n{place} = {number(one.value)}{f' {one.unit}' * (one.unit not in (None, '%'))}"
            for place, one in enumerate(problem.quantities, 1)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        plain = {name: getattr(self, name) for name in ("id", "text", "status", "confidence", "solver", "reason")}
        answers = [{key: item for key, item in vars(one).items() if item or key != "rounded"} for one in self.answers]
        return plain | {"answers": answers, "program": self.program, "steps": [dict(vars(one)) for one in self.steps]}

    def __str__(self) -> str:
        wording = WORDING[self.language]
        lines = [f"{place}. {step.text}\n   {step.formula}" for place, step in enumerate(self.steps, 1)]
        if self.answers:
            title, answers = (
                wording["answer" if self.status == "solved" else "guess"],
                ", ".join(map(str, self.answers)),
            )
            percent = int(self.confidence * 100)  # rounded down, so that only certainty reads as 100%
            lines.append(f"{title}: {answers}  ({wording['confidence']} {percent}%)")
        return "\n".join([*lines, self.reason] if self.reason else lines)
