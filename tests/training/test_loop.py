import json

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import workings
from workings import InputError
from workings.data.registry import load
from workings.data.rows import Row
from workings.data.scoring import score
from workings.models.pointer import Pointer
from workings.physics.dimensions import check_lawful
from workings.program import infix
from workings.text import read
from workings.training import loop
from workings.training.batches import epoch_batches
from workings.training.config import parse_overrides
from workings.training.hardware import choose_precision
from workings.training.run_folder import RunFolder

cuda = pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device"))


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def interrupt(monkeypatch, config, out, after):
    original, calls = Pointer.loss, iter(range(after))

    def loss(self, examples):
        if next(calls, None) is None:
            raise KeyboardInterrupt
        return original(self, examples)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Pointer, "loss", loss)
        loop.train(config, out)


def test_a_run_learns_and_records(run):
    metrics, predictions = lines(run / "metrics.jsonl"), lines(run / "predictions.jsonl")
    assert [line["epoch"] for line in metrics] == list(range(1, 26))
    assert metrics[-1]["loss"] < metrics[0]["loss"] / 10
    assert all(line["train_per_s"] > 0 for line in metrics)
    assert [line["equation_right"] for line in predictions if line["part"] == "test"] == [True] * 16


def test_a_moved_run_solves_new_text(run):
    solution = workings.solve(
        "Bo has 70 apples and eats 19. How many apples are left?", guess=True, model=workings.load(run)
    )
    assert [answer.value for answer in solution.answers] == [51]


def test_a_row_that_cannot_be_represented_counts_as_wrong(run, dataset):
    solver = workings.load(run)
    rows = [load(str(dataset))["test"][0], Row("a", "No numbers?", "5", (5,)), Row("b", "7 apples " * 300, None, None)]
    assert score(solver.proposer, solver.calibration, rows)[0]["answer_accuracy"] == 1 / 3


@pytest.mark.parametrize("device", ["cpu", cuda])
def test_a_resumed_run_matches_an_uninterrupted_one(config, tmp_path, monkeypatch, device):
    settings = config(epochs=3, checkpoint_seconds=0, device=device, averaged_steps=4)
    loop.train(settings, tmp_path / "whole")
    interrupt(monkeypatch, settings, tmp_path / "broken", after=8)
    interrupt(monkeypatch, settings, tmp_path / "broken", after=5)
    loop.train(settings, tmp_path / "broken")

    whole, broken = (load_file(tmp_path / name / "checkpoint.safetensors") for name in ("whole", "broken"))
    tolerance = 0 if device == "cpu" else 1e-3  # CUDA adds up gradients in no fixed order
    torch.testing.assert_close(broken, whole, rtol=tolerance, atol=tolerance)
    whole, broken = (
        [line["loss"] for line in lines(tmp_path / name / "metrics.jsonl")] for name in ("whole", "broken")
    )
    assert broken == pytest.approx(whole, rel=tolerance, abs=0)


@pytest.mark.parametrize("device", ["cpu", cuda])
def test_a_checkpoint_resumes_on_other_hardware(config, tmp_path, monkeypatch, device):
    interrupt(monkeypatch, config(epochs=2, device=device, precision="bf16"), tmp_path, after=7)
    loop.train(config(epochs=2), tmp_path)
    first, second = lines(tmp_path / "metrics.jsonl")
    assert second["loss"] < first["loss"]


def test_the_weights_kept_are_those_of_the_best_validation_epoch(config, tmp_path, monkeypatch):
    accuracies, seen = iter([0.2, 0.9, 0.5]), []
    original = loop.predict

    def predict(proposer, rows):
        seen.append(proposer.runtime.decoder.positions.detach().clone())
        return original(proposer, rows)

    monkeypatch.setattr(loop, "predict", predict)
    monkeypatch.setattr(loop, "answer_accuracy", lambda predictions: next(accuracies))
    loop.train(config(epochs=3), tmp_path)
    kept = RunFolder(tmp_path).network("cpu").decoder.positions
    assert [torch.equal(kept, weights) for weights in seen] == [False, True, False]


def test_nothing_is_overwritten(config, run, dataset, tmp_path):
    with pytest.raises(InputError, match=r"other settings \(seed=0\)"):
        loop.train(config(seed=1), run)
    with pytest.raises(InputError, match="other data"):
        loop.train(config(data=str(dataset / "train.jsonl")), run)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="not a run folder"):
        loop.train(config(), tmp_path)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("lerning_rate=1", "Did you mean 'learning_rate'"),
        ("epochs=0", "epochs: Input should be greater than 0"),
        ("dropout=lots", "dropout"),
        ("n_heads=7", "multiple of n_heads"),
        ("checkpoint_seconds=600", "checkpoint_seconds"),
        ("solver=gpt", "No solver is called 'gpt'"),
        ("epochs", "key=value"),
    ],
)
def test_a_bad_setting_is_named(config, assignment, message):
    with pytest.raises(InputError, match=message):
        config(**parse_overrides([assignment]))


@pytest.mark.parametrize(("capabilities", "precision"), [({"avx2": True}, "fp32"), ({"avx512_bf16": True}, "bf16")])
def test_precision_follows_the_processor(monkeypatch, capabilities, precision):
    assert "avx512_bf16" in torch.cpu.get_capabilities() or torch.cpu.get_capabilities()["architecture"] != "x86_64"
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: capabilities)
    assert choose_precision("auto", torch.device("cpu")) == precision


def test_weights_set_how_often_an_example_is_shown():
    weights = np.array([0, 1, 2.5, 0.25, 0.25])
    shown = [np.concatenate(epoch_batches(np.arange(5), weights, 2, 0, epoch)) for epoch in range(400)]
    assert {len(epoch) for epoch in shown} == {4}
    assert np.bincount(np.concatenate(shown)) / 400 == pytest.approx(weights, abs=0.06)


def test_a_run_goes_on_from_another_and_learns_electricity(run, config, tmp_path):
    (tmp_path / "data").mkdir()
    stories = [
        ("A {a} ohms lamp has {b} volts. What current?", "{b} / {a}"),
        ("A {a} ohms lamp has {b} amps. What voltage?", "{b} * {a}"),
    ]
    rows = [
        {"text": text.format(a=a, b=b), "equation": formula.format(a=a, b=b), "answer": formula.format(a=a, b=b)}
        for text, formula in stories
        for a, b in zip(range(41, 57), range(13, 29), strict=True)
    ]
    (tmp_path / "data/train.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    start, settings = RunFolder(run).network("cpu"), config(data=str(tmp_path / "data"), init=str(run), epochs=10)
    problem = read("Bo has 70 apples and eats 19. How many apples are left?")
    assert Pointer.create(settings.model, [], start).eval().proposer().propose([problem]) == start.proposer().propose(
        [problem]
    )

    loop.train(settings, tmp_path / "next")
    circuit = read("A 30 ohms lamp has 6 volts. What current?")
    (proposal,) = workings.load(tmp_path / "next").proposer.propose([circuit])
    assert infix(proposal.candidates[0].program) == "ohm_I(n2, n1)"
    for candidate in proposal.candidates:
        check_lawful(candidate.program, circuit)
