import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from workings.web import create_app

APPLES = "Ann has 27 apples and gives 6 to Tom. How many apples are left?"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LocalHost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Origin": "https://school.test", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "other.test", "Sec-Fetch-Site": "same-origin"}, 403),
        ({"Host": "localhost.other.test"}, 403),
        ({"Host": "other.test", "Origin": "http://other.test"}, 403),
        ({"Host": "localhost:8000", "Origin": "http://localhost:3000"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_host_and_origin(client, headers, status):
    assert client.post("/api/solve", json={"text": "1 + 1"}, headers=headers).status_code == status


def test_a_server_opened_to_the_network_takes_any_name_but_no_other_origin(serve):
    with serve(local_only=False) as client:
        assert client.get("/health", headers={"Host": "school.test"}).status_code == 200
        assert client.get("/health", headers={"Host": "school.test", "Origin": "http://other.test"}).status_code == 403


@pytest.mark.parametrize("path", ["/", "/static/page.js", "/missing"])
def test_every_reply_has_the_policy(client, path):
    policy = client.get(path).headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'none'")
    assert "unsafe" not in policy


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("path", "megabytes"), [("/api/solve", 0.1), ("/api/batch", 5), ("/api/worksheet", 10)])
def test_a_body_past_the_limit(client, path, megabytes, chunked):
    start = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.txt"\r\n\r\n'
    body = start + b" " * int(megabytes * 1.01e6)
    kind = "multipart/form-data; boundary=b" if "worksheet" in path else "application/json"
    response = client.post(path, content=iter([body]) if chunked else body, headers={"Content-Type": kind})
    assert response.status_code == 413
    assert f"limit of {megabytes} MB" in response.json()["detail"]


def test_too_many_texts(client):
    response = client.post("/api/batch", json={"texts": [""] * 10_001}, headers={"Accept-Language": "zh-CN"})
    assert (response.status_code, response.json()["detail"][:16]) == (413, "题目超过了 10000 道的上限")


def test_a_full_queue_refuses_and_then_recovers(serve, proposer):
    proposer.gate.clear()
    with serve(problems_at_once=1) as client, ThreadPoolExecutor(1) as other:
        first = other.submit(client.post, "/api/solve", json={"text": APPLES})
        assert proposer.entered.wait(30)
        refused, health = client.post("/api/solve", json={"text": APPLES}), client.get("/health")
        proposer.gate.set()
        assert (refused.status_code, refused.headers["Retry-After"], health.status_code) == (503, "1", 200)
        assert first.result().status_code == client.post("/api/solve", json={"text": APPLES}).status_code == 200


def test_a_fault_is_logged_without_the_text(client, caplog):
    text = APPLES.replace("Tom", "Zoltan crash")
    response = client.post("/api/solve", json={"text": text})
    assert (response.status_code, "RuntimeError" in caplog.text) == (500, True)
    assert "Zoltan" not in caplog.text + response.text


@pytest.mark.parametrize(
    "sent",
    [
        httpx.Request("POST", "http://localhost/api/batch", json={"texts": [APPLES] * 500}),
        httpx.Request(
            "POST",
            "http://localhost/api/worksheet",
            files={"file": ("a.jsonl", (json.dumps({"text": APPLES}) + "\n").encode() * 500)},
        ),
    ],
    ids=["batch", "worksheet"],
)
def test_a_client_that_leaves_stops_its_work(solver, proposer, sent, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    messages = [{"type": "http.request", "body": sent.read()}]
    proposer.gate.clear()

    async def receive():
        if messages:
            return messages.pop()
        await asyncio.to_thread(proposer.entered.wait, 30)
        asyncio.get_running_loop().call_soon(proposer.gate.set)
        return {"type": "http.disconnect"}

    headers = [(name.lower(), value) for name, value in sent.headers.raw]
    scope = {"type": "http", "method": "POST", "path": sent.url.path, "query_string": b"", "headers": headers}
    asyncio.run(create_app(solver)(scope, receive, asyncio.Queue().put))
    assert (len(proposer.batches), list(tmp_path.iterdir()), caplog.text) == (1, [], "")
