"""Runs and checks a proposal's candidates, and adds up the probabilities of those that agree."""

import re
from dataclasses import dataclass, replace

from workings.physics.deduction import NO_DEDUCTION, Deduction, deduce
from workings.physics.pool import extract
from workings.program import Given, Node, Outcome, Rejected, Value, evaluate
from workings.program.tree import asked, call, is_call, join, rewrite, statements, walk
from workings.solving.checks import asks_for_several, check
from workings.solving.proposer import Proposal
from workings.text import Problem

# What a deduction counts for beside the network's probabilities, without doubts and with some.
_CLEAN_DEDUCTION, _DOUBTFUL_DEDUCTION = 0.8, 0.3
_PICKS = {
    max: re.compile(r"the (?:larg|great|bigg|long)(?:er|est)\b|[较最]大的?[一那]?个?数|大数"),
    min: re.compile(r"the (?:(?:small|short)(?:er|est)|lesser|least)\b|[较最]小的?[一那]?个?数"),
}


class NoCandidate(Rejected):
    """No complete calculation was found at all."""


@dataclass
class Choice:
    program: Node  # the likeliest of the candidates that give this answer
    outcome: Outcome
    probability: float  # of all of them together
    answerable: float
    deduction: Deduction = NO_DEDUCTION
    is_deduced: bool = False  # whether the deduction gives this answer
    is_proposed: bool = True  # whether the network had any candidate at all


def _spread(program: Node, problem: Problem) -> Node:
    """Where a program uses one 5 twice and the text's other 5 not at all, the second use means the other."""
    used = {node.index for node in walk(program) if isinstance(node, Given)}
    spare = [index for index in range(len(problem.quantities)) if index not in used]
    seen: set[Node] = set()

    def spread(node: Node) -> Node:
        if isinstance(node, Given) and node in seen:
            own = problem.quantities[node.index]
            for index in spare:
                other = problem.quantities[index]
                if (other.value, other.kind) == (own.value, own.kind) and own.value > 2:
                    spare.remove(index)
                    return Given(index)
        seen.add(node)
        return node

    return (
        rewrite(program, spread)
        if problem.topic == "arithmetic" and len(set(problem.values)) < len(problem.values)
        else program
    )


def _only_the_one_asked(program: Node, outcome: Outcome, problem: Problem) -> Node:
    """A system gives all its unknowns, where the question may name just the larger or the smaller."""
    question = " ".join(problem.questions)
    picks = [pick for pick, words in _PICKS.items() if words.search(question)]
    if len(picks) != 1 or len(problem.questions) != 1 or asks_for_several(problem) or len(outcome.answers) < 2:
        return program
    wanted = asked(program)[outcome.answers.index(picks[0](outcome.answers))]
    return join([*(one for one in statements(program) if not is_call(one, "find")), call("find", wanted)])


def choose(proposal: Proposal, problem: Problem) -> Choice:
    """Raises `Rejected`, with the fault of the likeliest candidate, if none is possible."""
    deduction = (
        deduce(problem, extract(problem))
        if proposal.with_deduction and problem.topic == "electricity"
        else NO_DEDUCTION
    )
    pooled: dict[tuple[Value, ...], Choice] = {}
    faults = []
    # The deduction comes first, so that its tree is the one shown where the network agrees.
    for program, probability in [*([(deduction.program, 0.0)] if deduction.program else []), *proposal.candidates]:
        try:
            outcome = evaluate(program, problem.values)
            if (narrowed := _only_the_one_asked(program, outcome, problem)) is not program:
                program, outcome = narrowed, evaluate(narrowed, problem.values)
            check(program, outcome, problem)
        except Rejected as fault:
            faults.append(fault)
            continue
        choice = Choice(program, outcome, 0, proposal.answerable, deduction, program is deduction.program)
        pooled.setdefault(outcome.answers, choice).probability += probability
    if not pooled:
        raise faults[0] if faults else NoCandidate
    bonus = _DOUBTFUL_DEDUCTION if deduction.doubts else _CLEAN_DEDUCTION
    best = max(pooled.values(), key=lambda choice: choice.probability + bonus * choice.is_deduced)
    return replace(best, program=_spread(best.program, problem), is_proposed=bool(proposal.candidates))
