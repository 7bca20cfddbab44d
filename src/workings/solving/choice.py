"""Runs and checks a proposal's candidates, and adds up the probabilities of those that agree."""

from dataclasses import dataclass

from workings.program import Node, Outcome, Rejected, Value, evaluate
from workings.solving.checks import check
from workings.solving.proposer import Proposal
from workings.text import Problem


@dataclass
class Choice:
    program: Node  # the likeliest of the candidates that give this answer
    outcome: Outcome
    probability: float  # of all of them together
    answerable: float


def choose(proposal: Proposal, problem: Problem) -> Choice:
    """Raises `Rejected`, with the fault of the likeliest candidate, if none is possible."""
    pooled: dict[tuple[Value, ...], Choice] = {}
    faults = []
    for program, probability in proposal.candidates:
        try:
            outcome = evaluate(program, problem.values)
            check(program, outcome, problem)
        except Rejected as fault:
            faults.append(fault)
            continue
        pooled.setdefault(outcome.answers, Choice(program, outcome, 0, proposal.answerable)).probability += probability
    if not pooled:
        raise faults[0] if faults else Rejected("no complete calculation was found")
    return max(pooled.values(), key=lambda choice: choice.probability)
