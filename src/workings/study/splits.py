"""Builds a study's datasets, cuts them into folds, and labels their test problems."""

from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from workings.data.characteristics import Thresholds, characterise
from workings.data.generate import generate_from_family, generate_story
from workings.data.generate.electricity import generate_circuit, generate_electrical_story
from workings.data.registry import DATASETS, load
from workings.data.rows import Parts, Row, with_validation
from workings.data.twins import TwinIndex
from workings.errors import InputError
from workings.parallel import parallel_map
from workings.study.plan import Dataset
from workings.text import read

_GENERATORS = {
    "stories": generate_story,
    # Folds do the holding out here, so every family, voice and shape takes part.
    "families": lambda random: generate_from_family(random, random.random() < 0.03),
    "circuits": lambda random: generate_circuit(random, random.random() < 0.2),
    "workbook": lambda random: generate_electrical_story(random, random.random() < 0.08),
}
_VALIDATION_SHARE = 10  # one in this many


def _load(name: str, folder: Path) -> Parts:
    return load(name if name in DATASETS else str(folder / name))


def load_dataset(dataset: Dataset, folder: Path) -> Parts:
    if not dataset.rows and not dataset.generate:
        return _load(dataset.name, folder)
    rows = [
        row
        for name in dataset.rows
        for part, own in _load(name, folder).items()
        if part != "test"
        for row in own
        if row.weight
    ]
    for kind, count in dataset.generate.items():
        rows += parallel_map(lambda index, kind=kind: _GENERATORS[kind](Random(f"study/{kind}/{index}")), range(count))  # type: ignore[misc]
    return {"train": [replace(row, id=str(place)) for place, row in enumerate(rows)]}


def _grouped(rows: list[Row]) -> list[list[Row]]:
    """Rows that share a `group` or a text are together, and so are the groups that a text joins."""
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while leaders.setdefault(name, name) != name:
            leaders[name] = name = leaders[leaders[name]]
        return name

    for row in rows:
        if "group" in row.labels:
            leaders[leader(row.text)] = leader(f"group {row.labels['group']}")
    groups = defaultdict(list)
    for row in rows:
        groups[leader(row.text)].append(row)
    return list(groups.values())


def deal(rows: list[Row], n_folds: int) -> list[list[Row]]:
    """Stratified by kind."""
    groups = _grouped(rows)
    if len(groups) < n_folds:
        raise InputError(
            f"{n_folds} folds need at least as many different problems or groups, and there are {len(groups)}."
        )
    folds: list[list[Row]] = [[] for _ in range(n_folds)]
    held = [Counter[str]() for _ in folds]
    for group in sorted(Random(0).sample(groups, len(groups)), key=len, reverse=True):
        kinds = Counter(str(row.labels.get("kind")) for row in group)
        place = min(
            range(n_folds),
            key=lambda place: (sum(held[place][kind] * count for kind, count in kinds.items()), len(folds[place])),
        )
        folds[place] += group
        held[place] += kinds
    return folds


def split(parts: Parts, n_folds: int, fold: int, name: str) -> Parts:
    if not n_folds:
        if "test" not in parts:
            raise InputError(f"{name} has no test part; give the experiment some folds.")
        return with_validation(parts)
    folds = deal([row for rows in parts.values() for row in rows], n_folds)
    rest = [row for place, rows in enumerate(folds) if place != fold for row in rows]
    valid, *train = deal(rest, min(_VALIDATION_SHARE, max(2, len(_grouped(rest)))))
    return {"train": [row for rows in train for row in rows], "valid": valid, "test": folds[fold]}


def describe(parts: Parts, dataset: Dataset) -> dict[str, Any]:
    """What the report needs to know of a split: its sizes, and each test problem with its characteristics."""
    thresholds = dataset.thresholds and Thresholds(*dataset.thresholds)
    trained_on = TwinIndex(
        list(zip(parts["train"], parallel_map(lambda row: read(row.text), parts["train"]), strict=True))
    )

    def labelled(row: Row) -> dict[str, Any]:
        problem = read(row.text)
        fields = {
            "text": row.text,
            "equation": row.equation,
            "answer": row.answers,
            "has_twin": trained_on.has_twin(row, problem),
        }
        return fields | characterise(row, problem, thresholds)

    return {"sizes": {part: len(rows) for part, rows in parts.items()}, "test": parallel_map(labelled, parts["test"])}
