"""Rejects candidates that run but whose answer is impossible."""

import re

from workings.physics.dimensions import check_lawful
from workings.physics.doubts import used_quantities
from workings.physics.laws import FORMULAS, SYMBOLS
from workings.program import Given, Node, Outcome, Rejected, Value, inline, number
from workings.program.tree import is_call, walk
from workings.text import Problem
from workings.text.lexicon import words
from workings.text.measures import kind_of
from workings.text.units import dimension

_INDIVISIBLE = frozenset(words("en", "indivisible") + words("zh", "indivisible"))
# An average or a rate may have parts even where the thing counted has none.
_MAY_HAVE_PARTS = re.compile(r"average|\bmean\b|\bper\b|\b(?:each|an|a) (?:hour|minute)|expect|平均|每[小分秒公平]")
_NEVER_NEGATIVE = ("resistance", "time", "mass", "volume", "length", "area")
_HEAT_PUMP = re.compile("空气能|热泵|heat pump", re.IGNORECASE)  # it moves more heat than it uses
_ASKS_AN_AMOUNT = re.compile(r"how (?:many|much(?! is)|long|far|old|tall|fast)|多少|几")
_SEVERAL = re.compile(
    r"\b(?:each|both|and|respectively|(?:what are|find) (?:the|their|these|those)(?: \w+)? \w+s)\b"
    r"|各|分别|[和与及、]|[两三四]个?数"
)
_MAY_BE_NEGATIVE = re.compile(
    r"temperature|\bchange in\b|(?:total|net) change|balance|\bnet\b|profit|elevation|altitude"
    r"|level|position|\bscore\b|气温|温度|海拔|得分|变化"
)


def cannot_be_negative(question: str, unit: str | None, problem: Problem) -> bool:
    language = problem.language or "en"
    if min(problem.values, default=0) < 0 or _MAY_BE_NEGATIVE.search(question):
        return False
    measure = dimension(unit, language) if unit else None
    if measure == "temperature":
        return bool(re.search("angle|角", problem.masked))
    return bool(measure or (_ASKS_AN_AMOUNT.search(question) and (unit or language == "en")))


def _check_answer(value: Value, unit: str | None, outcome: Outcome, problem: Problem) -> None:
    question = " ".join(problem.questions)
    # Fifteen rabbits are no answer if they leave minus five chickens.
    if (least := min([value, *outcome.unknowns.values()])) < 0 and cannot_be_negative(question, unit, problem):
        raise Rejected(f"an amount would be negative ({number(least)})")
    if value % 1 and unit and unit.split()[-1] in _INDIVISIBLE and not _MAY_HAVE_PARTS.search(question):
        raise Rejected(f"the count would not be whole ({number(value)} {unit})")


def asks_for_several(problem: Problem) -> bool:
    return len(problem.questions) > 1 or bool(_SEVERAL.search(" ".join(problem.questions)))


def answer_units(problem: Problem, n_answers: int) -> list[str | None]:
    """One "how many" can ask for several values, as in 各多少元."""
    units = list(problem.asked_units)
    if len(units) == n_answers:
        return units
    return [units[0] if len(set(units)) == 1 else None] * n_answers


def _check_electrical(program: Node, outcome: Outcome, problem: Problem) -> None:
    check_lawful(inline(program), problem)
    for node, value in outcome.operations:
        formula = FORMULAS.get(node.function)
        if formula and value < 0 and not formula.result.startswith("T"):
            raise Rejected(f"the {SYMBOLS[formula.result]['en']} would be negative")
        if formula and formula.result == "eta" and value >= 1 and not _HEAT_PUMP.search(problem.text):
            raise Rejected("the efficiency would be 100% or more")
    for index in used_quantities(program):
        if problem.values[index] < 0 and kind_of(problem.measures[index][1]) in _NEVER_NEGATIVE:
            raise Rejected(f"{problem.written(problem.quantities[index])} cannot be negative")
    if min(outcome.answers) < 0 <= min(problem.values):
        raise Rejected("an amount would be negative")


def check(program: Node, outcome: Outcome, problem: Problem) -> None:
    if problem.topic == "electricity":
        _check_electrical(program, outcome, problem)
    elif any(is_call(node, *FORMULAS) for node in walk(program)):
        raise Rejected("it uses a law that does not apply")
    if not any(isinstance(node, Given) for node in walk(program)) and set(problem.values) != {1}:
        raise Rejected("it uses none of the problem's numbers")
    if problem.topic == "arithmetic":
        for value, unit in zip(outcome.answers, answer_units(problem, len(outcome.answers)), strict=True):
            _check_answer(value, unit, outcome, problem)
