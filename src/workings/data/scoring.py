"""Scores a proposer on a dataset's rows. A row that it cannot read or represent counts as wrong."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from workings.data.accuracy import is_right
from workings.data.align import align
from workings.data.rows import Row
from workings.physics.forms import to_plain
from workings.program import Constant, Given, Node, Rejected, canonical, evaluate, infix
from workings.program.tree import rewrite
from workings.solving.choice import Choice, NoCandidate, choose
from workings.solving.confidence import Calibration, calibrate, evidence
from workings.solving.proposer import Proposal, Proposer
from workings.text import Problem, read


@dataclass(frozen=True)
class Prediction:
    row: Row
    problem: Problem
    choice: Choice | None  # what accuracy counts
    served: Choice | None = None  # what `solve` would give, after pooling and checks; confidence is about this one

    def is_right(self, choice: Choice | None) -> bool:
        return bool(choice and self.row.answers and is_right(choice.outcome, self.row.answers, self.problem))

    @property
    def answer_right(self) -> bool:
        return self.is_right(self.choice)

    @property
    def equation_right(self) -> bool:
        """Whether it is the dataset's own equation, up to order, brackets and which of two equal numbers is meant."""

        def by_value(node: Node) -> Node:
            return Constant(self.problem.values[node.index]) if isinstance(node, Given) else node

        with suppress(Rejected):
            if self.choice and self.answer_right:
                programs = self.choice.program, align(self.row, self.problem)
                return len({canonical(rewrite(to_plain(program), by_value)) for program in programs}) == 1
        return False

    def to_dict(self, calibration: Calibration) -> dict[str, Any]:
        choice = self.choice
        return {
            "id": self.row.id,
            "source": self.row.source,
            "program": choice and infix(choice.program),
            "answers": choice and [float(answer) for answer in choice.outcome.answers],
            "gold": self.row.answers,
            "confidence": round(calibration.confidence(evidence(self.served, self.problem)), 4) if self.served else 0,
            "answer_right": self.answer_right,
            "equation_right": self.equation_right,
        }


def _first(proposal: Proposal, problem: Problem) -> Choice:
    if not proposal.candidates:
        raise NoCandidate
    program, probability = proposal.candidates[0]
    return Choice(program, evaluate(program, problem.values), probability, proposal.answerable)


def _attempt(pick: Callable[[Proposal, Problem], Choice], proposal: Proposal, problem: Problem) -> Choice | None:
    with suppress(Rejected):
        return pick(proposal, problem)
    return None


def predict(proposer: Proposer, rows: Sequence[Row]) -> list[Prediction]:
    problems = [read(row.text) for row in rows]
    predictions = []
    for row, problem, proposal in zip(rows, problems, proposer.propose(problems), strict=True):
        served = _attempt(choose, proposal, problem)
        predictions.append(
            Prediction(row, problem, _attempt(_first, proposal, problem) if proposal.as_published else served, served)
        )
    return predictions


def answer_accuracy(predictions: Sequence[Prediction]) -> float:
    """Rows that are meant to have no answer are left to precision."""
    right = [prediction.answer_right for prediction in predictions if prediction.row.answers != ()]
    return sum(right) / max(len(right), 1)


def accuracy_by_source(predictions: Sequence[Prediction]) -> dict[str, float]:
    sources = dict.fromkeys(prediction.row.source for prediction in predictions)
    return {
        source: round(answer_accuracy([one for one in predictions if one.row.source == source]), 4)
        for source in sources
    }


def calibrate_on(predictions: Sequence[Prediction]) -> Calibration:
    chosen = [(evidence(one.served, one.problem), one.is_right(one.served)) for one in predictions if one.served]
    return calibrate([signs for signs, _ in chosen], [right for _, right in chosen])


def score(
    proposer: Proposer, calibration: Calibration, rows: Sequence[Row]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The summary, and a line for each row."""
    start = time.perf_counter()
    predictions = predict(proposer, rows)
    seconds = time.perf_counter() - start
    lines = [prediction.to_dict(calibration) for prediction in predictions]
    answered = [
        one.is_right(one.served)
        for one, line in zip(predictions, lines, strict=True)
        if line["confidence"] >= calibration.threshold
    ]
    summary = {
        "rows": len(rows),
        "answer_accuracy": answer_accuracy(predictions),
        "equation_accuracy": sum(line["equation_right"] for line in lines)
        / max(sum(row.answers != () for row in rows), 1),
        "coverage": len(answered) / len(rows),
        "precision": sum(answered) / len(answered) if answered else None,
        "decode_per_s": round(len(rows) / seconds, 1),
    }
    return summary, lines
