"""`workings train`, `evaluate` and `export`"""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from workings.api import load
from workings.cli import llm
from workings.cli.output import AsJson, show
from workings.errors import InputError, needs_extra
from workings.solving.stored import SHIPPED

if TYPE_CHECKING:
    from workings.data.rows import Row
    from workings.llm import Endpoint

OtherData = Annotated[str | None, typer.Option(help="A dataset's name or path; by default, the run's own.")]


def train(
    solver: Annotated[str, typer.Argument(help="Such as pointer, gts or seq2ft, or a TOML file that composes cells.")],
    data: Annotated[str, typer.Option(help="A dataset's name, a JSON Lines file, or a folder of them.")],
    out: Annotated[Path, typer.Option(help="The run folder. Repeating a command resumes its run.")],
    epochs: int | None = None,
    seed: int | None = None,
    settings: Annotated[list[str] | None, typer.Option("--set", help="key=value; may be repeated.")] = None,
) -> None:
    """Train a solver, keeping the epoch that does best on validation data."""
    with needs_extra("train"):
        from workings.training import loop
        from workings.training.config import make_config, parse_overrides
    from workings.data.registry import DATASETS

    given = {
        "solver": solver,
        "data": data if data in DATASETS else str(Path(data).resolve()),
        "epochs": epochs,
        "seed": seed,
    }
    values = parse_overrides(settings or ()) | {key: value for key, value in given.items() if value is not None}
    loop.train(make_config(values), out)


def _evaluate_llm(server: "Endpoint", rows: "list[Row]", prompt: str, heading: dict[str, Any], as_json: bool) -> None:
    from workings.llm import Unfinished, score_endpoint

    try:
        summary, lines = score_endpoint(server, rows, prompt)
    except Unfinished as stop:
        show([heading | stop.summary] if stop.summary else [], as_json)
        raise
    show([heading | summary], as_json)
    for reason, count in Counter(line["reason"] for line in lines if line["reason"]).most_common():
        print(f"No answer in {count} of {len(lines)} rows: {reason}.", file=sys.stderr)


def evaluate(
    run: Annotated[Path, typer.Argument(help="A run folder, an exported model, or the word shipped or llm.")],
    data: OtherData = None,
    part: Annotated[str | None, typer.Option(help="train, valid, test or all; by default, test or else valid.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Score only this many rows, from the start.")] = None,
    as_json: AsJson = False,
    endpoint: llm.EndpointUrl = None,
    llm_model: llm.LlmModel = None,
    prompt: llm.Prompt = None,
    llm_timeout: llm.LlmTimeout = None,
    llm_max_tokens: llm.LlmMaxTokens = None,
    llm_concurrency: llm.LlmConcurrency = None,
    llm_cache: llm.LlmCache = None,
) -> None:
    """Score a model against a dataset's own answers."""
    from workings.data import registry
    from workings.data.rows import with_validation
    from workings.data.scoring import score
    from workings.solving.stored import Manifest

    server = llm.endpoint_from(endpoint, llm_model, llm_timeout, llm_max_tokens, llm_concurrency, llm_cache)
    is_llm = str(run) == "llm" and bool(server or not run.exists())
    if is_llm and not (server and data):
        raise InputError("evaluate llm needs --data NAME, --endpoint URL and --llm-model NAME.")
    if (server or prompt) and not is_llm:
        raise InputError("--endpoint and --prompt only go with: workings evaluate llm")
    folder = SHIPPED if str(run) == "shipped" and not run.exists() else run
    if data:
        parts = registry.load(data)
    elif Manifest.load(folder).runtime == "torch":
        with needs_extra("train"):
            from workings.training.run_folder import RunFolder
        data = RunFolder(folder).config().data
        parts = with_validation(registry.load(data))
    else:
        raise InputError("An exported model has no dataset of its own; name one with --data.")
    parts["all"] = [row for rows in parts.values() for row in rows]
    part = part or next(name for name in ("test", "valid", "all") if name in parts)
    if part not in parts:
        raise InputError(f"{data} has no part {part!r}; it has {', '.join(parts)}.")
    heading, rows = {"data": data, "part": part}, parts[part][:limit]
    if server:
        _evaluate_llm(server, rows, prompt or "plain", heading, as_json)
    else:
        solver = load(folder)
        show([heading | score(solver.proposer, solver.calibration, rows)[0]], as_json)


def export(
    run: Annotated[Path, typer.Argument(help="A run folder of the pointer solver.")],
    out: Annotated[Path, typer.Option(help="A new folder.")],
    data: OtherData = None,
    as_json: AsJson = False,
) -> None:
    """Export a run to int8 ONNX, which solves without torch, and set its threshold on validation data."""
    with needs_extra("train"):
        from workings.training import export
    show([export.export(run, out, data)], as_json)
