import io
import json
import subprocess
import sys

import pytest

PENS = "Mia has 27 pens and gives 6 to Tom. How many pens does she have left?"
BOXES = "每盒有12支铅笔，5盒一共有多少支？"


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_solving_prints_steps_and_the_answer(command):
    status, output, _ = command("solve", PENS, "--guess")
    assert status == 0
    assert "27 − 6 = 21" in output and ": 21 pens" in output


def test_a_refusal_exits_with_1(command):
    status, output, _ = command("solve", "Mia has 27 pens.", "--json")
    assert (status, lines(output)[0]["status"]) == (1, "refused")


def test_a_problem_may_start_with_a_minus_sign(command):
    assert lines(command("solve", "-3 + 5 =", "--json")[1])[0]["answers"][0]["value"] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_every_row_comes_back_in_order(command, tmp_path, encoding):
    rows = [
        json.dumps({"id": "a", "Text": "计算 12 × 5"}, ensure_ascii=False),
        "",
        "{oops",
        '{"id": 9}',
        json.dumps({"text": "27 - 6 ="}),
    ]
    (tmp_path / "in.jsonl").write_bytes("\r\n".join(rows).encode(encoding))
    status, output, errors = command("solve", "--file", tmp_path / "in.jsonl", "--json")
    results = [(row["id"], row["status"], [answer["value"] for answer in row["answers"]]) for row in lines(output)]
    assert results == [("a", "solved", [60]), (3, "error", []), (9, "error", []), (5, "solved", [21])]
    assert (status, errors) == (0, "solved: 2, refused: 0, error: 2\n")


def test_out_writes_a_file(command, tmp_path):
    (tmp_path / "in.txt").write_text(f"{PENS}\n{BOXES}\n", "utf-8")
    assert command("solve", "--file", tmp_path / "in.txt", "--out", tmp_path / "key.jsonl")[:2] == (0, "")
    assert [row["text"] for row in lines((tmp_path / "key.jsonl").read_text("utf-8"))] == [PENS, BOXES]


def test_a_workbook_may_come_on_standard_input(command, tmp_path, monkeypatch):
    (tmp_path / "in.csv").write_text("Week 3\nSum;Pupil\n12 + 7 =;Al\n;Bo\nHello;Cy\n")
    done = command("solve", "--file", tmp_path / "in.csv", "--column", "sum", "--out", tmp_path / "key.xlsx")
    assert done[:2] == (0, "") and done[2].endswith("for a title.\nsolved: 1, refused: 1, error: 1\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO((tmp_path / "key.xlsx").read_bytes())))
    rows = lines(command("solve", "--file", "-", "--column", "A", "--json")[1])
    results = [(row["status"], row["columns"]["Pupil"], row["columns"]["value"]) for row in rows]
    assert results == [("solved", "Al", 19), ("error", "Bo", None), ("refused", "Cy", None)]


def test_a_terminal_gets_a_progress_bar(command, tmp_path, monkeypatch):
    (tmp_path / "in.csv").write_text("Question\n1 + 1 =\n2 + 2 =\n")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    _, output, errors = command("solve", "--file", tmp_path / "in.csv", "--json")
    assert len(lines(output)) == 2 and "2/2" in errors and errors.endswith("solved: 2, refused: 0\n")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("solve --file missing.txt", "missing.txt: No such file"),
        ("solve --file in.txt --out in.txt", "overwrite the input"),
        ("solve --file in.txt --out nowhere/key.txt", "does not exist"),
        ("solve --file in.txt --out key.pdf", "--out takes"),
        ("solve 1+1 --column A", "--column"),
        ("solve --file picture.png", "not a text file"),
        ("solve --file in.txt 1+1", "not both"),
        ("solve --jsno", "no option --jsno"),
        ("solve 1+1 --model .", "not a run folder"),
        ("data stats nothing", "neither a file"),
        ("data fetch nothing", "No dataset is called"),
        ("data audit in.txt", "Line 1"),
        ("data generate arithmetic --out in.txt", "already exists"),
        ("train pointer --data in.txt --out run --set epohcs=3", "Did you mean 'epochs'"),
        ("evaluate shipped", "--data"),
    ],
)
def test_bad_usage_exits_with_2_and_names_the_cause(command, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.txt").write_text(PENS)
    (tmp_path / "picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0")
    status, output, errors = command(*arguments.split())
    assert (status, output) == (2, "")
    assert cause in errors
    assert (tmp_path / "in.txt").read_text() == PENS


def test_generated_rows_pass_their_own_audit(command, tmp_path):
    assert command("data", "generate", "arithmetic", "--count", 50, "--out", tmp_path / "rows.jsonl")[0] == 0
    (report,) = lines(command("data", "audit", tmp_path / "rows.jsonl", "--json")[1])
    assert (report["counts"][0]["rows"], report["faults"]) == (50, [])
    assert "mean quantities" in command("data", "stats", tmp_path / "rows.jsonl")[1]
    assert "math23k" in command("data", "list")[1]


def test_solving_needs_no_torch_sympy_or_network():
    script = """
import sys
sys.modules.update(torch=None, transformers=None, sympy=None, pooch=None, openpyxl=None, docx=None)
sys.addaudithook(lambda event, _: event.startswith("socket.") and sys.exit("used the network"))
sys.argv[1:] = ["solve", "--file", "-", "--guess"]
from workings.cli import main
main()
"""
    done = subprocess.run([sys.executable, "-c", script], input=PENS, capture_output=True, encoding="utf-8")
    assert ": 21 pens" in done.stdout, done.stderr
