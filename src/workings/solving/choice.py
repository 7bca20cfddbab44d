"""Runs and checks a proposal's candidates, and adds up the probabilities of those that agree."""

from dataclasses import dataclass, replace

from workings.program import Given, Node, Outcome, Rejected, Value, evaluate
from workings.program.tree import rewrite, walk
from workings.solving.checks import check
from workings.solving.proposer import Proposal
from workings.text import Problem


@dataclass
class Choice:
    program: Node  # the likeliest of the candidates that give this answer
    outcome: Outcome
    probability: float  # of all of them together
    answerable: float


def _spread(program: Node, problem: Problem) -> Node:
    """Where a program uses one 5 twice and the text's other 5 not at all, the second use means the other."""
    used = {node.index for node in walk(program) if isinstance(node, Given)}
    spare = [index for index in range(len(problem.quantities)) if index not in used]
    seen: set[Node] = set()

    def spread(node: Node) -> Node:
        if isinstance(node, Given) and node in seen:
            own = problem.quantities[node.index]
            for index in spare:
                if (problem.quantities[index].value, problem.quantities[index].kind) == (
                    own.value,
                    own.kind,
                ) and own.value > 2:
                    spare.remove(index)
                    return Given(index)
        seen.add(node)
        return node

    return rewrite(program, spread) if len(set(problem.values)) < len(problem.values) else program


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
    best = max(pooled.values(), key=lambda choice: choice.probability)
    return replace(best, program=_spread(best.program, problem))
