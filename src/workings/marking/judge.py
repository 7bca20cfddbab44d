"""Gives the verdict on the amounts that a pupil offers: one, one with a remainder, or several in some order."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import permutations

from workings.marking.amounts import Amount
from workings.marking.compare import compare
from workings.marking.key import Key
from workings.marking.response import MAX_CHARACTERS, Unreadable, read_response
from workings.marking.result import Finding
from workings.marking.slips import find_slip
from workings.program import evaluate
from workings.program.tree import is_call
from workings.solving.solution import Solution
from workings.text.lexicon import HANZI

_RIGHT, _WRONG = Finding("right"), Finding("wrong")
_MOST_PERMUTED = 6
_MOST_REPEATS = 4
_key = lru_cache(maxsize=256)(Key)
_WORD = re.compile(f"[a-z]{{3,}}|[{HANZI}]")


def _worst(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=lambda finding: (finding.severity, bool(finding.cause)))


def _judge(amount: Amount, place: int, key: Key) -> Finding:
    finding = compare(amount, key.targets[place], key)
    others = (compare(amount, targets[place], key) for targets in key.with_other_pis)
    if finding.verdict != "right" and any(other.verdict == "right" for other in others):
        return Finding("right", "other_pi")
    return finding


def _explained(amount: Amount, place: int, key: Key) -> Finding:
    finding = _judge(amount, place, key)
    is_bare = finding.verdict == "wrong" and finding.cause in (None, "bad_rounding")
    return (is_bare and find_slip(amount, place, key)) or finding


def _with_remainder(quotient: Amount, remainder: Amount, key: Key) -> Finding:
    """7 r 2 answers 37 ÷ 5, and how many full boxes; it does not answer how many buses are needed."""
    division = key.program.arguments[0] if key.program and is_call(key.program, "floor", "ceil") else key.program
    if not division or not is_call(division, "/", "mod"):
        return Finding("unsure", "remainder")
    above, below = (evaluate(side, key.problem.values).answers[0] for side in division.arguments)
    if (quotient.value, remainder.value) != divmod(above, below):
        return _WRONG
    return Finding("wrong", "not_whole") if remainder.value and key.program and is_call(key.program, "ceil") else _RIGHT


def _one_answer(amounts: list[Amount], key: Key) -> Finding:
    """0.25 A (250 mA) is one answer given twice."""
    if len(amounts) > _MOST_REPEATS:
        return Finding("unsure", "several")
    findings = [_explained(amount, 0, key) for amount in amounts]
    agree = len({amount.value for amount in amounts}) == 1 or all(one.verdict == "right" for one in findings)
    return _worst(findings) if agree else Finding("unsure", "several")


def _labelled_order(amounts: list[Amount], key: Key) -> list[int] | None:
    """The amounts' places in the order in which the question names them, if each has a label: "12 rabbits"."""
    asked = _WORD.findall(" ".join(key.problem.questions))
    labels = [{word for word in _WORD.findall(amount.clause) if asked.count(word) == 1} for amount in amounts]
    own = [[asked.index(word) for word in words if sum(word in label for label in labels) == 1] for words in labels]
    return sorted(range(len(amounts)), key=lambda row: min(own[row])) if all(own) else None


def _several_answers(amounts: list[Amount], key: Key) -> Finding:
    places = range(len(key.targets))
    if len(amounts) != len(places):
        return Finding("wrong", "incomplete") if len(amounts) < len(places) else Finding("unsure", "several")
    grid = [[_judge(amount, place, key) for place in places] for amount in amounts]

    def taken(order: Iterable[int]) -> Finding:
        return _worst(grid[row][place] for place, row in enumerate(order))

    labelled = _labelled_order(amounts, key)
    order = labelled or list(places)
    if taken(order).verdict == "right":
        return taken(order)
    for other in map(taken, permutations(places) if len(places) <= _MOST_PERMUTED else ()):
        if other.verdict == "right":
            if labelled:  # the words may mislead, and the solver does not always say which value is which
                return Finding("unsure", "maybe_swapped")
            units = {target.answer.unit for target in key.targets}
            tells_which = len(units) == len(places) and all(amount.noun for amount in amounts)
            return Finding("wrong", "out_of_order") if key.is_ordered and not tells_which else other
    faulty = [place for place in places if grid[order[place]][place].verdict == "wrong"]
    if len(faulty) == 1 and key.has_parts:
        return _explained(amounts[order[faulty[0]]], faulty[0], key)
    return _WRONG if faulty else taken(order)


def judge(solution: Solution, answer: str) -> Finding:
    if solution.status != "solved":
        had_a_guess = solution.status == "guess" or solution.confidence > 0
        return Finding("unsure", "solver_unsure" if had_a_guess else "unsolved", (solution.reason or "",))
    if not answer.strip():
        return Finding("wrong", "blank")
    key = _key(replace(solution, id=None))
    try:
        response = read_response(answer, key)
    except Unreadable as cause:
        return Finding("unsure", str(cause), (str(MAX_CHARACTERS),))
    if len(key.targets) > 1:
        return _several_answers(response.amounts, key)
    if response.remainder:
        return _with_remainder(response.amounts[0], response.remainder, key)
    return _one_answer(response.amounts, key)
