"""Gathers a study's finished runs by experiment, dataset and solver."""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from workings.study.folder import StudyFolder

Place = tuple[int, int]  # a test problem's fold, and its place in it


@dataclass
class Outcome:
    """One solver on one dataset, over its folds and seeds."""

    entries: list[dict[str, Any]] = field(default_factory=list)  # the runs that were planned
    results: list[dict[str, Any]] = field(default_factory=list)  # those that finished
    lines: dict[Place, list[dict[str, Any]]] = field(default_factory=lambda: defaultdict(list))

    def scores(self, measure: str) -> dict[Place, float]:
        return {
            place: fmean(line[measure] for line in lines)
            for place, lines in self.lines.items()
            if lines[0][measure] is not None
        }


@dataclass
class Comparison:
    """Every solver of one experiment on one dataset."""

    sizes: dict[str, int]
    problems: dict[Place, dict[str, Any]] = field(default_factory=dict)
    solvers: dict[str, Outcome] = field(default_factory=lambda: defaultdict(Outcome))


def gather(folder: StudyFolder) -> tuple[dict[str, dict[str, Comparison]], list[list[str]]]:
    """The comparisons by experiment and dataset, and the runs that have no result, each with the reason."""
    experiments: dict[str, dict[str, Comparison]] = defaultdict(dict)
    splits: dict[str, dict[str, Any]] = {}
    missing = []
    for entry in folder.study()["runs"]:
        if entry["split"] not in splits:
            splits[entry["split"]] = folder.get("splits", entry["split"]) or {"sizes": {}, "test": []}
        split, result = splits[entry["split"]], folder.get("results", entry["key"]) or {}
        comparison = experiments[entry["experiment"]].setdefault(entry["dataset"], Comparison(split["sizes"]))
        comparison.problems |= {(entry["fold"], place): problem for place, problem in enumerate(split["test"])}
        outcome = comparison.solvers[entry["solver"]]
        outcome.entries.append(entry)
        if "test" in result:
            outcome.results.append(result)
            for place, line in enumerate(result["test"]):
                outcome.lines[entry["fold"], place].append(line)
        else:
            names = [entry["experiment"], entry["solver"], entry["dataset"], str(entry["fold"] + 1), str(entry["seed"])]
            missing.append([*names, result.get("error", "not run")])
    return experiments, missing
