"""What stands between the network and the routes: who may ask, how much, and what is logged."""

import asyncio
import ipaddress
import logging
import re
import traceback
from collections import Counter
from collections.abc import AsyncIterator
from concurrent.futures import CancelledError
from contextlib import asynccontextmanager, suppress

import anyio
from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from workings.web.limits import Limits
from workings.web.wording import refusal

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]
_CLIENT_LEFT = 499  # nobody reads it
_log = logging.getLogger("workings.web")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """`local_only` refuses other host names, which is how a site that resolves its name to 127.0.0.1 would come in."""

    def __init__(self, app: ASGIApp, limits: Limits, local_only: bool) -> None:
        self.app, self.limits, self.local_only = app, limits, local_only
        self._in_progress: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        request, started = Request(scope, receive), False

        async def send_with_headers(message: Message) -> None:
            nonlocal started
            if message["type"] == "http.response.start":
                started, message = True, {**message, "headers": [*message["headers"], *_HEADERS]}
            await send(message)

        try:
            self._check_sender(request)
            return await self._pass_within_limits(request, send_with_headers)
        except HTTPException as error:
            failure = error
        except Exception as error:
            # Without its message, which may quote a user's text.
            _log.error("%s in a request:\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            failure = refusal(request, 500, "fault")
        if not started:
            response = JSONResponse({"detail": failure.detail}, failure.status_code, failure.headers)
            await response(scope, receive, send_with_headers)

    def _check_sender(self, request: Request) -> None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if self.local_only and not is_loopback(re.sub(r":\d+$", "", host)):
            raise refusal(request, 403, "host")
        # Behind a proxy Host differs from Origin, but the browser still vouches for its own page.
        is_own_page = request.headers.get("sec-fetch-site") == "same-origin"
        if origin is not None and not is_own_page and origin.partition("://")[2].lower() != host.lower():
            raise refusal(request, 403, "origin")

    async def _pass_within_limits(self, request: Request, send: Send) -> None:
        if request.method != "POST":
            return await self.app(request.scope, request.receive, send)
        kind, max_bytes, max_at_once = self.limits.for_path(request.scope["path"])
        received = 0

        def check_size(size: int) -> None:
            if size > max_bytes:
                raise refusal(request, 413, "too_large", round(max_bytes / 1e6, 2))

        async def receive_counted() -> Message:
            nonlocal received
            message = await request.receive()
            received += len(message.get("body", b""))
            check_size(received)
            return message

        check_size(int(request.headers.get("content-length", 0)))
        if self._in_progress[kind] >= max_at_once:
            raise refusal(request, 503, "busy", max_at_once)
        self._in_progress[kind] += 1
        try:
            await self.app(request.scope, receive_counted, send)
        finally:
            self._in_progress[kind] -= 1


@asynccontextmanager
async def while_connected(request: Request) -> AsyncIterator[None]:
    """Cancels the block when the client leaves. The request's body must have been read."""

    async def watch() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        work.cancel()

    with anyio.CancelScope() as work, suppress(CancelledError):  # which is how a worker thread ends
        watcher = asyncio.create_task(watch())
        try:
            yield
        finally:
            watcher.cancel()
    if work.cancel_called:
        raise HTTPException(_CLIENT_LEFT, "The client left.")
