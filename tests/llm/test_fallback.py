import json
from types import SimpleNamespace

import pytest

import workings
from workings.llm import Endpoint, Fallback
from workings.llm.client import PATIENCE
from workings.program import parse
from workings.solving.confidence import UNCALIBRATED
from workings.solving.proposer import Candidate, Proposal

STICKERS = "Mia had 27 stickers. She kept 6 and shared the rest among 7 friends. How many stickers did each friend get?"
RIGHT, WRONG = "(n1 - n2) / n3", "n1 - n2"


def first_solver(program=None, probability=1.0, **more):
    proposal = Proposal([Candidate(parse(program), probability)] if program else [], **more)
    proposer = SimpleNamespace(propose=lambda problems: [proposal] * len(problems))
    return workings.Solver("pointer", lambda: proposer, UNCALIBRATED)


def solve(server, solver, programs, text=STICKERS, guess=True):
    replies = iter(programs)
    server.reply = lambda request: f"Visit my site!\nProgram: {next(replies)}"
    return workings.solve(text, guess=guess, model=Fallback(solver, server.endpoint()))


def test_a_doubtful_answer_that_every_sample_confirms_is_solved(server):
    programs = ["(n1 - n2) / n3 * 1", "each * n3 + n2 = n1", RIGHT]
    solution = solve(server, first_solver(RIGHT, 0.8), programs, guess=False)
    assert (solution.status, solution.solver, solution.confidence, solution.reason) == ("solved", "llm", 0.8, None)
    assert (str(solution.answers[0]), solution.program) == ("3 stickers", "x * n3 + n2 = n1")
    assert solution.steps[0].formula == "x × 7 + 6 = 27"
    assert "site" not in json.dumps(solution.to_dict())
    assert len({json.dumps(request.body["messages"]) for request in server.requests}) == 3
    assert "n1 = 27, n2 = 6, n3 = 7" in server.requests[0].text


@pytest.mark.parametrize(
    ("own", "programs", "expected"),
    [
        ((None,), [RIGHT] * 3, ("guess", "llm", 0.49, [3])),
        ((None,), [RIGHT, WRONG, RIGHT], ("guess", "llm", 0.3267, [3])),
        ((None,), [RIGHT, WRONG, "none"], ("refused", None, 0, [])),
        ((None,), ["3"] * 3, ("refused", None, 0, [])),
        ((None,), ["n2 - n1"] * 3, ("refused", None, 0, [])),  # the checks still run
        ((RIGHT, 0.2), [RIGHT] * 3, ("guess", "llm", 0.49, [3])),
        ((WRONG, 0.2), [RIGHT] * 3, ("guess", "llm", 0.49, [3])),
        ((RIGHT, 0.8), [RIGHT, RIGHT, WRONG], ("guess", "pointer", 0.8, [3])),
        ((RIGHT, 0.8), [WRONG] * 3, ("guess", "pointer", 0.8, [3])),
    ],
)
def test_anything_less_is_at_most_a_guess(server, own, programs, expected):
    solution = solve(server, first_solver(*own), programs)
    values = [answer.value for answer in solution.answers]
    assert (solution.status, solution.solver, solution.confidence, values) == expected
    assert "language model" in solution.reason
    plain = solve(server, first_solver(*own), programs, guess=False)
    assert (plain.status, plain.answers, plain.steps) == ("refused", (), ())


def test_a_guess_that_the_language_model_contradicts_says_so(server):
    assert "a different answer (3 of 3 tries)" in solve(server, first_solver(WRONG, 0.6), [RIGHT] * 3).reason


def test_agreement_does_not_supply_a_missing_value_or_a_second_answer(server):
    solution = solve(server, first_solver(RIGHT, 0.8, answerable=0.1), [RIGHT] * 3)
    assert (solution.status, "missing value" in solution.reason) == ("guess", True)
    solution = solve(server, first_solver(RIGHT, 0.8), [RIGHT] * 3, STICKERS + " How many stickers did she share?")
    assert solution.status == "guess"


def test_a_chinese_problem_gets_chinese_steps_and_reasons(server):
    solution = solve(server, first_solver(), ["n1 * n2"] * 3, "每盒有12支铅笔，5盒有多少支？")
    assert (solution.answers[0].value, solution.steps[0].text[0]) == (60, "用")
    assert "3次中有3次" in solution.reason


def test_nothing_is_sent_that_is_solved_or_that_no_solver_could_help_with(server):
    texts = [STICKERS, "12 + 7 =", "1 / 0 =", "", "Mia has 3 pens.", "How many pens?", "3 pens " * 400 + "?"]
    texts.append("У Маши 5 яблок, она съела 2. Сколько осталось?")
    for solver in (first_solver(RIGHT), first_solver(too_long=("too_many_numbers", 41, 40))):
        with_fallback = workings.solve_many(texts, model=Fallback(solver, server.endpoint()))
        assert with_fallback == workings.solve_many(texts, model=solver)
    assert server.requests == []


def test_rows_keep_their_places_and_a_repeated_one_is_asked_once(server):
    server.reply = "Program: n1 - n2"
    texts = [STICKERS, "1 / 0 =", "2 + 2 =", STICKERS.replace("27", "34"), STICKERS]
    solutions = workings.solve_many(texts, guess=True, model=Fallback(first_solver(), server.endpoint()))
    assert [[answer.value for answer in one.answers] for one in solutions] == [[21], [], [4], [28], [21]]
    assert len(server.requests) == 6


def test_a_server_that_hangs_costs_a_few_waits_and_no_rows(server):
    server.reply = None
    fallback = Fallback(first_solver(RIGHT, 0.8), server.endpoint(timeout=0.1, concurrency=1))
    texts = [text for row in range(100) for text in (STICKERS.replace("27", str(27 + 7 * row)), f"{row} + 1 =")]
    solutions = workings.solve_many(texts, guess=True, model=fallback)
    assert [one.answers[0].value for one in solutions] == [value for row in range(100) for value in (3 + row, row + 1)]
    assert all("no reply came in time" in one.reason for one in solutions[::2])
    assert len(server.requests) <= PATIENCE


def test_the_next_call_tries_a_failed_server_again(server):
    fallback = Fallback(first_solver(RIGHT, 0.8), server.endpoint())
    server.reply = 500, "", {}
    workings.solve_many([STICKERS.replace("27", str(27 + 7 * row)) for row in range(5)], model=fallback)
    server.reply = f"Program: {RIGHT}"
    assert workings.solve(STICKERS, model=fallback).status == "solved"


def test_a_dead_server_is_named_without_its_key(dead_url):
    endpoint = Endpoint(dead_url.replace("//", "//me:hush@") + "?key=hush", "mock", retries=0)
    reason = workings.solve(STICKERS, model=Fallback(first_solver(), endpoint)).reason
    assert f"{dead_url.removesuffix('/v1')} did not help: the server could not be reached" in reason
    assert "hush" not in reason
