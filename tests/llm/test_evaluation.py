import json
import os
from types import SimpleNamespace

import pytest

import workings
from workings.data.rows import Row, write_rows
from workings.data.scoring import score
from workings.llm import Endpoint, Fallback, Unfinished, score_endpoint
from workings.solving.confidence import UNCALIBRATED
from workings.solving.proposer import Proposal

ROWS = [
    Row("1", "Ann has 13 pens and buys 4 more. How many pens has she now?", "13 + 4", (17,)),
    Row("2", "Bob has 19 cards and loses 8. How many cards are left?", "19 - 8", (11,)),
    Row("3", "Cy has 6 bags of 7 nuts. How many nuts has he?", "6 * 7", (42,)),
    Row("4", "每盒有12支铅笔，5盒有多少支？", "12 * 5", (60,)),
]
NOTHING = SimpleNamespace(propose=lambda problems: [Proposal([])] * len(problems))
CUT_OFF = {"message": {"content": "Answer: 42"}, "finish_reason": "length"}


def replying(*replies):
    return lambda request: next(one for row, one in zip(ROWS, replies, strict=True) if row.text[:3] in request.text)


@pytest.fixture
def data(tmp_path):
    write_rows(tmp_path / "rows.jsonl", ROWS)
    return tmp_path / "rows.jsonl"


def test_the_plain_prompt(server):
    server.reply = replying("13 + 4 = 17\nAnswer: 17 pens", "Answer: 27", CUT_OFF, "答案：60支")
    summary, lines = score_endpoint(server.endpoint(), ROWS)
    others = score(NOTHING, UNCALIBRATED, ROWS)
    assert (list(summary), list(lines[0])) == (list(others[0]), [*others[1][0], "reason"])
    assert summary.pop("decode_per_s") > 0
    assert list(summary.values()) == [4, 0.5, None, 0.75, 2 / 3]
    assert [line["answers"] for line in lines] == [[17], [27], None, [60]]
    assert (lines[0]["program"], lines[0]["confidence"], lines[0]["reason"]) == (None, None, None)
    assert "cut off" in lines[2]["reason"]
    assert {request.text.split("\n")[0] for request in server.requests} == {row.text for row in ROWS}
    assert {request.body["temperature"] for request in server.requests} == {0}


def test_the_program_prompt(server):
    server.reply = replying("Program: n2 + n1", "Program: n2 - n1", "Program: 42", "Program: n1 * (n2 - 1) + n1")
    summary, lines = score_endpoint(server.endpoint(), ROWS, "program")
    assert list(summary.values())[:5] == [4, 0.5, 0.25, 0.5, 1]
    assert [line["program"] for line in lines] == ["n2 + n1", None, None, "n1 * (n2 - 1) + n1"]
    assert [bool(line["reason"]) for line in lines] == [False, True, True, False]
    assert len(server.requests) == 4


def test_cached_replies_give_no_speed(server, tmp_path):
    first, _ = score_endpoint(server.endpoint(cache=tmp_path), ROWS[:1])
    second, _ = score_endpoint(server.endpoint(cache=tmp_path), ROWS)
    assert (first["decode_per_s"] > 0, second["decode_per_s"], len(server.requests)) == (True, None, 4)


def test_a_row_that_the_server_rejects_is_wrong_unless_it_rejects_all(server):
    server.reply = replying((400, "", {}), "Answer: 11", "Answer: 42", "60")
    assert score_endpoint(server.endpoint(concurrency=1), ROWS)[0]["answer_accuracy"] == 0.75
    server.reply = 400, "", {}
    with pytest.raises(Unfinished, match=r"4 of 4 rows.*--llm-model") as stop:
        score_endpoint(server.endpoint(), ROWS)
    assert (stop.value.summary, stop.value.lines) == (None, [])


def test_the_command(command, server, data):
    server.reply = replying("Program: n1 + n2", "No idea.", None, None)
    named = "--endpoint", server.url, "--llm-model", "mock"
    status, output, errors = command(
        "evaluate", "llm", "--data", data, *named, "--prompt=program", "--limit=2", "--json"
    )
    summary = json.loads(output)
    assert (status, summary["part"], summary["rows"], summary["equation_accuracy"]) == (0, "all", 2, 0.5)
    assert "No answer in 1 of 2 rows" in errors
    assert server.requests[0].body["model"] == "mock"


def test_a_server_that_fails_midway_is_an_error_that_keeps_the_rows_scored(command, server, data):
    failure = 401, {"error": {"message": "Bad key hush"}}, {}
    server.reply = replying("Answer: 17", failure, failure, failure)
    named = "--endpoint", server.url + "?key=hush", "--llm-model", "mock"
    status, output, errors = command("evaluate", "llm", "--data", data, *named, "--llm-concurrency=1", "--json")
    summary = json.loads(output)
    assert (status, summary["rows"], summary["answer_accuracy"], summary["decode_per_s"]) == (2, 1, 1, None)
    assert "3 of 4 rows got no reply" in errors
    assert "hush" not in output + errors


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("llm --data DATA", "--endpoint"),
        ("llm --data DATA --llm-model mock", "--endpoint"),
        ("llm --data DATA --endpoint URL", "--llm-model"),
        ("llm --endpoint URL --llm-model mock", "--data"),
        ("llm --data DATA --endpoint URL --llm-model mock --prompt poem", "plain or program"),
        ("llm --data DATA --endpoint URL --llm-model mock --llm-cache DATA", "must be a folder"),
        ("shipped --data DATA --endpoint URL --llm-model mock", "evaluate llm"),
    ],
)
def test_bad_usage_sends_nothing_whatever_the_environment_holds(command, server, data, monkeypatch, arguments, cause):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "hush")
    words = [{"DATA": data, "URL": server.url}.get(word, word) for word in arguments.split()]
    status, output, errors = command("evaluate", *words)
    assert (status, output, server.requests) == (2, "", [])
    assert cause in errors


@pytest.mark.skipif(not os.environ.get("WORKINGS_TEST_LLM_URL"), reason="WORKINGS_TEST_LLM_URL names no server")
def test_a_real_server():
    named = (
        os.environ["WORKINGS_TEST_LLM_URL"],
        os.environ.get("WORKINGS_TEST_LLM_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct"),
    )
    _, (line,) = score_endpoint(Endpoint(*named, max_tokens=2), ROWS[:1])
    assert "cut off" in line["reason"]

    summary, (line,) = score_endpoint(Endpoint(*named, max_tokens=200), ROWS[:1])
    assert summary["decode_per_s"] > 0
    assert line["answers"], line["reason"]

    # A tiny model often writes no usable program, so only what holds for any model is asserted.
    endpoint = Endpoint(*named, max_tokens=40)
    _, (line,) = score_endpoint(endpoint, ROWS[:1], "program")
    assert bool(line["program"]) != bool(line["reason"])
    fallback = Fallback(workings.Solver("pointer", lambda: NOTHING, UNCALIBRATED), endpoint)
    solution = workings.solve(ROWS[0].text, guess=True, model=fallback)
    assert (solution.status, solution.solver) in [("guess", "llm"), ("refused", None)]
    assert "language model" in solution.reason
    assert "server" not in solution.reason
