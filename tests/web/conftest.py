import threading
from contextlib import contextmanager

import httpx
import pytest

from workings import Solver
from workings.program import parse
from workings.solving.confidence import Calibration
from workings.solving.proposer import Candidate, Proposal
from workings.web import Limits, create_app
from workings.web.server import address, listen, server_for


class Subtracter:
    """Takes the second number from the first. It doubts a text with "maybe", and trips on one with "crash"."""

    def __init__(self):
        self.batches = []
        self.entered, self.gate = threading.Event(), threading.Event()
        self.gate.set()

    def propose(self, problems):
        self.batches.append([problem.text for problem in problems])
        self.entered.set()
        assert self.gate.wait(30)
        for problem in problems:
            if "crash" in problem.text:
                raise RuntimeError(problem.text)
        chances = [0.6 if "maybe" in problem.text else 0.99 for problem in problems]
        return [Proposal([Candidate(parse("n1 - n2"), chance)], 1.0) for chance in chances]


def solver_of(proposer):
    return Solver("stub", lambda: proposer, Calibration({"probability": 1}, 0.8))


@pytest.fixture
def proposer():
    return Subtracter()


@pytest.fixture
def solver(proposer):
    return solver_of(proposer)


@contextmanager
def serving(app):
    """A real server on a free port, and a client of it."""
    server = server_for(app)
    with listen("127.0.0.1", 0) as listener:
        url = address(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=url, trust_env=False, verify=False, timeout=30) as client:
                client.server = server
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def client():
    with serving(create_app(solver_of(Subtracter()))) as client:
        yield client


@pytest.fixture
def serve(solver):
    """For a test that needs its own limits, or watches the proposer."""
    return lambda local_only=True, **limits: serving(create_app(solver, Limits(**limits), local_only=local_only))
