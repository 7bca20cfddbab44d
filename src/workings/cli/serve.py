"""`workings serve`"""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from workings.api import load, solve
from workings.errors import needs_extra
from workings.solving.stored import SHIPPED

_WARM_UP = "Ann has 5 pens and buys 2 more. How many pens does she have?"


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other devices in, with no password.")] = "127.0.0.1",
    model: Annotated[Path | None, typer.Option(help="A run folder or an exported model.")] = None,
) -> None:
    """Serve a web page and an HTTP interface for solving and marking."""
    with needs_extra("web"):
        import python_multipart  # noqa: F401  (FastAPI would only miss it later, with a traceback)

        from workings.web import create_app
        from workings.web.guard import is_loopback
        from workings.web.server import address, listen, server_for

    with listen(host, port) as listener:
        solver = load(model or SHIPPED)
        solve(_WARM_UP, model=solver)  # a broken model fails now, and the first request is as quick as the rest
        local_only = is_loopback(listener.getsockname()[0])
        server = server_for(create_app(solver, local_only=local_only))
        if not local_only:
            print("Anyone who can reach this port can use it: there is no password or encryption.", file=sys.stderr)
        print(f"Serving on {address(listener)} (Ctrl+C stops it)", flush=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])
