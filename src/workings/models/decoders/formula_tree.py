"""Seq2FT's decoder (Scientific Reports 2025, doi 10.1038/s41598-025-04392-8), whose nodes are formulas of any arity."""

import torch
from torch import Tensor, nn

from workings.models.decoders.tree import Memory, TreeDecoder
from workings.models.encoders.graph import Convolutions
from workings.models.layers import AdditiveScore, weighted_mean
from workings.models.testbed.cells import Encoded, register
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary
from workings.physics.laws import FORMULAS, graph_edges


class TheoremGraph(nn.Module):
    """A two-layer GCN over the formulas and the kinds of quantity that they relate (equation 5)."""

    adjacency: Tensor

    def __init__(self, width: int, dropout: float, names: list[str]) -> None:
        """Of the formulas, it holds those in `names`, so that a stored run outlives a change to the table of laws."""
        super().__init__()
        edges = [edge for edge in graph_edges() if all(end in names or end not in FORMULAS for end in edge)]
        places = {node: place for place, node in enumerate(sorted({end for edge in edges for end in edge} | {"none"}))}
        adjacency = torch.eye(len(places))
        for first, second in edges:
            adjacency[places[first], places[second]] = adjacency[places[second], places[first]] = 1
        scale = adjacency.sum(1).rsqrt()
        self.register_buffer("adjacency", scale[:, None] * adjacency * scale)
        self.features = nn.Parameter(torch.randn(len(places), width))
        self.convolutions = Convolutions(width, width, 2, dropout)

    def forward(self) -> Tensor:
        return self.convolutions(self.features, self.adjacency)


@register("formula_tree")
class FormulaTreeDecoder(TreeDecoder):
    """A node's features are its state, the previous token, and its contexts in the text and the graph (equation 8)."""

    uses_subtrees = False

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        width = settings.hidden
        super().__init__(settings, vocabulary, (2 + settings.theorem_graph) * width + settings.embedding)
        self.over_text = AdditiveScore(width + settings.embedding, width)
        self.graph = (
            TheoremGraph(width, settings.dropout, vocabulary.notation.fixed) if settings.theorem_graph else None
        )
        self.over_graph = AdditiveScore(width, width) if settings.theorem_graph else None
        self.sibling, self.project = nn.GRUCell(settings.embedding + width, width), nn.Linear(width, width)

    def prepare(self, encoded: Encoded) -> tuple[Tensor, ...]:
        keys = self.over_text.keys(encoded.states)
        return (keys, nodes := self.graph(), self.over_graph.keys(nodes)) if self.graph and self.over_graph else (keys,)

    def visit(
        self, memory: Memory, owners: Tensor, seeds: Tensor, previous: Tensor, later: Tensor, siblings: Tensor
    ) -> Tensor:
        token, (keys, *graph) = self.embed(previous), memory.own
        scores = self.over_text(torch.cat([seeds, token], 1), keys.index_select(0, owners))
        features = [seeds, weighted_mean(scores, memory.encoded.mask, memory.encoded.states, owners), token]
        if self.over_graph:
            features.append(self.over_graph(seeds, graph[1].repeat(len(seeds), 1, 1)).softmax(-1) @ graph[0])
        return torch.cat(features, 1)

    def children_of(self, features: Tensor, tokens: Tensor, arity: int) -> Tensor:
        """Equations 10 to 12: each child follows from its earlier sibling, and the first from its parent."""
        width = self.settings.hidden
        state, inputs = (
            features[:, :width],
            self.dropout(torch.cat([self.embed(tokens), features[:, width : 2 * width]], 1)),
        )
        return torch.stack(
            [state := self.project(self.sibling(inputs, state.to(inputs.dtype))).relu() for _ in range(arity)], 1
        )
