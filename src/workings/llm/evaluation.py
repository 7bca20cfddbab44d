"""Scores an endpoint on a dataset's rows, with the summary and lines that `data.scoring.score` gives other solvers."""

import time
from collections.abc import Callable, Sequence
from typing import Any

from workings.data.rows import Row
from workings.data.scoring import Prediction, answer_accuracy, predict
from workings.errors import InputError
from workings.llm.answers import extract_answers
from workings.llm.client import Client
from workings.llm.endpoint import Endpoint
from workings.llm.prompts import NOTES, plain_messages
from workings.llm.proposer import VOTES, LlmProposer
from workings.program import Constant, Outcome
from workings.solving.choice import Choice
from workings.text import read

Line = dict[str, Any]
Tried = tuple[Prediction, str | None]  # with the fault that left it without an answer

_FAULTS = NOTES["en"]["faults"]


class Unfinished(InputError):
    """The server failed on some rows. `summary` (None if it failed on all) and `lines` cover the others."""

    def __init__(self, message: str, summary: Line | None = None, lines: Sequence[Line] = ()) -> None:
        super().__init__(message)
        self.summary, self.lines = summary, list(lines)


def _in_prose(client: Client, rows: Sequence[Row]) -> list[Tried]:
    def attempt(row: Row) -> Tried:
        problem = read(row.text)
        reply = client.ask(plain_messages(row.text, problem.language))
        answers = tuple(extract_answers(reply.text, problem))
        choice = Choice(Constant(answers[0]), Outcome(answers, ()), 1, 1) if answers else None
        return Prediction(row, problem, choice, choice), None if choice else reply.fault or "no_answer"

    return client.map(attempt, rows)


def _as_programs(client: Client, rows: Sequence[Row]) -> list[Tried]:
    proposer = LlmProposer(client)
    predictions = predict(proposer, rows)
    return [(one, None if one.choice else proposer.faults[one.problem] or "no_program") for one in predictions]


PROMPT_KINDS: dict[str, Callable[[Client, Sequence[Row]], list[Tried]]] = {"plain": _in_prose, "program": _as_programs}


def _summary(predictions: list[Prediction], has_programs: bool, rate: float | None) -> Line:
    answered = [one.answer_right for one in predictions if one.choice]
    equations = [one.equation_right for one in predictions if has_programs and one.row.answers != ()]
    return {
        "rows": len(predictions),
        "answer_accuracy": answer_accuracy(predictions),
        "equation_accuracy": sum(equations) / len(equations) if equations else None,
        "coverage": len(answered) / len(predictions),
        "precision": sum(answered) / len(answered) if answered else None,
        "decode_per_s": rate and float(f"{rate:.3g}"),
    }


def score_endpoint(endpoint: Endpoint, rows: Sequence[Row], prompt: str = "plain") -> tuple[Line, list[Line]]:
    """The summary, and a line for each row. A server's failure is no wrong answer: it raises `Unfinished`."""
    if prompt not in PROMPT_KINDS:
        raise InputError(f"The prompt is {' or '.join(PROMPT_KINDS)}, not {prompt!r}.")
    if not rows:
        raise InputError("There are no rows to score.")
    with Client(endpoint) as client:
        start = time.perf_counter()
        tried = PROMPT_KINDS[prompt](client, rows)
        seconds = time.perf_counter() - start
    failures = [fault for _, fault in tried if client.is_failure(fault)]
    scored = [(one, fault) for one, fault in tried if not client.is_failure(fault)]

    has_programs = prompt == "program"
    unknown = dict.fromkeys(["confidence"] if has_programs else ["confidence", "program", "equation_right"])
    lines = [one.to_dict(VOTES) | unknown | {"reason": _FAULTS.get(fault)} for one, fault in scored]
    rate = None if client.n_cached or failures else len(rows) / seconds
    summary = _summary([one for one, _ in scored], has_programs, rate) if scored else None
    if failures or not summary:
        lost = f"{len(failures)} of {len(rows)} rows got no reply from {endpoint.origin}"
        raise Unfinished(f"{lost}: {_FAULTS[failures[0]]}.", summary, lines)
    return summary, lines
