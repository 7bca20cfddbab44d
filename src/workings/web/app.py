"""The routes."""

from dataclasses import replace
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, Form, Request, Response, UploadFile
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from workings.files import json_line
from workings.marking import mark
from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.web import schemas
from workings.web.batching import Batcher
from workings.web.guard import Guard, while_connected
from workings.web.limits import BATCH_PATH, WORKSHEET_PATH, Limits
from workings.web.page import render_page, render_result
from workings.web.uploads import KEY_REPLY, KeyFormat, answer_key
from workings.web.wording import language_of, refusal

_FILES_OPEN_AT_ONCE = 4  # the others wait their turn unopened, which bounds memory
_ERRORS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.ErrorReply, "description": description}
    for status, description in {
        403: "The Host or Origin is not this server's",
        413: "Past a limit of size or rows",
        422: "The body or the file cannot be used",
        503: "Too many requests at once; see Retry-After",
    }.items()
}


def _json(reply: object) -> Response:
    return Response(json_line(reply), media_type="application/json")


def _batch_reply(solutions: list[Solution]) -> Response:
    # Piece by piece: one long call to the encoder would hold up every other thread.
    pieces = ",".join(json_line(solution.to_dict()) for solution in solutions)
    return Response(f'{{"solutions": [{pieces}]}}\n', media_type="application/json")


async def _invalid_request(request: Request, error: Exception) -> Response:
    """FastAPI's own reply would quote the input."""
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    if first["type"] == "json_invalid" or len(first["loc"]) < 2:
        return await http_exception_handler(request, refusal(request, 422, "not_json"))
    field, *within = first["loc"][1:]
    place = "".join(f"[{index}]" for index in within if isinstance(index, int))
    return JSONResponse({"detail": f"{field}{place}: {first['msg']}."}, 422)


def _add_interface(app: FastAPI, batcher: Batcher, limits: Limits) -> None:
    open_files = CapacityLimiter(_FILES_OPEN_AT_ONCE)

    @app.post("/api/solve", response_model=schemas.SolutionReply, responses=_ERRORS)
    async def solve(body: schemas.SolveRequest, request: Request) -> Response:
        """Solves one problem. A refusal is a result too, with HTTP status 200."""
        async with while_connected(request):
            solution = await batcher.solve(body.text, body.guess)
        return _json(replace(solution, id=body.id).to_dict())

    @app.post(BATCH_PATH, response_model=schemas.BatchReply, responses=_ERRORS)
    async def batch(body: schemas.BatchRequest, request: Request) -> Response:
        """Solves many problems."""
        if len(body.texts) > limits.rows:
            raise refusal(request, 413, "too_many_rows", limits.rows)
        async with while_connected(request):
            solutions = await batcher.solve_many(body.texts, body.guess)
        return await to_thread.run_sync(_batch_reply, solutions)

    @app.post("/api/check", response_model=schemas.MarkReply, responses=_ERRORS)
    async def check(body: schemas.CheckRequest, request: Request) -> Response:
        """Marks a pupil's answer."""
        async with while_connected(request):
            solution = await batcher.solve(body.text, guess=False)
        answer = body.answer if isinstance(body.answer, str) else format(Decimal(str(body.answer)), "f")
        return _json((await to_thread.run_sync(mark, replace(solution, id=body.id), answer)).to_dict())

    @app.post(WORKSHEET_PATH, response_class=Response, responses={200: KEY_REPLY, **_ERRORS})
    async def worksheet(
        request: Request,
        file: UploadFile,
        format: Annotated[KeyFormat, Form()] = "xlsx",
        column: Annotated[str, Form(description="The column of problems, where that is in doubt.")] = "",
        guess: Annotated[bool, Form()] = False,
    ) -> Response:
        """Turns a worksheet into its answer key. The file's name says what kind it is."""
        async with while_connected(request), open_files:
            key = await to_thread.run_sync(answer_key, request, file, format, column or None, guess, batcher, limits)
        return key

    @app.get("/health")
    async def health() -> schemas.HealthReply:
        """Answers at once, also while the solver is busy."""
        return schemas.HealthReply(status="ok", version=app.version, solver=batcher.solver.name)


def _add_page(app: FastAPI, batcher: Batcher, limits: Limits) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page(request: Request) -> Response:
        return HTMLResponse(render_page(language_of(request), limits))

    @app.post("/page/result", include_in_schema=False)
    async def result(body: schemas.ViewRequest, request: Request) -> Response:
        async with while_connected(request):
            best = await batcher.solve(body.text, guess=True)
        html = await to_thread.run_sync(render_result, best, body.guess, body.answer, language_of(request))
        return HTMLResponse(html.encode(errors="replace"))  # JSON can bring a lone surrogate

    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))


def create_app(solver: Solver, limits: Limits | None = None, *, local_only: bool = True) -> FastAPI:
    """The ASGI application. With `local_only`, it answers only requests addressed to a loopback name."""
    app = FastAPI(
        title="workings",
        summary="Solves and marks school word problems in English and Chinese.",
        version=version("workings"),
        docs_url=None,  # both documentation pages load from a CDN
        redoc_url=None,
        telemetry={"logs": False},  # these would hold the input of invalid requests
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={RequestValidationError: _invalid_request},
    )
    batcher, limits = Batcher(solver), limits or Limits()
    _add_interface(app, batcher, limits)
    _add_page(app, batcher, limits)
    app.add_middleware(Guard, limits=limits, local_only=local_only)
    return app
