import logging
import subprocess
import sys
import threading
from base64 import b64encode

import pytest

from workings import InputError
from workings.llm import Endpoint
from workings.llm.client import PATIENCE, Client, Reply

SECRET = "sk-hush"


def ask(endpoint, text="Pupil's text", temperature=0):
    with Client(endpoint) as client:
        return client.ask([{"role": "user", "content": text}], temperature)


def test_nothing_of_openais_environment_reaches_another_server(server, other_server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", SECRET)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Token: {SECRET}\nAuthorization: Bearer {SECRET}")
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, other_server.origin)
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert ask(server.endpoint()) == Reply("Answer: 1")
    (request,) = server.requests
    assert set(request.headers) == {"Host", "User-Agent", "Accept", "Content-Type", "Content-Length"}
    assert SECRET not in str(request.headers)
    assert (request.path, other_server.requests) == ("/v1/chat/completions", [])


@pytest.mark.parametrize(
    ("url", "gets_them", "proxied"),
    [
        ("https://api.openai.com/v1", True, True),
        ("http://api.openai.com/v1", False, False),
        ("https://api.openai.com.example/v1", False, True),
        ("https://localhost:8443/v1", False, False),
    ],
)
def test_openais_credentials_are_only_for_openai(monkeypatch, url, gets_them, proxied):
    monkeypatch.delenv("WORKINGS_LLM_KEY", raising=False)
    monkeypatch.delenv("OPENAI_PROJECT_ID", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", SECRET)
    monkeypatch.setenv("OPENAI_ORG_ID", "org")
    endpoint = Endpoint(url, "model")  # only reads the URL; nothing is sent without a Client
    theirs = {"Authorization": f"Bearer {SECRET}", "OpenAI-Organization": "org"}
    assert (endpoint.credentials, endpoint.may_use_proxy) == (theirs if gets_them else {}, proxied)


def test_a_key_is_sent_when_it_is_meant_for_the_endpoint(server, monkeypatch):
    monkeypatch.setenv("WORKINGS_LLM_KEY", "from-environment\n")
    ask(server.endpoint())
    ask(server.endpoint(key="given"))
    assert [one.headers["Authorization"] for one in server.requests] == ["Bearer from-environment", "Bearer given"]


def test_keys_in_a_url_are_sent_but_never_shown_or_kept(server, tmp_path, caplog):
    url = server.origin.replace("//", f"//me:{SECRET}%2F@") + f"/{SECRET}/v1/chat/completions?key={SECRET}"
    endpoint = Endpoint(url, "mock", cache=tmp_path)
    with caplog.at_level(logging.DEBUG):
        assert ask(endpoint).text == "Answer: 1"
    (request,), (entry,) = server.requests, tmp_path.iterdir()
    assert request.path == f"/{SECRET}/v1/chat/completions?key={SECRET}"
    assert request.headers["Authorization"] == "Basic " + b64encode(f"me:{SECRET}/".encode()).decode()
    assert caplog.text
    assert SECRET not in caplog.text + repr(endpoint) + entry.name + entry.read_text()
    assert "Pupil" not in caplog.text + entry.read_text()


@pytest.mark.parametrize(
    ("url", "settings", "cause"),
    [
        (SECRET, {}, "must be a URL"),
        ("", {}, "must be a URL"),
        (f"localhost:8080/{SECRET}", {}, "must be a URL"),
        (f"http://localhost:{SECRET}/v1", {}, "must be a URL"),
        (f"http://{SECRET}/x@localhost/v1", {}, "must be a URL"),
        (f"http://[{SECRET}/v1", {}, "must be a URL"),
        ("http://localhost/v1", {"key": f"{SECRET}\nmore"}, "line break"),
        ("http://localhost/v1", {"model": " "}, "--llm-model"),
        ("http://localhost/v1", {"timeout": float("nan")}, "time-out"),
        ("http://localhost/v1", {"concurrency": 0}, "concurrency"),
        ("http://localhost/v1", {"max_tokens": 0}, "token limit"),
    ],
)
def test_bad_settings_are_named_without_the_key(url, settings, cause):
    with pytest.raises(InputError, match=cause) as error:
        Endpoint(url, **{"model": "mock"} | settings)
    assert SECRET not in str(error.value)


def test_a_redirect_is_not_followed(server, other_server):
    server.reply = 307, "", {"Location": other_server.url + "/chat/completions"}
    assert (ask(server.endpoint()).fault, other_server.requests) == ("redirect", [])


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("<think>Answer: 3</think>\nAnswer: 4", Reply("Answer: 4")),
        ("Answer: 3?</think>Answer: 4", Reply("Answer: 4")),
        ("<think>Answer: 3", Reply(fault="empty")),
        ({"message": {"content": None, "reasoning_content": "Answer: 3"}}, Reply(fault="empty")),
        ({"message": {"content": "Answer: 12"}, "finish_reason": "length"}, Reply(fault="cut_off")),
        ({"message": {"content": "Answer: 1"}, "finish_reason": "content_filter"}, Reply(fault="declined")),
        ({"message": {"content": None, "refusal": "No."}, "finish_reason": "stop"}, Reply(fault="declined")),
        ((200, "<p>Sign in</p>", {"Content-Type": "text/html"}), Reply(fault="not_chat")),
        ((200, "{", {}), Reply(fault="not_chat")),
        ((200, {"choices": []}, {}), Reply(fault="not_chat")),
        ((400, "no", {}), Reply(fault="rejected")),
        ((401, {"error": {"message": f"Bad key {SECRET}"}}, {}), Reply(fault="key")),
        ((404, "", {}), Reply(fault="not_found")),
        ((429, "", {}), Reply(fault="busy")),
        ((503, "", {}), Reply(fault="server")),
    ],
)
def test_each_kind_of_response(server, reply, expected):
    server.reply = reply
    assert ask(server.endpoint()) == expected


