"""MWP-BERT's eight pre-training objectives (Liang et al. 2022), equally weighted."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.models.layers import two_layers
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Encoded, Loss
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary
from workings.program import Call, Given, Node

_MASKED = 0.15
_OPERATORS = ("+", "-", "*", "/", "^")
_CLASSES = {"count": 1, "whole": 2, "whole_answer": 2, "same_type": 2, "at_most": 2, "operator": 5, "distance": 1}


def _paths(node: Node, path: tuple[tuple[str, int], ...] = ()) -> Iterator[tuple[int, tuple[tuple[str, int], ...]]]:
    """Each quantity, with the functions and branches that lead to it."""
    if isinstance(node, Given):
        yield node.index, path
    for branch, argument in enumerate(node.arguments if isinstance(node, Call) else ()):
        yield from _paths(argument, (*path, (node.function, branch)))  # type: ignore[union-attr]


def pairs(program: Node) -> Iterator[tuple[int, int, int, int | None]]:
    """For two quantities that are each used once: both, their distance in the tree, and their operator if siblings."""
    paths = list(_paths(program))
    uses = Counter(index for index, _ in paths)
    for (first, one), (second, other) in combinations([item for item in paths if uses[item[0]] == 1], 2):
        shared = next(depth for depth, steps in enumerate(zip(one, other, strict=False)) if steps[0] != steps[1])
        distance, function = len(one) + len(other) - 2 * shared, one[shared][0]
        yield first, second, distance, _OPERATORS.index(function) if distance == 2 and function in _OPERATORS else None


class Pretraining(Loss):
    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, config = settings.hidden, vocabulary.bert.config
        self.heads = nn.ModuleDict(
            {
                name: two_layers(width * (1 + (name in ("operator", "distance"))), width, n)
                for name, n in _CLASSES.items()
            }
        )
        self.to_pieces = two_layers(
            config.hidden_size, config.hidden_size, getattr(config, "embedding_size", config.hidden_size)
        )

    def _masked_words(self, batch: Batch, encoder: Any) -> Tensor:
        numbers, words = encoder.pieces(batch)
        hidden = (torch.rand(numbers.shape, device=batch.device) < _MASKED) & (words >= 0)
        states = encoder.read(numbers.masked_fill(hidden, self.vocabulary.bert.tokenizer.mask_token_id))[hidden]
        scores = self.to_pieces(states) @ encoder.bert.get_input_embeddings().weight.T
        return functional.cross_entropy(scores.float(), numbers[hidden], reduction="sum") / max(len(states), 1)

    def objectives(self, batch: Batch, encoded: Encoded, member: Any) -> dict[str, Tensor]:
        examples, at_quantities = batch.examples, batch.at_quantities(encoded.states)
        numbers = [
            (row, slot, value, example.answer)
            for row, example in enumerate(examples)
            for slot, value in enumerate(example.values)
        ]
        twos = [
            (row, *pair)
            for row, example in enumerate(examples)
            for pair in pairs(self.vocabulary.notation.read(example.target.tolist()))
        ]
        siblings = [pair for pair in twos if pair[4] is not None]

        def states(items: list, *columns: int) -> Tensor:
            rows, *slots = (
                batch.tensor(np.array([item[column] for item in items], np.int64)) for column in (0, *columns)
            )
            return torch.cat([at_quantities[rows, slot] for slot in slots], -1)

        each = states(numbers, 1)
        tasks: dict[str, tuple[Tensor, list]] = {
            "count": (encoded.summary, [len(example.values) for example in examples]),
            "whole": (each, [value % 1 == 0 for *_, value, _ in numbers]),
            "whole_answer": (encoded.summary, [example.answer % 1 == 0 for example in examples]),
            "same_type": (each, [(value % 1 == 0) == (answer % 1 == 0) for *_, value, answer in numbers]),
            "at_most": (each, [value <= answer for *_, value, answer in numbers]),
            "operator": (states(siblings, 1, 2), [pair[4] for pair in siblings]),
            "distance": (states(twos, 1, 2), [pair[3] for pair in twos]),
        }
        losses = {"masked_words": self._masked_words(batch, member.encoder)}
        for name, (inputs, labels) in tasks.items():
            if labels:
                scores, wanted = self.heads[name](inputs).float(), batch.tensor(np.array(labels, np.int64))
                is_amount = _CLASSES[name] == 1
                losses[name] = (
                    functional.mse_loss(scores[:, 0], wanted.float())
                    if is_amount
                    else functional.cross_entropy(scores, wanted)
                )
        return losses

    def forward(self, batch: Batch, encoded: Encoded, member: Any) -> Tensor:
        return torch.stack(list(self.objectives(batch, encoded, member).values())).sum()
