"""What an encoder, a graph layer, a decoder and a further loss are, and how each is found by name."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
from torch import Tensor, nn

from workings.errors import InputError
from workings.models.testbed.batch import Batch
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary


class Encoded(NamedTuple):
    states: Tensor  # [problem, node, hidden]: the words, then any nodes of syntax or relations
    mask: Tensor  # [problem, node]: true for a real node
    summary: Tensor  # [problem, hidden]


class Cell(nn.Module, ABC):
    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary

    def load_pretrained(self) -> None:
        """Called once when a new run starts, and never when one is restored."""

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return []


class Encoder(Cell):
    @abstractmethod
    def forward(self, batch: Batch) -> Encoded: ...


class GraphLayer(Cell):
    @abstractmethod
    def forward(self, batch: Batch, encoded: Encoded) -> Encoded: ...


class Loss(Cell):
    """A task that is only there in training."""

    @abstractmethod
    def forward(self, batch: Batch, encoded: Encoded, member: Any) -> Tensor:
        """`member` is the network, with its `encoder` and `decoder`."""


class Decoder(Cell):
    """Scores are over the notation's fixed tokens, then the batch's quantities."""

    order: ClassVar[str | None] = None  # the notation that it needs; None takes the `order` setting

    @abstractmethod
    def forward(self, batch: Batch, encoded: Encoded) -> Tensor:
        """The loss under teacher forcing."""

    @abstractmethod
    def start(self, batch: Batch, encoded: Encoded) -> Any:
        """The state of the beam search, with a row for each problem."""

    @abstractmethod
    def step(self, state: Any, tokens: np.ndarray) -> tuple[Tensor, Any]:
        """Takes each row's last token, and gives the log-probabilities of its next one."""

    @abstractmethod
    def reorder(self, state: Any, rows: np.ndarray) -> Any: ...


Kind = TypeVar("Kind", bound=Cell)
_GROUPS: dict[type, str] = {Encoder: "encoders", GraphLayer: "graph_layers", Decoder: "decoders", Loss: "losses"}
_BUILT_IN = ("workings.models.encoders", "workings.models.decoders", "workings.models.testbed.losses")
_CELLS: dict[str, dict[str, type]] = {group: {} for group in _GROUPS.values()}


def register(name: str) -> Callable[[type[Kind]], type[Kind]]:
    """Makes a cell usable by name in this process. For the command, list it as an entry point instead."""

    def add(cell: type[Kind]) -> type[Kind]:
        _CELLS[next(group for kind, group in _GROUPS.items() if issubclass(cell, kind))][name] = cell
        return cell

    return add


def find_cell(kind: type, name: str) -> Any:
    """A run folder names cells, never modules, so opening one cannot run code that was not installed as a cell."""
    for module in _BUILT_IN:
        import_module(module)
    group = _GROUPS[kind]
    if name in _CELLS[group]:
        return _CELLS[group][name]
    installed = entry_points(group=f"workings.{group}")
    if name in installed.names:
        return installed[name].load()
    known = ", ".join([*_CELLS[group], *sorted(installed.names)])
    raise InputError(f"None of the {group.replace('_', ' ')} is called {name!r}. They are: {known}.")
