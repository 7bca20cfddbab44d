import json
import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from workings import InputError
from workings.data.characteristics import characterise
from workings.data.rows import Row
from workings.study.job import without_question
from workings.study.plan import plan, read_study
from workings.study.runner import LLM, Runner, resolved
from workings.study.splits import deal, split
from workings.study.statistics import interval, sign_test
from workings.study.tables import Table
from workings.study.tuning import best_settings
from workings.text import read

STUDIES = Path(__file__).parents[2] / "studies"
TINY = """
title = "<b>Tiny</b>"
[[experiments]]
name = "tiny"
solvers = [{solvers}]
datasets = [{{ name = "made", generate = {{ stories = 60 }} }}]
folds = 3
first_folds = 1
settings = {{ preset = "laptop", epochs = {epochs}, embedding = 16, hidden = 16, beam = 1, min_count = 1 }}
"""


def study_file(folder, solvers='"gts"', epochs=2, more=""):
    (folder / "study.toml").write_text(TINY.format(solvers=solvers, epochs=epochs) + more)
    return folder / "study.toml"


@pytest.mark.parametrize("preset", [None, "laptop"])
@pytest.mark.parametrize("path", sorted(STUDIES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_shipped_studies_have_valid_settings(path, preset):
    runs = [run for run in plan(read_study(path, preset), STUDIES) if run.settings["solver"] != LLM]
    assert runs and all(resolved(run.settings)["epochs"] <= (30 if preset else 85) for run in runs)


def test_a_study_reports_failures_resumes_and_never_reuses_a_stale_result(command, tmp_path):
    out, solvers = tmp_path / "out", '"gts", { name = "=broken", encoder = "none" }, "llm"'
    status, _, said = command("study", study_file(tmp_path, solvers), "--out", out)
    assert status == 1 and "None of the encoders is called 'none'" in said and "3 runs, of which 2" in said
    (good,) = [result for path in (out / "results").iterdir() if "test" in (result := json.loads(path.read_text()))]
    assert (
        len(good["test"]) == 20
        and len(good["metrics"]) == 2
        and good["peak_megabytes"] > 100
        and good["parameters"] > 1000
    )

    (out / "tables").mkdir()
    (out / "tables/notes.md").write_text("mine")
    assert command("report", out)[0] == 0 and (out / "tables/notes.md").read_text() == "mine"
    page = (out / "report.html").read_text()
    assert (
        "&lt;b&gt;Tiny" in page
        and "None of the encoders" in page
        and "data:image/svg" in page
        and 'src="http' not in page
    )
    header, gts, broken, llm = (
        line.split(",") for line in (out / "tables/tiny-made-overall.csv").read_text("utf-8-sig").splitlines()
    )
    assert gts[:3] == ["gts", "1 of 1", f"{5 * sum(line['answer_right'] for line in good['test']):.1f}"]
    assert not broken[0].startswith("=") and broken[2] == llm[2] == "not run" and header[2] == "Answer %"

    assert "1 runs, of which 0" in command("study", study_file(tmp_path), "--out", out)[2]
    listed = command(
        "study", study_file(tmp_path, '"gts", { name = "longer", epochs = 3 }'), "--out", out, "--dry-run"
    )[1]
    assert ["done" in line for line in listed.splitlines() if "tiny:" in line] == [True, False]


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_a_study_on_a_real_scheduler_survives_the_loss_of_a_worker(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    address, environment = f"tcp://127.0.0.1:{port}", os.environ | {"OMP_NUM_THREADS": "1"}

    def start(*arguments):
        return subprocess.Popen(
            [sys.executable, "-m", *map(str, arguments)],
            env=environment,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    local = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    processes = [start("distributed.cli.dask_scheduler", "--port", port, *local)]
    processes += [
        start(
            "distributed.cli.dask_worker",
            address,
            "--no-nanny",
            "--nthreads",
            1,
            "--local-directory",
            tmp_path / name,
            *local,
        )
        for name in "ab"
    ]
    try:
        processes.append(
            start(
                "workings",
                "study",
                study_file(tmp_path, more="seeds = [0, 1]"),
                "--out",
                tmp_path / "out",
                "--scheduler",
                address,
            )
        )
        deadline = time.monotonic() + 120
        while not (started := list(tmp_path.glob("[ab]/**/log.txt"))):
            assert time.monotonic() < deadline and processes[-1].poll() is None
            time.sleep(0.05)
        processes[1 + "ab".index(started[0].relative_to(tmp_path).parts[0])].kill()
        assert processes[-1].wait(180) == 0
    finally:
        for process in processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    assert [len(json.loads(path.read_text())["test"]) for path in (tmp_path / "out/results").iterdir()] == [20, 20]
    assert not (started[0].parent / "result.json").exists() and not (tmp_path / "out/runs").exists()


def test_tuning_sees_no_test_rows_and_its_choice_is_used(tmp_path):
    class Recording:
        def __init__(self):
            self.jobs = []

        def run(self, key, settings, parts):
            self.jobs.append((settings["dropout"], set(parts)))
            return {"metrics": [{"valid_accuracy": 1 - abs(settings["dropout"] - 0.3)}], "test": []}

    runner = Runner(study_file(tmp_path, more="trials = 6\nsearch = { dropout = [0.0, 0.3, 0.5] }"), tmp_path / "out")
    runner.folder.save_study({})
    result = runner._compute(0, cluster := Recording())
    *trials, final = cluster.jobs
    assert all(parts == {"train", "valid"} for _, parts in trials) and len(trials) <= 3
    assert final == (0.3, {"train", "valid", "test"}) and result["tuned"] == {"dropout": 0.3}
    with pytest.raises(InputError, match="list of choices"):
        best_settings({"dropout": {"from": 1}}, 1, dict)


def test_folds_are_stratified_and_never_split_a_group():
    rows = [
        Row(str(n), f"text {n}", None, (1,), labels={"group": n // 3, "kind": "ab"[n // 3 % 4 == 0]})
        for n in range(300)
    ]
    folds = [split({"train": rows}, 5, fold, "rows") for fold in range(5)]
    assert sorted(int(row.id) for parts in folds for row in parts["test"]) == list(range(300))
    twice = [
        Row(str(n), f"text {n // 2}", None, (1,), labels={"group": (n + 1) // 2 * (n < 8) or -n}) for n in range(40)
    ]
    assert {row.text for row in twice[:8]} <= max(
        ({row.text for row in fold} for fold in deal(twice, 4)), key=lambda texts: "text 0" in texts
    )
    for parts in folds:
        groups = [{row.labels["group"] for row in own} for own in parts.values()]
        assert sum(map(len, groups)) == len(set.union(*groups)) == 100
        assert Counter(row.labels["kind"] for row in parts["test"]) == {"a": 45, "b": 15}


@pytest.mark.parametrize(
    ("text", "equation", "answer", "labels"),
    [
        ("Al has 5 pens and buys 7. How many in all?", "5 + 7", 12, "L1 H1 C1 summation"),
        ("A car goes 30 miles per hour for 45 minutes. How far?", "30 * 45 / 60", 22.5, "L2 H2 C2 motion"),
        ("本金500元，年利率3%，存4年，本息共多少元？", "500 + 500 * 3% * 4", 560, "L2 H2 C1 interest"),
    ],
)
def test_characteristics(text, equation, answer, labels):
    assert " ".join(filter(None, characterise(Row("", text, equation, (answer,)), read(text)).values())) == labels


def test_statistics_match_known_values():
    assert interval([1] * 81 + [0] * 182) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert sign_test([1] * 9 + [0, 1], [0] * 9 + [1, 1]) == (9, 1, pytest.approx(22 / 1024))
    assert sign_test([1], [1]) == (0, 0, 1)


def test_removing_the_question_keeps_the_story():
    assert (
        without_question(Row("", "Al has 5 pens and loses 2. How many are left?", None, None)).text.strip()
        == "Al has 5 pens and loses 2."
    )


def test_names_stay_text_in_every_format():
    table = Table("t", "T", [["a|b", "5%"], ["x_1 & \\y", "<i>"]])
    assert table.markdown().splitlines()[::2] == [r"| a\|b | 5% |", r"| x\_1 & \\y | \<i> |"]
    assert r"x\_1 \& \textbackslash{}y & $<$i$>$ \\" in table.latex() and r"5\%" in table.latex()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("seed = 1", "seed: Extra inputs"),
        ("seeds = [0, 0]", "same experiment"),
        ("trials = 2", "go together"),
        ("[", "not valid TOML"),
    ],
)
def test_a_faulty_study_is_named_before_anything_runs(more, message, command, tmp_path):
    status, _, said = command("study", study_file(tmp_path, more=more), "--out", tmp_path / "out")
    assert status == 2 and message in said and not (tmp_path / "out").exists()
