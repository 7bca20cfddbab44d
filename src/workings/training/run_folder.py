"""Reads and writes a run folder (docs/training.md lists its files). Every write is atomic, and nothing is pickled."""

import json
import shutil
import tomllib
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import tomli_w
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from workings.errors import InputError
from workings.files import json_line, replacing, write_text
from workings.models import network_type
from workings.models.network import Network
from workings.solving.confidence import UNCALIBRATED
from workings.solving.stored import Manifest
from workings.training.config import Config, flatten, make_config
from workings.training.hardware import choose_device

CONFIG_FILE = "config.toml"
WEIGHTS_FILE = "weights.safetensors"
CHECKPOINT_FILE = "checkpoint.safetensors"
METRICS_FILE = "metrics.jsonl"
PREDICTIONS_FILE = "predictions.jsonl"


@dataclass
class Progress:
    """Where a run stands. With the weights and the optimiser's state, it is all that resuming needs."""

    data_digest: str
    epoch: int = 0  # epochs finished
    batch: int = 0  # batches of the next one finished
    loss: float = 0  # summed over those batches
    seconds: float = 0
    metrics: list[dict[str, Any]] = field(default_factory=list)


def _save_tensors(path: Path, tensors: dict[str, torch.Tensor], metadata: dict[str, str] | None = None) -> None:
    # safetensors refuses tensors that share memory, as tied weights and a recurrent layer's on a GPU do.
    owners = Counter(tensor.untyped_storage().data_ptr() for tensor in tensors.values())
    apart = {
        name: tensor.to("cpu", copy=owners[tensor.untyped_storage().data_ptr()] > 1).contiguous()
        for name, tensor in tensors.items()
    }
    with replacing(path) as partial:
        save_file(apart, partial, metadata)
        shutil.copymode(path.with_name(CONFIG_FILE), partial)  # safetensors lets only the owner read it


def _load_tensors(path: Path) -> tuple[dict[str, torch.Tensor], dict[str, str]]:
    try:
        with safe_open(path, "pt") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    except SafetensorError as error:
        raise InputError(f"{path} is damaged: {error}") from None


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def create(self, config: Config, network: Network) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        write_text(self.path / CONFIG_FILE, tomli_w.dumps(flatten(config)))
        Manifest(config.solver, "torch", UNCALIBRATED).save(self.path)
        network.save_vocabulary(self.path)

    def config(self) -> Config:
        Manifest.load(self.path)
        try:
            return make_config(tomllib.loads((self.path / CONFIG_FILE).read_text("utf-8")))
        except (tomllib.TOMLDecodeError, KeyError):
            raise InputError(f"{self.path / CONFIG_FILE} is damaged.") from None

    def bare_network(self) -> Network:
        config = self.config()
        return network_type(config.solver).restore(config.model, self.path)

    def network(self, device: str = "auto") -> Network:
        """With the weights of the best epoch."""
        network = self.bare_network()
        if not self.has(WEIGHTS_FILE):
            raise InputError(f"{self.path} has no weights yet; repeat its `workings train` command to go on.")
        network.load_state_dict(_load_tensors(self.path / WEIGHTS_FILE)[0])
        return network.to(choose_device(device)).eval()

    def save_weights(self, network: Network) -> None:
        _save_tensors(self.path / WEIGHTS_FILE, network.state_dict())

    def save_checkpoint(self, network: Network, optimiser: torch.optim.Optimizer, progress: Progress) -> None:
        tensors = {f"network/{name}": tensor for name, tensor in network.state_dict().items()}
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in state.items()}
        _save_tensors(self.path / CHECKPOINT_FILE, tensors, {"progress": json.dumps(asdict(progress))})

    def load_checkpoint(self, network: Network, optimiser: torch.optim.Optimizer) -> Progress:
        tensors, metadata = _load_tensors(self.path / CHECKPOINT_FILE)
        owners: dict[str, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            owner, _, name = key.partition("/")
            owners.setdefault(owner, {})[name] = tensor
        network.load_state_dict(owners.pop("network"))
        optimiser.load_state_dict(
            optimiser.state_dict() | {"state": {int(index): state for index, state in owners.items()}}
        )
        return Progress(**json.loads(metadata["progress"]))

    def save_lines(self, name: str, rows: list[dict[str, Any]]) -> None:
        write_text(self.path / name, "".join(map(json_line, rows)))
