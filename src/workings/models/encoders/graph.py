"""Graph layers, which stack on any encoder. Each graph has its own heads, and the heads are fused."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.models.layers import Dropout
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Encoded, GraphLayer, register
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary
from workings.solving.onnx_runtime import HIDDEN

_SYNTAX = {"dependency", "constituency"}


class Convolutions(nn.Module):
    """A GCN (Kipf and Welling 2017). The caller decides whether the adjacency is normalised."""

    def __init__(self, width: int, width_out: int, hops: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(width, width if hop < hops - 1 else width_out) for hop in range(hops))
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, graph: Tensor) -> Tensor:
        for hop, layer in enumerate(self.layers):
            states = layer(self.dropout(states.relu()) if hop else states)
            states = graph.to(states.dtype) @ states
        return states


class _Attentions(nn.Module):
    """Graph attention (Veličković et al. 2018)."""

    def __init__(self, width: int, width_out: int, hops: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(width_out if hop else width, width_out) for hop in range(hops))
        self.scores = nn.ModuleList(nn.Linear(width_out, 2) for _ in range(hops))
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, graph: Tensor) -> Tensor:
        for hop, (layer, score) in enumerate(zip(self.layers, self.scores, strict=True)):
            states = layer(self.dropout(functional.elu(states)) if hop else states)
            own, other = score(states).float().unbind(-1)
            weights = (
                functional.leaky_relu(own[..., None] + other[:, None], 0.2).masked_fill(~graph, HIDDEN).softmax(-1)
            )
            states = weights.to(states.dtype) @ states
        return states


class _Sage(nn.Module):
    """BiGraphSAGE (Li et al. 2020): along the edges and against them, each with its own weights."""

    def __init__(self, width: int, hops: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.ModuleList(nn.Linear(2 * width, width) for _ in range(hops)) for _ in range(2))
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, graph: Tensor) -> Tensor:
        neighbours = (graph & ~torch.eye(graph.shape[1], dtype=torch.bool, device=graph.device)).to(states.dtype)
        outputs = []
        for layers, edges in zip(self.layers, (neighbours, neighbours.transpose(1, 2)), strict=True):
            mean, hidden = edges / edges.sum(-1, keepdim=True).clamp(min=1), states
            for layer in layers.children():
                hidden = layer(self.dropout(torch.cat([hidden, mean.to(hidden.dtype) @ hidden], -1))).relu()
            outputs.append(hidden)
        return torch.cat(outputs, -1)


class _Heads(GraphLayer):
    heads: nn.ModuleList

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        has_syntax = _SYNTAX & set(settings.graphs)
        self.labels = nn.Embedding(len(vocabulary.words), settings.hidden) if has_syntax else None

    @abstractmethod
    def fuse(self, encoded: Encoded, heads: Tensor) -> Encoded: ...

    def forward(self, batch: Batch, encoded: Encoded) -> Encoded:
        if self.labels:
            labels = batch.padded("labels", -1)
            nodes = self.labels(labels.clamp(min=0)).to(encoded.states.dtype)
            encoded = Encoded(
                torch.cat([encoded.states, nodes], 1), torch.cat([encoded.mask, labels >= 0], 1), encoded.summary
            )
        graphs = batch.graphs.unbind(1)
        outputs = [head(encoded.states, graphs[place % len(graphs)]) for place, head in enumerate(self.heads)]
        return self.fuse(encoded, torch.cat(outputs, -1))


@register("gcn")
class GcnBlock(_Heads):
    """Graph2Tree's block (Zhang et al. 2020). As in its release, the adjacency is not normalised."""

    head_type: type[nn.Module] = Convolutions

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, n_heads = settings.hidden, max(settings.n_heads, len(settings.graphs))
        widths = [(width + place) // n_heads for place in range(n_heads)]  # they add up to the whole width
        self.heads = nn.ModuleList(self.head_type(width, one, settings.hops, settings.graph_dropout) for one in widths)
        self.norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), Dropout(settings.graph_dropout), nn.Linear(width, width)
        )

    def fuse(self, encoded: Encoded, heads: Tensor) -> Encoded:
        states = encoded.states + self.norm(heads).to(encoded.states.dtype)
        return encoded._replace(states=states + self.feed_forward(states))


@register("gat")
class GatBlock(GcnBlock):
    head_type = _Attentions


@register("sage")
class SageBlock(_Heads):
    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.heads = nn.ModuleList(
            _Sage(settings.hidden, settings.hops, settings.graph_dropout) for _ in settings.graphs
        )
        self.narrow = nn.Linear(2 * settings.hidden * len(self.heads), settings.hidden)

    def fuse(self, encoded: Encoded, heads: Tensor) -> Encoded:
        # The release lets the decoder attend to the encoder's own states as well, which this sum stands for.
        states = encoded.states + self.narrow(heads)
        return Encoded(states, encoded.mask, states.masked_fill(~encoded.mask[..., None], HIDDEN).amax(1))


@register("mixed")
class MixedBlock(_Heads):
    """The comparative study's hybrid: biGraphSAGE on syntax, a GCN on other graphs, and attention over both."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, hops, dropout = settings.hidden, settings.hops, settings.graph_dropout
        self.heads = nn.ModuleList(
            _Sage(width, hops, dropout) if graph in _SYNTAX else Convolutions(width, 2 * width, hops, dropout)
            for graph in settings.graphs
        )
        self.norm = nn.LayerNorm(2 * width)
        self.attention = nn.MultiheadAttention(
            width, settings.n_heads, kdim=2 * width, vdim=2 * width, batch_first=True
        )

    def fuse(self, encoded: Encoded, heads: Tensor) -> Encoded:
        views = self.norm(heads.flatten(0, 1).unflatten(1, (len(self.heads), -1)))
        fused, _ = self.attention(encoded.states.flatten(0, 1)[:, None], views, views, need_weights=False)
        return encoded._replace(states=encoded.states + fused.view(encoded.states.shape))
