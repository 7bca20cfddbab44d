import json

import pytest

import workings
from workings.data.registry import load
from workings.text import read
from workings.training.exported import load_exported
from workings.training.run_folder import RunFolder


def test_train_evaluate_and_solve_from_the_command_line(command, encoder, dataset, run, tmp_path):
    arguments = ["--data", dataset / "train.jsonl", "--out", tmp_path / "run", "--set", f"encoder={encoder}"]
    assert command("train", "pointer", "--epochs", 1, *arguments)[0] == 0
    assert json.loads(command("evaluate", tmp_path / "run", "--json")[1])["part"] == "valid"

    summary = json.loads(command("evaluate", run, "--json")[1])
    assert (summary["part"], summary["answer_accuracy"], summary["equation_accuracy"]) == ("test", 1, 1)
    assert summary["decode_per_s"] > 0
    assert "= 60" in command("solve", "Al有12盒笔，每盒5支，一共多少支？", "--guess", "--model", run)[1]


def test_an_export_proposes_what_its_run_does(command, run, dataset, tmp_path):
    status, output, _ = command("export", run, "--out", tmp_path / "model", "--json")
    assert (status, json.loads(output)["int8_accuracy"]) == (0, 1)
    problems = [read(row.text) for row in load(str(dataset))["test"]]
    proposals = (workings.load(folder).proposer.propose(problems) for folder in (run, tmp_path / "model"))
    for original, exported in zip(*proposals, strict=True):
        assert exported.candidates[0].program == original.candidates[0].program
        assert exported.candidates[0].probability == pytest.approx(original.candidates[0].probability, abs=0.03)
    assert not any(b"site-packages" in path.read_bytes() for path in (tmp_path / "model").iterdir())

    original, restored = RunFolder(run).network("cpu").state_dict(), load_exported(tmp_path / "model").state_dict()
    for name, weights in original.items():
        assert (restored[name] - weights).abs().max() <= weights.abs().max() / 100, name


def test_padding_does_not_change_a_proposal(run, dataset):
    proposer, problems = workings.load(run).proposer, [read(row.text) for row in load(str(dataset))["test"][:4]]
    for problem, together in zip(problems, proposer.propose(problems), strict=True):
        (alone,) = proposer.propose([problem])
        assert dict(alone.candidates) == pytest.approx(dict(together.candidates), abs=1e-5)


def test_the_cut_vocabulary_keeps_unseen_characters_and_drops_other_scripts(run):
    vocabulary = workings.load(run).proposer.tokenizer.get_vocab()
    assert "z" in vocabulary and "ж" not in vocabulary
