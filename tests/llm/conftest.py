import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from workings.llm import Endpoint


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = SimpleNamespace(path=self.path, headers=self.headers, body=body, text=body["messages"][-1]["content"])
        self.server.requests.append(request)
        reply = self.server.reply(request) if callable(self.server.reply) else self.server.reply
        if reply is None:  # no reply at all
            self.server.closing.wait()
            return
        if isinstance(reply, str):
            reply = {"message": {"content": reply}, "finish_reason": "stop"}
        status, content, headers = reply if isinstance(reply, tuple) else (200, {"choices": [reply]}, {})
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": len(content), "retry-after-ms": 1}
        for name, value in (usual | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


class MockServer(ThreadingHTTPServer):
    """`reply` is a text, a choice, (status, body, headers), None for silence, or a function that gives one of these."""

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.reply, self.closing = [], "Answer: 1", threading.Event()
        self.origin = f"http://127.0.0.1:{self.server_port}"
        self.url = self.origin + "/v1"

    def endpoint(self, **settings):
        return Endpoint(self.url, "mock", **{"retries": 0} | settings)


def running():
    with MockServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.delenv("WORKINGS_LLM_KEY", raising=False)
    yield from running()


@pytest.fixture
def other_server():
    yield from running()


@pytest.fixture
def dead_url():
    """A port that this test holds and nobody listens on."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/v1"
