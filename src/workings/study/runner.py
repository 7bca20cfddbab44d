"""Runs what a study still lacks. A result is kept under a digest of its settings and its data, so none goes stale."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workings.data.rows import Parts, digest_of
from workings.errors import InputError
from workings.study.cluster import Cluster, connect
from workings.study.folder import STUDY_FILE, StudyFolder, digest
from workings.study.job import without_question
from workings.study.plan import PATH_SETTINGS, Run, plan, read_study
from workings.study.splits import describe, load_dataset, split
from workings.study.tuning import best_settings
from workings.training.config import flatten, make_config

if TYPE_CHECKING:
    from workings.llm import Endpoint

LLM = "llm"
_RUNS_IN_FLIGHT = 256


def resolved(settings: dict[str, Any]) -> dict[str, Any]:
    """Every setting, defaults included, so that a worker needs no file and a changed default is a changed run."""
    return {key: value for key, value in flatten(make_config(settings | {"data": ""})).items() if key != "data"}


def _stamps(name: str) -> list[tuple[str, int, int]]:
    """Tells when a file or folder that a setting names has been replaced."""
    path = Path(name)
    files = sorted(path.rglob("*")) if name and path.is_dir() else [path]
    return [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]


def _key(settings: dict[str, Any], data: str) -> str:
    learnt = {key: value for key, value in settings.items() if key not in ("device", "checkpoint_seconds")}
    return digest(
        learnt, [_stamps(settings[key]) for key in PATH_SETTINGS if key in settings], data, version("workings")
    )


class Runner:
    def __init__(self, file: Path, out: Path, preset: str | None = None, endpoint: "Endpoint | None" = None) -> None:
        self.study, self.folder, self.endpoint = read_study(file, preset), StudyFolder(out), endpoint
        self.folder.check_usable()
        self.runs = plan(self.study, file.parent)
        self.model = self._language_model()
        self.settings = [self._settings(run) for run in self.runs]
        datasets = {one.model_dump_json(): one for one in (run.dataset for run in self.runs)}
        loaded = {name: load_dataset(dataset, file.parent) for name, dataset in datasets.items()}
        cut: dict[tuple, tuple[str, Parts]] = {}
        self.splits = []  # for each run, its data's digest and its parts
        for run in self.runs:
            if (name := (run.dataset.model_dump_json(), run.experiment.folds, run.fold)) not in cut:
                parts = split(loaded[name[0]], run.experiment.folds, run.fold, run.dataset.name)
                cut[name] = digest({part: digest_of(rows) for part, rows in parts.items()}), parts
            self.splits.append(cut[name])
        self._locks: dict[str, threading.Lock] = {}

    def _language_model(self) -> list[Any] | None:
        """Without an endpoint, the one named before, so that its results stay in the report."""
        if self.endpoint:
            return [self.endpoint.origin, self.endpoint.model, self.endpoint.max_tokens]
        earlier = self.folder.study().get("runs", []) if (self.folder.path / STUDY_FILE).is_file() else []
        return next((run["settings"]["model"] for run in earlier if run["settings"]["solver"] == LLM), None)

    def _settings(self, run: Run) -> dict[str, Any]:
        if run.settings["solver"] == LLM:
            return {"solver": LLM, "prompt": run.settings.get("prompt", "plain"), "model": self.model}
        try:
            return resolved(run.settings)
        except InputError as error:
            raise InputError(f"{run}: {error}") from None

    def key(self, place: int) -> str:
        experiment, settings = self.runs[place].experiment, self.settings[place]
        tuning = [experiment.trials, experiment.search] if experiment.trials and settings["solver"] != LLM else None
        return _key(settings | ({"tuning": tuning} if tuning else {}), self.splits[place][0])

    def is_done(self, place: int) -> bool:
        return "test" in (self.folder.get("results", self.key(place)) or {})

    def _once(self, key: str, compute: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        """Experiments may share a run. A failed one is tried again."""
        with self._locks.setdefault(key, threading.Lock()):
            if not (result := self.folder.get("results", key)) or "error" in result:
                try:
                    result = compute()
                except InputError as error:
                    result = {"error": str(error)}
                self.folder.put("results", key, result)
            return result

    def _ask_the_model(self, prompt: str, parts: Parts) -> dict[str, Any]:
        from workings.llm import score_endpoint

        assert self.endpoint
        with self._locks.setdefault(LLM, threading.Lock()):
            lines, blind = (
                score_endpoint(self.endpoint, rows, prompt)[1]
                for rows in (parts["test"], [*map(without_question, parts["test"])])
            )
        keys = ("program", "answer_right", "equation_right")
        return {
            "test": [
                {key: line[key] for key in keys} | {"blind_right": other["answer_right"]}
                for line, other in zip(lines, blind, strict=True)
            ]
        }

    def _compute(self, place: int, cluster: Cluster) -> dict[str, Any]:
        run, settings, (data, parts) = self.runs[place], self.settings[place], self.splits[place]
        if settings["solver"] == LLM:
            return self._ask_the_model(settings["prompt"], parts)

        def trial(changes: dict[str, Any]) -> dict[str, Any]:
            # A trial never sees the test part, and all seeds share it.
            tried = resolved(settings | changes | {"seed": run.experiment.seeds[0]})
            key = _key(tried, f"trial on {data}")
            return self._once(key, lambda: cluster.run(key, tried, {part: parts[part] for part in ("train", "valid")}))

        tuned = best_settings(run.experiment.search, run.experiment.trials, trial) if run.experiment.trials else {}
        return cluster.run(self.key(place), resolved(settings | tuned), parts) | {"tuned": tuned}

    def _save_plan(self) -> None:
        entries = []
        for place, (run, (data, parts)) in enumerate(zip(self.runs, self.splits, strict=True)):
            names = {"experiment": run.experiment.name, "solver": run.solver, "row": run.row, "column": run.column}
            where = {
                "dataset": run.dataset.name,
                "fold": run.fold,
                "seed": run.seed,
                "split": digest(data, run.dataset.thresholds, [row.labels.get("kind") for row in parts["test"]]),
            }
            entries.append(names | where | {"key": self.key(place), "settings": self.settings[place]})
        titles = {experiment.name: experiment.title or experiment.name for experiment in self.study.experiments}
        self.folder.save_study({"title": self.study.title, "experiments": titles, "runs": entries})
        for entry, run, (_, parts) in zip(entries, self.runs, self.splits, strict=True):
            if not self.folder.get("splits", str(entry["split"])):
                self.folder.put("splits", str(entry["split"]), describe(parts, run.dataset))

    def run(self, say: Callable[[str], None], scheduler: str | None = None, n_workers: int | None = None) -> int:
        """Returns how many runs failed. Without an endpoint, those of `llm` are left out."""
        self._save_plan()
        waiting = [
            place
            for place, settings in enumerate(self.settings)
            if not self.is_done(place) and (self.endpoint or settings["solver"] != LLM)
        ]
        say(f"{len(self.runs)} runs, of which {len(waiting)} are to do.")
        if not waiting:
            return 0
        threads = ThreadPoolExecutor(_RUNS_IN_FLIGHT)
        with connect(scheduler, n_workers, self.folder.path / "runs") as cluster:

            def finish(place: int) -> bool:
                result = self._once(self.key(place), lambda: self._compute(place, cluster))
                right = [line["answer_right"] for line in result.get("test", ())]
                say(
                    f"{self.runs[place]}: "
                    + (f"{sum(right) / len(right):.1%}" if right else f"failed. {result['error']}")
                )
                return not right

            try:
                return sum(threads.map(finish, waiting))
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
