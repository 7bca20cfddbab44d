"""The one training loop.

Nothing random is carried from step to step: batches follow from the seed and the epoch, and dropout from the seed and
the step. A resumed run therefore matches an uninterrupted one.
"""

import gc
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from workings.data.registry import load
from workings.data.rows import Parts, Row, digest_of, with_validation
from workings.data.scoring import accuracy_by_source, answer_accuracy, calibrate_on, predict, score
from workings.errors import InputError
from workings.models import network_type
from workings.models.network import Example, Network
from workings.solving.stored import SHIPPED, Manifest
from workings.training.averaging import averaged, update_average
from workings.training.batches import epoch_batches
from workings.training.config import MACHINE_KEYS, Config, flatten
from workings.training.hardware import choose_device, choose_precision
from workings.training.run_folder import (
    CHECKPOINT_FILE,
    CONFIG_FILE,
    METRICS_FILE,
    PREDICTIONS_FILE,
    Progress,
    RunFolder,
)


def _check_folder(run: RunFolder, config: Config) -> None:
    if run.has(CONFIG_FILE):
        stored, wanted = flatten(run.config()), flatten(config)
        changed = [
            f"{key}={stored.get(key)}" for key in wanted if key not in MACHINE_KEYS and stored.get(key) != wanted[key]
        ]
        if changed:
            raise InputError(
                f"{run.path} holds a run with other settings ({', '.join(changed)}); choose another --out."
            )
        if run.has(METRICS_FILE) and not run.has(CHECKPOINT_FILE):
            raise InputError(f"{run.path} holds a trained run without its checkpoint; choose another --out.")
    elif run.path.exists() and (not run.path.is_dir() or any(run.path.iterdir())):
        raise InputError(f"{run.path} exists and is not a run folder; choose another --out.")


def _optimiser(network: Network, config: Config) -> torch.optim.Optimizer:
    pretrained = set(network.pretrained_parameters())
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for parameter in network.parameters():
        if parameter.requires_grad:
            rate = config.pretrained_rate if parameter in pretrained else config.learning_rate
            groups.setdefault((rate, config.weight_decay if parameter.ndim > 1 else 0), []).append(parameter)
    settings = [{"params": group, "peak": rate, "weight_decay": decay} for (rate, decay), group in groups.items()]
    if config.optimiser == "adam":
        return torch.optim.Adam(settings, fused=True)
    return torch.optim.AdamW(settings, betas=(0.9, 0.98), fused=True)


def _starting_network(init: str) -> Network:
    folder = SHIPPED if init == "shipped" else Path(init)
    if Manifest.load(folder).runtime == "torch":
        return RunFolder(folder).network("cpu")
    from workings.training.exported import load_exported

    return load_exported(folder)


