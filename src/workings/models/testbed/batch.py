"""One problem as arrays, and several as tensors."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from workings.models.network import to_device
from workings.program import Value
from workings.solving.features import pad
from workings.solving.onnx_runtime import HIDDEN


class Example(NamedTuple):
    words: np.ndarray  # the text's, then those of its relations
    tags: np.ndarray
    n_text: int  # how many of the words are the text's
    places: np.ndarray  # [slot]: which word each quantity is
    slots: list[int]  # which quantity of the text each slot holds
    values: list[Value]  # of the slots
    equals: np.ndarray  # [slot]: the first slot of the same value
    relations: np.ndarray  # [relation, 2]: its first and last word
    edges: list[np.ndarray]  # for each graph, [edge, 2]
    labels: np.ndarray  # of the nodes that graphs add
    pieces: np.ndarray | None = None  # [piece, 2]: for BERT, its number and its word
    target: np.ndarray = np.zeros(0, np.int64)
    answer: float = 0
    windows: np.ndarray | None = None  # [quantity, word]: around every quantity, significant or not

    @property
    def length(self) -> int:
        return len(self.words)


class Batch:
    """A tensor is only built when a cell asks for it."""

    def __init__(self, examples: Sequence[Example], n_fixed: int, device: torch.device) -> None:
        self.examples, self.n_fixed, self.device = examples, n_fixed, device
        self.lengths = np.array([example.length for example in examples])

    def __len__(self) -> int:
        return len(self.examples)

    def tensor(self, array: Any) -> Tensor:
        return to_device(np.asarray(array), self.device)

    def padded(self, name: str, fill: int = 0) -> Tensor:
        return self.tensor(pad([getattr(example, name) for example in self.examples], fill))

    @cached_property
    def words(self) -> Tensor:
        return self.padded("words")

    @cached_property
    def mask(self) -> Tensor:
        return self.tensor(np.arange(self.lengths.max()) < self.lengths[:, None])

    @cached_property
    def places(self) -> Tensor:
        return self.padded("places")

    @cached_property
    def quantity_bias(self) -> Tensor:
        """[problem, slot]: 0, or very negative for padding."""
        return (self.padded("places", -1) < 0) * HIDDEN

    def at_quantities(self, states: Tensor) -> Tensor:
        return states.gather(1, self.places[..., None].expand(-1, -1, states.shape[-1]))

    @cached_property
    def graphs(self) -> Tensor:
        """[problem, graph, node, node], with self-loops. Added nodes come after the padded words."""
        n_words = self.lengths.max()
        n_nodes = n_words + max(len(example.labels) for example in self.examples)
        graphs = np.tile(np.eye(n_nodes, dtype=bool), (len(self), len(self.examples[0].edges), 1, 1))
        for own, example in zip(graphs, self.examples, strict=True):
            for graph, edges in zip(own, example.edges, strict=True):
                graph[tuple((edges + (edges >= example.length) * (n_words - example.length)).T)] = True
        return self.tensor(graphs)

    def token_loss(self, scores: Tensor, owners: Tensor, targets: Tensor) -> Tensor:
        """Cross-entropy over rows of log-probabilities. Of quantities with the right value, the likeliest counts."""
        fixed = torch.arange(self.n_fixed, device=self.device).expand(len(self), -1)
        kin = torch.cat([fixed, self.padded("equals", -1 - self.n_fixed) + self.n_fixed], 1)[owners]
        return -scores.masked_fill(kin != kin.gather(1, targets[:, None]), HIDDEN).amax(1).mean()
