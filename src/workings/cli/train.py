"""`workings train`, `evaluate` and `export`"""

from pathlib import Path
from typing import Annotated

import typer

from workings.api import SHIPPED, load, needs_extra
from workings.cli.output import AsJson, show
from workings.errors import InputError

OtherData = Annotated[str | None, typer.Option(help="A dataset's name or path; by default, the run's own.")]


def train(
    solver: Annotated[str, typer.Argument(help="pointer")],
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


def evaluate(
    run: Annotated[Path, typer.Argument(help="A run folder, an exported model, or the word shipped.")],
    data: OtherData = None,
    part: Annotated[str | None, typer.Option(help="train, valid, test or all; by default, test or else valid.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a model against a dataset's own answers."""
    from workings.data import registry
    from workings.data.rows import with_validation
    from workings.data.scoring import score
    from workings.solving.stored import Manifest

    folder = SHIPPED if str(run) == "shipped" and not run.exists() else run
    solver = load(folder)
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
    summary = {"data": data, "part": part} | score(solver.proposer, solver.calibration, parts[part])[0]
    show([summary], as_json)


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
