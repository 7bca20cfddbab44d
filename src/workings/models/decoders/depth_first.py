"""The goal-driven tree decoder of GTS (Xie and Sun 2019)."""

import torch
from torch import Tensor

from workings.models.decoders.tree import Memory, TreeDecoder
from workings.models.layers import AdditiveScore, Gate, weighted_mean
from workings.models.testbed.cells import Encoded, register
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary


@register("depth_first")
class DepthFirstDecoder(TreeDecoder):
    """A node's features are its goal and its context. A third child is a right child again."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        width, dropout = settings.hidden, settings.dropout
        super().__init__(settings, vocabulary, 2 * width)
        self.first_goal, self.later_goal = Gate(width, width, dropout), Gate(2 * width, width, dropout)
        self.attention = AdditiveScore(width, width)
        self.seeds = Gate(2 * width + settings.embedding, 2 * width, dropout)  # the left child's and the right one's
        self.subtree = Gate(2 * width + settings.embedding, width, dropout)

    def prepare(self, encoded: Encoded) -> Tensor:
        return self.attention.keys(encoded.states)

    def visit(
        self, memory: Memory, owners: Tensor, seeds: Tensor, previous: Tensor, later: Tensor, siblings: Tensor
    ) -> Tensor:
        goals = self.first_goal(seeds)
        if len(later):
            goals = goals.index_copy(0, later, self.later_goal(siblings.to(seeds.dtype), seeds[later]))
        scores = self.attention(goals, memory.own.index_select(0, owners))
        return torch.cat([goals, weighted_mean(scores, memory.encoded.mask, memory.encoded.states, owners)], 1)

    def children_of(self, features: Tensor, tokens: Tensor, arity: int) -> Tensor:
        left, right = self.seeds(features, self.embed(tokens)).chunk(2, -1)
        return torch.stack([left, right, right][:arity], 1)

    def merge(self, tokens: Tensor, left: Tensor, right: Tensor) -> Tensor:
        return self.subtree(self.embed(tokens), left, right)
