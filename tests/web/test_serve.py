"""The command."""

import asyncio
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import pytest
import uvicorn

from workings.web.server import listen


def test_it_listens_on_loopback_with_the_model_loaded(command, monkeypatch, solver, proposer):
    seen = []

    def run(server, sockets):
        seen.extend([*sockets[0].getsockname(), len(proposer.batches), server.config.access_log])
        raise KeyboardInterrupt

    monkeypatch.setattr("workings.cli.serve.load", lambda model: solver)
    monkeypatch.setattr(uvicorn.Server, "run", run)
    assert command("serve", "--port", 0) == (0, f"Serving on http://127.0.0.1:{seen[1]} (Ctrl+C stops it)\n", "")
    assert seen == ["127.0.0.1", seen[1], 1, False]


def test_a_port_in_use(command):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        status, _, error = command("serve", "--port", port)
    assert (status, error) == (2, f"Error: Port {port} is in use. Choose another with --port, or --port 0 for any.\n")


def test_a_folder_without_a_model(command, tmp_path):
    status, printed, error = command("serve", "--port", 0, "--model", tmp_path)
    assert (status, printed, str(tmp_path) in error) == (2, "", True)


@pytest.mark.parametrize("module", ["python_multipart", "workings.web"])
def test_a_missing_extra(command, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    status, _, error = command("serve", "--port", 0)
    assert (status, 'pip install ".[web]"' in error) == (2, True)


def test_stopping_drops_a_long_request_quietly(serve, proposer, monkeypatch, caplog):
    monkeypatch.setattr("workings.web.server._SECONDS_TO_FINISH", 0)
    proposer.gate.clear()
    with serve() as client, ThreadPoolExecutor(1) as other:
        reply = other.submit(client.post, "/api/batch", json={"texts": ["Al has 5 and eats 2. How many now?"] * 500})
        assert proposer.entered.wait(30)
        client.server.should_exit = True
        assert isinstance(reply.exception(), httpx.TransportError)
        proposer.gate.set()
    assert (len(proposer.batches), caplog.text) == (1, "")


def test_a_reply_is_sent_without_nagles_delay():
    async def option_of_a_connection():
        accepted = asyncio.Queue()
        listener = listen("127.0.0.1", 0)
        async with await asyncio.start_server(lambda _, writer: accepted.put_nowait(writer), sock=listener):
            with socket.create_connection(listener.getsockname()), closing(await accepted.get()) as writer:
                return writer.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)

    assert asyncio.run(option_of_a_connection())
