"""Listens on a port and runs the app."""

import asyncio
import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from workings.errors import InputError

_SECONDS_TO_FINISH = 2  # for requests in progress at Ctrl+C


class _Server(uvicorn.Server):
    """Stops long requests by hanging up, so they end as when a client leaves. uvicorn's time-out prints tracebacks."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(_SECONDS_TO_FINISH, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def listen(host: str, port: int) -> socket.socket:
    """Opened here and not by uvicorn, so that a failure is one clear line and port 0 can be reported."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port, or --port 0 for any.") from None
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "No such host"
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}.") from None
    # asyncio turns off Nagle's delay, 40 ms on each reply, only for a socket that names its protocol.
    return socket.socket(listener.family, listener.type, socket.IPPROTO_TCP, listener.detach())


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def server_for(app: FastAPI) -> uvicorn.Server:
    # No access log: a client may have put a problem in a URL.
    return _Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