class _Training:
    def __init__(self, config: Config, run: RunFolder, parts: Parts, console: Console) -> None:
        self.config, self.run, self.parts, self.console = config, run, parts, console
        self.device = choose_device(config.device)
        self.precision = choose_precision(config.precision, self.device)
        resuming = run.has(CHECKPOINT_FILE)
        torch.manual_seed(config.seed)
        rows = [row for row in parts["train"] if row.weight]
        start = _starting_network(config.init) if config.init and not resuming else None
        self.network = run.bare_network() if resuming else network_type(config.solver).create(config.model, rows, start)
        self.examples, self.weights = self._prepare(rows)
        self.lengths = np.array([example.length for example in self.examples])
        self.optimiser = _optimiser(self.network.to(self.device), config)
        self.progress = Progress(digest_of(parts["train"] + parts["valid"]))
        if resuming:
            stored = run.load_checkpoint(self.network, self.optimiser)
            if stored.data_digest != self.progress.data_digest:
                raise InputError(f"{run.path} holds a run on other data; choose another --out.")
            self.progress = stored
            console.print(f"Resuming after {stored.epoch} epochs and {stored.batch} batches.")
        else:
            run.create(config, self.network)
        self.saved_at = time.monotonic()

    def _prepare(self, rows: list[Row]) -> tuple[list[Example], np.ndarray]:
        prepared = list(zip(self.network.prepare(rows), rows, strict=True))
        for reason, count in Counter(made for made, _ in prepared if isinstance(made, str)).most_common():
            self.console.print(f"Not learning from {count} of {len(rows)} rows: {reason}.")
        usable = [(made, row.weight) for made, row in prepared if not isinstance(made, str)]
        if sum(weight for _, weight in usable) < 1:
            raise InputError("No training row can be learnt from; `workings data audit` says why.")
        return [made for made, _ in usable], np.array([weight for _, weight in usable], float)

    def _checkpoint(self) -> None:
        self.run.save_checkpoint(self.network, self.optimiser, self.progress)
        self.saved_at = time.monotonic()

    def _step(self, batch: np.ndarray, n_batches: int) -> torch.Tensor:
        config, progress = self.config, self.progress
        done = (progress.epoch + (progress.batch + 0.5) / n_batches) / config.epochs
        falling = (
            0.5 ** (progress.epoch // config.halve_every) if config.halve_every else (1 - done) / (1 - config.warmup)
        )
        share = done / config.warmup if done < config.warmup else falling
        for group in self.optimiser.param_groups:
            group["lr"] = group["peak"] * share
        torch.manual_seed(np.random.SeedSequence([config.seed, progress.epoch, progress.batch]).generate_state(1)[0])
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.precision == "bf16"):
            loss = self.network.loss([self.examples[index] for index in batch])
        self.optimiser.zero_grad()
        loss.backward()
        if config.max_gradient_norm:
            learning = [parameter for group in self.optimiser.param_groups for parameter in group["params"]]
            torch.nn.utils.clip_grad_norm_(learning, config.max_gradient_norm)
        self.optimiser.step()
        if config.averaged_steps:
            update_average(self.optimiser, config.averaged_steps, progress.epoch * n_batches + progress.batch)
        return loss.detach()

    def _train_epoch(self) -> dict[str, Any]:
        config, progress = self.config, self.progress
        batches = epoch_batches(self.lengths, self.weights, config.batch_size, config.seed, progress.epoch)
        # Summed on the device, since reading a loss would make each step wait for it.
        loss = torch.tensor(progress.loss, dtype=torch.float64, device=self.device)
        started = time.monotonic() - progress.seconds
        self.network.train()
        title, quiet = f"Epoch {progress.epoch + 1}/{config.epochs}", not self.console.is_terminal
        for batch in track(batches[progress.batch :], title, console=self.console, transient=True, disable=quiet):
            loss += self._step(batch, len(batches))
            progress.batch += 1
            if time.monotonic() - self.saved_at >= config.checkpoint_seconds:
                progress.loss, progress.seconds = loss.item(), time.monotonic() - started
                self._checkpoint()
        if not loss.isfinite():
            raise InputError("The loss is no longer finite; train again with a lower learning_rate.")
        shown = sum(map(len, batches))
        line = {"epoch": progress.epoch + 1, "examples": shown, "loss": loss.item() / len(batches)}
        return line | {"train_per_s": round(shown / (time.monotonic() - started), 1)}

    def _validate(self) -> dict[str, Any]:
        self.network.eval().tune(self.parts["valid"])
        predictions = predict(self.network.proposer(), self.parts["valid"])
        accuracy = answer_accuracy(predictions)
        if accuracy >= max((line.get("valid_accuracy", 0) for line in self.progress.metrics), default=0):
            self.run.save_weights(self.network)
            Manifest(self.config.solver, "torch", calibrate_on(predictions)).save(self.run.path)
        by_source = accuracy_by_source(predictions)
        return {"valid_accuracy": accuracy} | ({"valid_by_source": by_source} if len(by_source) > 1 else {})

    def finish(self) -> None:
        self.console.print(f"Training on {len(self.examples)} rows, on {self.device.type} in {self.precision}.")
        while self.progress.epoch < self.config.epochs:
            line = self._train_epoch()
            if line["epoch"] % self.config.validate_every == 0 or line["epoch"] == self.config.epochs:
                with averaged(self.optimiser):
                    line |= self._validate()
            self.progress = Progress(self.progress.data_digest, line["epoch"], metrics=[*self.progress.metrics, line])
            self._checkpoint()
            self.run.save_lines(METRICS_FILE, self.progress.metrics)
            validated = f", validation accuracy {line['valid_accuracy']:.1%}" if "valid_accuracy" in line else ""
            self.console.print(
                f"Epoch {line['epoch']}: loss {line['loss']:.3f}, {line['train_per_s']:.0f} a second{validated}"
            )
        self.run.save_lines(METRICS_FILE, self.progress.metrics)


def train(config: Config, out: Path, console: Console | None = None) -> None:
    """Trains into the run folder `out`, or goes on from the checkpoint that it holds."""
    run = RunFolder(out)
    _check_folder(run, config)
    parts = with_validation(load(config.data))
    training = _Training(config, run, parts, console or Console(stderr=True, markup=False, highlight=False))
    gc.freeze()  # a full collection would walk every example, again and again
    try:
        training.finish()
    finally:
        gc.unfreeze()
    del training  # its optimiser is several times the size of the network
    proposer, calibration = run.network(config.device).proposer(), Manifest.load(out).calibration
    held_out = [part for part in ("valid", "test") if part in parts]
    lines = [{"part": part} | line for part in held_out for line in score(proposer, calibration, parts[part])[1]]
    run.save_lines(PREDICTIONS_FILE, lines)
