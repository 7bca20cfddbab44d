"""What the training loop asks of a solver's network."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

import numpy as np
import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn

from workings.data.rows import Row
from workings.solving.proposer import Proposer


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """Without making the host wait for the device."""
    tensor = torch.from_numpy(array)
    return tensor.pin_memory().to(device, non_blocking=True) if device.type == "cuda" else tensor


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Example(Protocol):
    @property
    def length(self) -> int:
        """Batches are made of examples of like length."""


class Network(nn.Module, ABC):
    settings_type: ClassVar[type[Settings]]

    @classmethod
    @abstractmethod
    def create(cls, settings: Any, rows: Sequence[Row], start: "Network | None" = None) -> Self:
        """A network that is ready to train, with a vocabulary drawn from the training rows or taken from `start`."""

    @classmethod
    @abstractmethod
    def restore(cls, settings: Any, folder: Path) -> Self:
        """The network that `save_vocabulary` described, without its weights and without any download."""

    @abstractmethod
    def save_vocabulary(self, folder: Path) -> None: ...

    @abstractmethod
    def prepare(self, rows: Sequence[Row]) -> Sequence[Example | str]:
        """An example for each row, or the reason why it cannot be learnt from."""

    @abstractmethod
    def loss(self, examples: Sequence[Any]) -> Tensor: ...

    @abstractmethod
    def proposer(self) -> Proposer: ...

    def tune(self, rows: Sequence[Row]) -> None:
        """Sets whatever is chosen on validation rows, before they are scored."""

    def pretrained_parameters(self) -> list[nn.Parameter]:
        """These learn at `pretrained_rate`."""
        return []
