"""`workings data ...`"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from workings.cli.output import AsJson, show
from workings.errors import InputError

app = typer.Typer(help="List, download, describe, audit and generate datasets.", no_args_is_help=True)

Dataset = Annotated[str, typer.Argument(help="A dataset's name, a JSON Lines file, or a folder of them.")]
_FAULTS_SHOWN = 20


@app.command("list")
def list_datasets(as_json: AsJson = False) -> None:
    """List the public datasets."""
    from workings.data.registry import DATASETS, is_fetched

    keys = ("language", "about", "licence", "credit")
    show(
        [
            {"name": name, "fetched": is_fetched(name)} | {key: entry[key] for key in keys}
            for name, entry in DATASETS.items()
        ],
        as_json,
    )


@app.command()
def fetch(names: Annotated[list[str] | None, typer.Argument(help="All of them, if none is named.")] = None) -> None:
    """Download datasets, or verify the copies in WORKINGS_DATA."""
    from workings.data import registry

    for name in names or registry.DATASETS:
        print(f"{name}: {registry.fetch(name)[0].parent}")


@app.command()
def stats(dataset: Dataset, as_json: AsJson = False) -> None:
    """Describe each part of a dataset."""
    from workings.data import audit, registry

    show(audit.stats(registry.load(dataset)), as_json)


@app.command()
def audit(dataset: Dataset, as_json: AsJson = False) -> None:
    """Report unparsable rows, equations that disagree with their answers, and overlap between parts."""
    from workings.data import audit, registry

    report = audit.audit(registry.load(dataset))
    if as_json:
        return show([report], as_json)
    for rows in filter(None, (report["counts"], report["overlap"], report["faults"][:_FAULTS_SHOWN])):
        show(rows)
        print()
    if len(report["faults"]) > _FAULTS_SHOWN:
        print(f"{len(report['faults']) - _FAULTS_SHOWN} more faulty rows; --json lists them all.")


@app.command()
def generate(
    kind: Annotated[str, typer.Argument(help="arithmetic or electricity")],
    out: Annotated[Path, typer.Option(help="A new JSON Lines file.")],
    count: Annotated[int, typer.Option(min=1, max=10_000_000)] = 1000,
    seed: int = 0,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="From the families, wordings and shapes that are kept for validation.")
    ] = False,
) -> None:
    """Generate problems from model-written families, simulated stories, and circuits."""
    from workings.data.generate import generate_from_family, generate_story
    from workings.data.generate.electricity import generate_circuit, generate_electrical_story
    from workings.data.rows import write_rows

    kinds: dict[str, list] = {
        "arithmetic": [partial(generate_from_family, held_out=True)]
        if held_out
        else [generate_from_family, generate_story],
        "electricity": [partial(make, held_out=held_out) for make in (generate_circuit, generate_electrical_story)],
    }
    if kind not in kinds:
        raise InputError(f"Only {' and '.join(kinds)} can be generated, not {kind!r}.")
    if out.exists():
        raise InputError(f"{out} already exists; choose another --out.")
    random = Random(seed)
    write_rows(out, (replace(random.choice(kinds[kind])(random), id=str(index)) for index in range(count)))


@app.command()
def mix(
    out: Annotated[Path, typer.Option(help="A new folder.")],
    scale: Annotated[float, typer.Option(min=0.01, max=20, help="Multiplies the generated arithmetic.")] = 1,
    electricity: Annotated[float, typer.Option(min=0, max=20, help="Multiplies the generated electricity.")] = 1,
    variants: Annotated[float, typer.Option(min=0, max=20, help="Multiplies the variants of real problems.")] = 1,
    seed: int = 0,
) -> None:
    """Build the shipped model's dataset: every allowed source, and generated problems, without held-out twins."""
    from workings.data.mixture import build_mixture
    from workings.data.rows import write_rows

    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out} is not empty; choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    for part, rows in build_mixture(seed, scale, electricity, variants).items():
        write_rows(out / f"{part}.jsonl", rows)
        print(f"{part}: {len(rows)} rows")
