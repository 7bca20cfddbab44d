"""A study's TOML file, and the runs that it asks for."""

import tomllib
from itertools import product
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import Field, ValidationError

from workings.errors import InputError
from workings.files import read_text
from workings.models.network import Settings
from workings.training.config import describe_faults

MAX_RUNS = 10_000
PATH_SETTINGS = ("init", "word_vectors", "bert", "parser", "encoder", "language_model")  # may name a file or a folder


class Dataset(Settings):
    name: str
    rows: list[str] = Field(default_factory=list)  # datasets whose training and validation rows are pooled
    generate: dict[Literal["stories", "families", "circuits", "workbook"], int] = Field(default_factory=dict)
    thresholds: tuple[int, int, int] | None = None


class Experiment(Settings):
    name: str = Field(pattern=r"^[\w-]{1,60}$")
    title: str = ""
    # A name or a TOML file; or a table of settings with a `name` and a `base`.
    solvers: list[str | dict[str, Any]] = Field(min_length=1)
    # Crossed with `solvers`, as the columns of a grid; each is a table of settings with a `name`.
    across: list[dict[str, Any]] = Field(default_factory=list)
    datasets: list[str | Dataset] = Field(min_length=1)
    folds: int = Field(0, ge=0, le=20)  # 0 keeps the dataset's own parts
    first_folds: int = Field(20, gt=0)
    seeds: list[int] = Field(default_factory=lambda: [0], min_length=1)
    settings: dict[str, Any] = Field(default_factory=dict)
    trials: int = Field(0, ge=0, le=500)
    search: dict[str, list[Any] | dict[str, Any]] = Field(default_factory=dict)
    laptop: dict[str, Any] = Field(default_factory=dict)


class Study(Settings):
    title: str = "Study"
    experiments: list[Experiment] = Field(min_length=1)


class Run(NamedTuple):
    experiment: Experiment
    row: str  # the solver's name
    column: str  # its name in `across`, or ""
    settings: dict[str, Any]
    dataset: Dataset
    fold: int
    seed: int

    @property
    def solver(self) -> str:
        return f"{self.row} + {self.column}" if self.column else self.row

    def __str__(self) -> str:
        fold = f", fold {self.fold + 1}" if self.experiment.folds else ""
        return f"{self.experiment.name}: {self.solver} on {self.dataset.name}{fold}, seed {self.seed}"


def read_study(path: Path, preset: str | None) -> Study:
    """With the laptop preset, each experiment's `laptop` table changes it, and its solvers are shrunk."""
    if preset not in (None, "laptop"):
        raise InputError(f"There is no preset {preset!r}; the only one is laptop.")
    try:
        study = Study(**tomllib.loads(read_text(path)))
        if preset:
            shrunk = [one.model_dump() | one.laptop for one in study.experiments]
            study = Study(
                title=f"{study.title} (laptop size)",
                experiments=[Experiment(**one | {"settings": one["settings"] | {"preset": preset}}) for one in shrunk],
            )
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise InputError(f"{path} is not a valid study. {describe_faults(error)}.") from None
    return study


def _named(entry: str | dict[str, Any], folder: Path) -> tuple[str, dict[str, Any]]:
    if isinstance(entry, str):
        return (
            (Path(entry).stem, {"solver": str(folder / entry)})
            if entry.endswith(".toml")
            else (entry, {"solver": entry})
        )
    if not isinstance(entry.get("name"), str):
        raise InputError(f"A solver that is a table needs a name: {entry}")
    return entry["name"], {"solver" if key == "base" else key: value for key, value in entry.items() if key != "name"}


def plan(study: Study, folder: Path) -> list[Run]:
    """`folder` is the study file's, which paths in it start from."""
    runs = []
    for experiment in study.experiments:
        if experiment.folds == 1 or bool(experiment.trials) != bool(experiment.search):
            raise InputError(f"In {experiment.name}, folds must be 0 or at least 2, and trials and search go together.")
        datasets = [Dataset(name=one) if isinstance(one, str) else one for one in experiment.datasets]
        solvers = [_named(entry, folder) for entry in experiment.solvers]
        columns = [_named(entry, folder) for entry in experiment.across] or [("", {})]
        folds = range(min(experiment.folds, experiment.first_folds) or 1)
        for dataset, (row, own), (column, more), fold, seed in product(
            datasets, solvers, columns, folds, experiment.seeds
        ):
            settings = {"solver": "composed"} | experiment.settings | own | more | {"seed": seed}
            paths = {key: folder / str(settings[key]) for key in PATH_SETTINGS if settings.get(key)}
            settings |= {key: str(path.resolve()) for key, path in paths.items() if path.exists()}
            if experiment.folds and settings.get("init"):
                raise InputError(f"{experiment.name} has folds, so its init may have been trained on their test rows.")
            runs.append(Run(experiment, row, column, settings, dataset, fold, seed))
            if len(runs) > MAX_RUNS:
                raise InputError(f"A study may have at most {MAX_RUNS} runs.")
    if len(set(map(str, runs))) < len(runs):
        raise InputError("Two runs have the same experiment, solver, dataset and seed; give them different names.")
    return runs
