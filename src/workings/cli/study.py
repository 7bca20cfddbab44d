"""`workings study` and `workings report`"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workings.cli import llm
from workings.cli.output import show
from workings.errors import needs_extra

if TYPE_CHECKING:
    from workings.study.runner import Runner


def _list_runs(runner: "Runner") -> None:
    from workings.errors import InputError
    from workings.study.estimate import training_minutes
    from workings.study.runner import LLM

    estimates: dict[tuple[str, str, str], float | str] = {}
    rows, total = [], 0.0
    for place, (run, settings, (_, parts)) in enumerate(zip(runner.runs, runner.settings, runner.splits, strict=True)):
        alike = run.experiment.name, run.solver, run.dataset.name
        if alike not in estimates and settings["solver"] != LLM and not runner.is_done(place):
            try:
                estimates[alike] = training_minutes(settings, parts)
            except InputError as error:
                estimates[alike] = str(error)
        minutes = "done" if runner.is_done(place) else estimates.get(alike, "unknown")
        if isinstance(minutes, float):
            total += (minutes := minutes * (1 + run.experiment.trials * (run.seed == run.experiment.seeds[0])))
        rows.append({"run": str(run), "minutes": round(minutes, 1) if isinstance(minutes, float) else minutes})
    show(rows)
    print(f"{len(rows)} runs; about {total / 60:.1f} hours of training on this machine, one at a time.")


def study(
    file: Annotated[Path, typer.Argument(help="A study's TOML file.")],
    out: Annotated[Path, typer.Option(help="The study folder. Repeating a command does what it still lacks.")],
    preset: Annotated[str | None, typer.Option(help="laptop shrinks the solvers and the grid.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List the runs and estimate their time.")] = False,
    scheduler: Annotated[str | None, typer.Option(help="A Dask scheduler's address; by default, this machine.")] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=256, help="Runs at once on this machine.")] = None,
    endpoint: llm.EndpointUrl = None,
    llm_model: llm.LlmModel = None,
    llm_timeout: llm.LlmTimeout = None,
    llm_max_tokens: llm.LlmMaxTokens = None,
    llm_concurrency: llm.LlmConcurrency = None,
    llm_cache: llm.LlmCache = None,
) -> None:
    """Run a grid of solvers, datasets, folds and seeds."""
    with needs_extra("cluster"):
        from workings.study.runner import Runner
    server = llm.endpoint_from(endpoint, llm_model, llm_timeout, llm_max_tokens, llm_concurrency, llm_cache)
    runner = Runner(file, out, preset, server)
    if dry_run:
        return _list_runs(runner)
    if failed := runner.run(lambda line: print(line + "\n", end="", file=sys.stderr), scheduler, workers):
        print(f"{failed} runs failed. Repeating the command tries them again.", file=sys.stderr)
        raise typer.Exit(1)


def report(folder: Annotated[Path, typer.Argument(help="A study folder, finished or not.")]) -> None:
    """Write a study's tables and figures."""
    with needs_extra("cluster"):
        from workings.study.report import write_report
    print(write_report(folder))
