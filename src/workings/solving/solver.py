"""Reads, proposes, checks, chooses or refuses, and explains."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from workings.program import Node, Rejected, evaluate
from workings.solving.choice import Choice, NoCandidate, choose
from workings.solving.confidence import Calibration, evidence
from workings.solving.proposer import Proposal, Proposer
from workings.solving.solution import MAX_CHARACTERS, WORDING, Answer, Solution
from workings.solving.worked import Decision, worked, worked_in_parts
from workings.solving.written import written_program
from workings.text import Problem, read
from workings.text.electrical import cue
from workings.text.language import detect_language
from workings.text.subquestions import Subquestion, split_questions

_TEXTS_AT_ONCE = 512
_NEGATIVE = re.compile("negative|负")


def _reason(language: str | None, cause: str, *details: object) -> str:
    return WORDING[language or "en"]["refusals"][cause].format(*details)


def _refusal(text: str, language: str | None, cause: str, *details: object) -> Solution:
    return Solution(text, "refused", _reason(language, cause, *details), language=language or "en")


def _written(problem: Problem, program: Node) -> Decision | str:
    try:
        outcome = evaluate(program)
    except Rejected as fault:
        return _reason(problem.language, "impossible", fault)
    doubt = _reason(problem.language, "roots") if outcome.other_roots else None
    return Decision(program, outcome, "formula", 0.5 if doubt else 1.0, doubt)


def _work_out(text: str, problem: Problem, program: Node) -> Solution:
    """A bare equation in one unknown has no story to choose a root by, so all its roots are answers."""
    if isinstance(decision := _written(problem, program), str):
        return Solution(text, "refused", decision, language=problem.language or "en")
    outcome = decision.outcome
    if list(outcome.unknowns.values()) != list(outcome.answers[:1]):
        return worked(text, problem, decision)
    solution = worked(text, problem, decision._replace(confidence=1.0, doubt=None))
    others = [Answer.of(value, None) for root in outcome.other_roots for value in root.values()]
    return replace(solution, answers=(*solution.answers, *others))


class _Pending(NamedTuple):
    """A problem that needs a model."""

    whole: Problem
    parts: list[Subquestion]

    @property
    def problems(self) -> list[Problem]:
        return [part.problem for part in self.parts] or [self.whole]


def _screen(text: str) -> _Pending | Solution:
    if not isinstance(text, str):
        raise TypeError(f"A problem is a str, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        language = detect_language(text[:MAX_CHARACTERS])
        return _refusal(text, language, "too_many_characters", len(text), MAX_CHARACTERS)
    problem = read(text)
    if not problem.text or not problem.language:
        return _refusal(text, "en", "language" if problem.text else "empty")
    if not problem.quantities:
        return _refusal(text, problem.language, _outside_cause(problem) or "no_numbers")
    if problem.topic == "arithmetic" and (program := written_program(problem)):
        return _work_out(text, problem, program)
    parts = split_questions(problem)
    return _Pending(problem, parts) if parts or problem.questions else _refusal(text, problem.language, "no_question")


def _outside_cause(problem: Problem) -> str | None:
    """What, outside the words and the syllabus, an answer may have depended on."""
    lower = problem.text.lower()
    if cue("other_physics").search(lower):
        return "physics"
    return "figure" if cue("figure").search(lower) else None


def _doubt(problem: Problem, choice: Choice, is_unsure: bool) -> str | None:
    deduction, outside = choice.deduction, _outside_cause(problem)
    is_deduced = choice.is_deduced and not deduction.doubts
    causes = {
        "contradiction": "contradiction" in deduction.doubts,
        "physics": outside == "physics" and not is_deduced,
        "figure": outside == "figure" and (is_unsure or "unconnected" in deduction.doubts),
        "unconnected": "unconnected" in deduction.doubts and (is_unsure or not choice.probability),
        "several": len(problem.asked_units) > len(choice.outcome.answers),
        "missing": choice.answerable < 0.5 and is_unsure,
        "doubt": is_unsure,
        "roots": choice.outcome.ambiguous or bool(choice.outcome.other_roots and _NEGATIVE.search(problem.masked)),
    }
    return next((cause for cause, applies in causes.items() if applies), None)


class Solver:
    """The proposer is only loaded for the first problem that needs it, so refusals are quick."""

    def __init__(self, name: str, load_proposer: Callable[[], Proposer], calibration: Calibration) -> None:
        self.name, self.calibration, self._load_proposer = name, calibration, load_proposer

    @cached_property
    def proposer(self) -> Proposer:
        return self._load_proposer()

    def _decide(self, problem: Problem, proposal: Proposal) -> Decision | str:
        """Or the reason why there is not even a guess."""
        if problem.topic == "arithmetic" and (program := written_program(problem)):  # one part of several
            return _written(problem, program)
        if not problem.questions or not problem.quantities:
            return _reason(problem.language, "no_value" if problem.quantities else "no_numbers")
        if proposal.too_long:
            return _reason(problem.language, *proposal.too_long)
        try:
            choice = choose(proposal, problem)
        except Rejected as fault:
            why = (
                "missing" if proposal.answerable < 0.5 else "no_way" if isinstance(fault, NoCandidate) else "impossible"
            )
            return _reason(problem.language, _outside_cause(problem) or why, fault)
        threshold = self.calibration.threshold
        confidence = round(min(self.calibration.confidence(evidence(choice, problem)), 0.9999), 4)
        cause = _doubt(problem, choice, confidence < threshold)
        # Rounded apart, so that the reason never says "85%, where 85% is needed".
        has, needs = math.floor(confidence * 100) / 100, math.ceil(threshold * 100 - 1e-9) / 100
        doubt = cause and _reason(problem.language, cause, has, needs)
        return Decision(
            choice.program, choice.outcome, self.name if choice.probability else "deduction", confidence, doubt
        )

    def _solve(self, text: str, pending: _Pending, proposals: Iterator[Proposal]) -> Solution:
        settled = [self._decide(problem, next(proposals)) for problem in pending.problems]
        labels = [f"{part.label} " for part in pending.parts] or [""]
        for label, reason in zip(labels, settled, strict=True):
            if isinstance(reason, str):
                return Solution(text, "refused", label + reason, language=pending.whole.language or "en")
        decisions = [one for one in settled if isinstance(one, Decision)]
        return (
            worked_in_parts(text, pending.whole, pending.parts, decisions)
            if pending.parts
            else worked(text, pending.whole, *decisions)
        )

    def solve_each(self, texts: Iterable[str], guess: bool = False) -> Iterator[Solution]:
        """Solutions in order, a batch at a time, so that memory stays flat however many texts there are."""
        if isinstance(texts, str):
            raise TypeError("Expected several problems, not one str; use solve for one.")
        remaining = iter(texts)
        while batch := list(islice(remaining, _TEXTS_AT_ONCE)):
            screened = [_screen(text) for text in batch]
            problems = [problem for item in screened if isinstance(item, _Pending) for problem in item.problems]
            proposals = iter(self.proposer.propose(problems) if problems else ())
            for text, item in zip(batch, screened, strict=True):
                solution = self._solve(text, item, proposals) if isinstance(item, _Pending) else item
                yield solution if guess else solution.without_guess()
