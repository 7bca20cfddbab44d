"""One training run of a study. In a process of its own, its peak memory is its own and a crash ends only it.

python -m workings.study.job FOLDER
"""

import json
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from workings.data.rows import Parts, Row, write_rows
from workings.errors import InputError
from workings.files import json_line, write_text
from workings.text import read

_SETTINGS_FILE, _RESULT_FILE, _LOG_FILE, RUN_FOLDER = "settings.json", "result.json", "log.txt", "run"


def without_question(row: Row) -> Row:
    problem = read(row.text)
    text = problem.text
    for question in problem.questions:
        if (start := text.lower().rfind(question)) >= 0:
            text = text[:start] + text[start + len(question) :]
    return replace(row, text=text)


def _peak_megabytes() -> float | None:
    if sys.platform == "linux":  # where getrusage would report the peak of the process that started this one
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1e3
    if sys.platform == "darwin":
        import resource

        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return None


def _measure(folder: Path) -> dict[str, Any]:
    import torch

    from workings.data.registry import load
    from workings.data.scoring import predict
    from workings.training.config import make_config
    from workings.training.loop import train
    from workings.training.run_folder import CHECKPOINT_FILE, METRICS_FILE, PREDICTIONS_FILE, RunFolder

    config = make_config(json.loads((folder / _SETTINGS_FILE).read_text("utf-8")) | {"data": str(folder / "data")})
    run = RunFolder(folder / RUN_FOLDER)
    train(config, run.path)
    network, test = run.network(config.device), load(config.data).get("test", [])
    metrics, lines = (
        [json.loads(line) for line in (run.path / name).read_text("utf-8").split("\n") if line]
        for name in (METRICS_FILE, PREDICTIONS_FILE)
    )
    blind = predict(network.proposer(), [*map(without_question, test)])
    tested = [line for line in lines if line["part"] == "test"]
    result = {
        "metrics": metrics,
        "test": [
            {key: line[key] for key in ("program", "answer_right", "equation_right")}
            | {"blind_right": one.answer_right}
            for line, one in zip(tested, blind, strict=True)
        ],
        "parameters": sum(parameter.numel() for parameter in network.parameters()),
        "peak_megabytes": _peak_megabytes(),
        "gpu_megabytes": torch.cuda.max_memory_allocated() / 1e6 if torch.cuda.is_initialized() else None,
    }
    write_text(folder / _RESULT_FILE, json_line(result))
    (run.path / CHECKPOINT_FILE).unlink()
    return result


def run_job(folder: Path, settings: dict[str, Any], parts: Parts, environment: dict[str, str]) -> dict[str, Any]:
    """Goes on from whatever `folder` holds. A failure is returned as `error`, not raised."""
    if not (folder / _RESULT_FILE).is_file():
        (folder / "data").mkdir(parents=True, exist_ok=True)
        for part, rows in parts.items():
            write_rows(folder / "data" / f"{part}.jsonl", rows)
        write_text(folder / _SETTINGS_FILE, json_line(settings))
        command = [sys.executable, "-m", __name__, str(folder)]
        with (
            (folder / _LOG_FILE).open("w") as log,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=os.environ | environment
            ) as process,
        ):
            status = process.wait()
        if status:
            said = (folder / _LOG_FILE).read_text("utf-8", "replace").strip().rpartition("\n")[2]
            return {"error": f"It was ended by signal {-status}, perhaps for lack of memory." if status < 0 else said}
    return json.loads((folder / _RESULT_FILE).read_text("utf-8"))


def _end_with_the_worker() -> None:
    """Standard input closes however the worker dies. An orphan would share a folder with its successor."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_worker, daemon=True).start()
    try:
        _measure(Path(sys.argv[1]))
    except InputError as error:
        sys.exit(str(error))
