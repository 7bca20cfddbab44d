"""Asks a language model about what a solver refuses, and decides how far to believe it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from workings.llm.client import Client
from workings.llm.endpoint import Endpoint
from workings.llm.prompts import N_EXAMPLE_SETS, NOTES
from workings.llm.proposer import VOTES, LlmProposer
from workings.solving.solution import WORDING, Solution
from workings.solving.solver import Solver
from workings.text import read
from workings.text.subquestions import split_questions

NAME = "llm"
N_SAMPLES = N_EXAMPLE_SETS
# Votes alone never make an answer likelier right than wrong: a model can repeat its mistake every time.
_EVEN_ODDS, _MOST_FROM_VOTES = 0.5, 0.49
_ROWS_AT_ONCE = 128


def _has_cause(solution: Solution, *causes: str) -> bool:
    sentences = WORDING[solution.language]["refusals"]
    return (solution.reason or "").startswith(tuple(sentences[cause].partition("{")[0] for cause in causes))


def _needs_help(solution: Solution) -> bool:
    return solution.status == "guess" or _has_cause(solution, "impossible", "missing", "no_way")


def _noted(solution: Solution, note: str) -> str:
    return ("" if solution.language == "zh" else " ").join(filter(None, [solution.reason, note]))


def _weigh(own: Solution, proposed: Solution, failure: str | None) -> Solution:
    """`own` is the first solver's result, and `proposed` the language model's, with its share of the votes."""
    notes = NOTES[own.language]
    votes = round(proposed.confidence * N_SAMPLES)
    confirms = proposed.status == "solved" and votes == N_SAMPLES and proposed.answers == own.answers
    if confirms and own.confidence >= _EVEN_ODDS and _has_cause(own, "doubt"):
        return replace(proposed, confidence=own.confidence)  # the only calibrated figure that there is
    confidence = round(_MOST_FROM_VOTES * votes / N_SAMPLES, 4)
    has_majority = 2 * votes > N_SAMPLES
    if has_majority and confidence > own.confidence:
        reason = _noted(own if _has_cause(own, "missing") else proposed, notes["guess"].format(votes, N_SAMPLES))
        return replace(proposed, status="guess", confidence=confidence, reason=reason)
    if has_majority and proposed.answers != own.answers:
        return replace(own, reason=_noted(own, notes["differs"].format(votes, N_SAMPLES)))
    return replace(own, reason=_noted(own, failure or notes["unconfirmed"]))


class Fallback(Solver):
    """`solver`, with a second opinion from `endpoint` on the problems that it doubts or finds no answer to."""

    def __init__(self, solver: Solver, endpoint: Endpoint) -> None:
        super().__init__(solver.name, lambda: solver.proposer, solver.calibration)
        self.solver, self.endpoint = solver, endpoint

    def _second_opinions(self, client: Client, refused: list[Solution]) -> Iterator[Solution]:
        proposer = LlmProposer(client, N_SAMPLES)
        proposals = list(Solver(NAME, lambda: proposer, VOTES).solve_each([own.text for own in refused], guess=True))
        for own, proposed in zip(refused, proposals, strict=True):
            whole = read(own.text)
            problems = [part.problem for part in split_questions(whole)] or [whole]
            if problems[0] not in proposer.faults:
                yield own  # such as 1 ÷ 0, which is settled before any proposer is asked
                continue
            notes, fault = NOTES[own.language], next(filter(None, map(proposer.faults.get, problems)), None)
            failure = fault and notes["failed"].format(origin=self.endpoint.origin, fault=notes["faults"][fault])
            yield _weigh(own, proposed, failure)

    def solve_each(self, texts: Iterable[str], guess: bool = False) -> Iterator[Solution]:
        """If the endpoint fails, every row still comes back, and those that needed it say so in their reason."""
        with Client(self.endpoint) as client:
            solutions = self.solver.solve_each(texts, guess=True)
            while batch := list(islice(solutions, _ROWS_AT_ONCE)):
                helped = self._second_opinions(client, list(filter(_needs_help, batch)))
                for own in batch:
                    solution = next(helped) if _needs_help(own) else own
                    yield solution if guess else solution.without_guess()
