"""Reads, proposes, checks, chooses or refuses, and explains."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

from workings.program import Node, Outcome, Rejected, evaluate, infix
from workings.solving.checks import answer_units
from workings.solving.choice import choose
from workings.solving.confidence import Calibration, evidence
from workings.solving.proposer import Proposal, Proposer
from workings.solving.solution import WORDING, Answer, Solution
from workings.solving.steps import explain
from workings.solving.written import written_program
from workings.text import Problem, read
from workings.text.language import detect_language

MAX_CHARACTERS = 2000
_TEXTS_AT_ONCE = 512
# One of these may be a class called 5A; two different ones mean a circuit, which the model was never taught.
_ELECTRICAL = re.compile(
    r"(?:(?<=\d)|(?<=\d ))(?:[kM]?Ω|m?[VA]|k?W)(?![A-Za-z])(?<![Cc]lass \d.)|欧姆|伏|安培|瓦|焦耳|电[阻压流能源]|功率"
    r"|(?i:\b(?:ohm|volt|voltage|amp|ampere|watt|joule|resistor|resistance|circuit|kwh)(?=s?\b))"
)
_NEGATIVE = re.compile("negative|负")
_PART_LABELS = re.compile(r"\(1\)(?!班).+\(2\)(?!班)|\(a\).+\(b\)")


def _reason(language: str, cause: str, *details: object) -> str:
    return WORDING[language]["refusals"][cause].format(*details)


def _refusal(text: str, language: str | None, cause: str, *details: object) -> Solution:
    return Solution(text, "refused", _reason(language or "en", cause, *details), language=language or "en")


def _worked(
    text: str, problem: Problem, program: Node, outcome: Outcome, solver: str, confidence: float, doubt: str | None
) -> Solution:
    units = answer_units(problem, len(outcome.answers))
    return Solution(
        text,
        "guess" if doubt else "solved",
        doubt,
        confidence,
        solver,
        tuple(map(Answer.of, outcome.answers, units)),
        infix(program),
        explain(program, problem, units, in_symbols=solver == "formula"),
        problem.language or "en",
    )


def _work_out(text: str, problem: Problem, program: Node) -> Solution:
    """A bare equation in one unknown has no story to choose a root by, so all its roots are answers."""
    try:
        outcome = evaluate(program)
    except Rejected as fault:
        return _refusal(text, problem.language, "impossible", fault)
    is_plain = list(outcome.unknowns.values()) == list(outcome.answers[:1])
    doubt = _reason(problem.language or "en", "roots") if outcome.other_roots and not is_plain else None
    solution = _worked(text, problem, program, outcome, "formula", 0.5 if doubt else 1.0, doubt)
    others = [Answer.of(value, None) for root in outcome.other_roots if is_plain for value in root.values()]
    return replace(solution, answers=(*solution.answers, *others))


def _screen(text: str) -> Problem | Solution:
    """The problem, where it needs a model; otherwise its refusal or its solution."""
    if not isinstance(text, str):
        raise TypeError(f"A problem is a str, not {type(text).__name__}.")
    if len(text) > MAX_CHARACTERS:
        language = detect_language(text[:MAX_CHARACTERS])
        return _refusal(text, language, "too_many_characters", len(text), MAX_CHARACTERS)
    problem = read(text)
    if not problem.text or not problem.language:
        return _refusal(text, "en", "language" if problem.text else "empty")
    if not problem.quantities:
        return _refusal(text, problem.language, "no_numbers")
    if program := written_program(problem):
        return _work_out(text, problem, program)
    if not problem.questions:
        return _refusal(text, problem.language, "no_question")
    if len(set(_ELECTRICAL.findall(problem.text))) > 1:
        return _refusal(text, problem.language, "electricity")
    return problem


class Solver:
    """The proposer is only loaded for the first problem that needs it, so refusals are quick."""

    def __init__(self, name: str, load_proposer: Callable[[], Proposer], calibration: Calibration) -> None:
        self.name, self.calibration, self._load_proposer = name, calibration, load_proposer

    @cached_property
    def proposer(self) -> Proposer:
        return self._load_proposer()

    def _decide(self, text: str, problem: Problem, proposal: Proposal) -> Solution:
        language = problem.language or "en"
        if proposal.too_long:
            return _refusal(text, language, *proposal.too_long)
        try:
            choice = choose(proposal, problem)
        except Rejected as fault:
            return _refusal(text, language, "impossible" if proposal.answerable >= 0.5 else "missing", fault)
        confidence = round(min(self.calibration.confidence(evidence(choice, problem)), 0.9999), 4)
        n_asked = max(len(problem.asked_units), 2 * bool(_PART_LABELS.search(problem.text)))
        doubts = {
            "several": n_asked > len(choice.outcome.answers),
            "missing": choice.answerable < 0.5 and confidence < self.calibration.threshold,
            "doubt": confidence < self.calibration.threshold,
            "roots": choice.outcome.ambiguous or bool(choice.outcome.other_roots and _NEGATIVE.search(problem.masked)),
        }
        cause = next((cause for cause, applies in doubts.items() if applies), None)
        # Rounded apart, so that the reason never says "85%, where 85% is needed".
        has, needs = math.floor(confidence * 100) / 100, math.ceil(self.calibration.threshold * 100 - 1e-9) / 100
        doubt = cause and _reason(language, cause, has, needs)
        return _worked(text, problem, choice.program, choice.outcome, self.name, confidence, doubt)

    def solve_each(self, texts: Iterable[str], guess: bool = False) -> Iterator[Solution]:
        """Solutions in order, a batch at a time, so that memory stays flat however many texts there are."""
        if isinstance(texts, str):
            raise TypeError("Expected several problems, not one str; use solve for one.")
        remaining = iter(texts)
        while batch := list(islice(remaining, _TEXTS_AT_ONCE)):
            screened = [_screen(text) for text in batch]
            problems = [item for item in screened if isinstance(item, Problem)]
            proposals = iter(self.proposer.propose(problems) if problems else ())
            for text, item in zip(batch, screened, strict=True):
                solution = self._decide(text, item, next(proposals)) if isinstance(item, Problem) else item
                yield solution if guess else solution.without_guess()