def test_silence_and_a_dead_server(server, dead_url):
    server.reply = None
    assert ask(server.endpoint(timeout=0.05)).fault == "timeout"
    assert ask(Endpoint(dead_url, "mock", retries=0)).fault == "unreachable"


def test_passing_failures_are_retried(server):
    replies = iter([(429, "", {}), (500, "", {}), "Answer: 5"])
    server.reply = lambda request: next(replies)
    assert ask(Endpoint(server.url, "mock")) == Reply("Answer: 5")


def test_a_reasoning_model_gets_only_the_settings_it_takes(server):
    def reply(request):
        refused = [name for name in ("max_tokens", "temperature") if name in request.body]
        return (400, {"error": {"param": refused[0]}}, {}) if refused else "Answer: 5"

    server.reply = reply
    with Client(server.endpoint(max_tokens=77)) as client:
        assert [client.ask([{"role": "user", "content": text}]).text for text in "ab"] == ["Answer: 5"] * 2
    assert (len(server.requests), server.requests[-1].body["max_completion_tokens"]) == (4, 77)


@pytest.mark.parametrize(("status", "n_sent"), [(500, 1 + PATIENCE), (400, 10)])
def test_a_job_gives_up_on_a_failing_server_but_not_on_rejected_rows(server, status, n_sent):
    server.reply = lambda request: "Answer: 1" if request.text == "0" else (status, "", {})
    with Client(server.endpoint()) as client:
        replies = [client.ask([{"role": "user", "content": str(row)}]) for row in range(10)]
    assert [bool(reply.fault) for reply in replies] == [False] + [True] * 9
    assert len(server.requests) == n_sent


def test_requests_run_side_by_side_and_come_back_in_order(server):
    together = threading.Barrier(3, timeout=20)
    server.reply = lambda request: (together.wait(), request.text)[1]
    with Client(server.endpoint(concurrency=3)) as client:
        texts = client.map(lambda text: client.ask([{"role": "user", "content": text}]).text, "abcdef")
    assert texts == list("abcdef")


def test_the_cache_is_keyed_on_all_that_changes_a_reply(server, other_server, tmp_path):
    cache = tmp_path / "cache"
    for _ in range(2):
        ask(server.endpoint(cache=cache))
        ask(server.endpoint(cache=cache), text="Another")
        ask(server.endpoint(cache=cache), temperature=0.7)
        ask(server.endpoint(cache=cache, max_tokens=9))
        ask(Endpoint(server.url, "another", cache=cache))
        ask(other_server.endpoint(cache=cache))
    assert ask(server.endpoint(cache=cache, key="new", timeout=9)) == Reply("Answer: 1")
    assert (len(server.requests), len(other_server.requests)) == (5, 1)
    assert not any(path.stat().st_mode & 0o077 for path in [cache, *cache.iterdir()])


def test_failures_are_not_cached(server, tmp_path):
    server.reply = 500, "", {}
    assert ask(server.endpoint(cache=tmp_path)).fault == "server"
    assert not list(tmp_path.iterdir())


def test_openai_is_an_extra_that_is_imported_only_when_used(server, monkeypatch):
    script = "import sys, workings.cli, workings.llm; assert 'openai' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(InputError, match=r"\[llm\]"):
        ask(server.endpoint())
