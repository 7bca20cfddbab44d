import pytest

from workings import Solver, solve
from workings.program import evaluate, parse
from workings.solving.confidence import Calibration
from workings.solving.proposer import Candidate, Proposal
from workings.solving.worked import Decision, worked
from workings.text import read


class Fixed:
    """Proposes one program for every problem, and keeps the problems that it was shown."""

    def __init__(self, program, chance):
        self.proposal, self.seen = Proposal([Candidate(parse(program), chance)], 1.0), []

    def propose(self, problems):
        self.seen += problems
        return [self.proposal] * len(problems)


@pytest.fixture
def proposing():
    def solver(program, chance=0.99):
        return Solver("fixed", lambda: Fixed(program, chance), Calibration({"probability": 1}, 0.8))

    return solver


@pytest.fixture
def solved():
    def solution(text, program=None):
        """Without a program, the text is a formula."""
        if program is None:
            return solve(text)
        problem, tree = read(text), parse(program)
        return worked(text, problem, Decision(tree, evaluate(tree, problem.values), "fixed", 0.99, None))

    return solution
