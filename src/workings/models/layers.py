"""Small layers that several cells share."""

import torch
from torch import Tensor, nn

from workings.solving.onnx_runtime import HIDDEN


class Dropout(nn.Dropout):
    """On a CPU, torch draws a 64-bit number for each element, on one core. This cuts each draw into four."""

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or not self.p or input.device.type != "cpu":
            return super().forward(input)
        draws = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = draws[: input.numel()].view(input.shape) >= int((self.p - 0.5) * 2**16)
        return input * kept.to(input.dtype).mul_(1 / (1 - self.p))


class Gate(nn.Module):
    """σ(W₁x) ⊙ tanh(W₂x), over its inputs joined."""

    def __init__(self, width_in: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout, self.linear = Dropout(dropout), nn.Linear(width_in, 2 * width)

    def forward(self, *inputs: Tensor) -> Tensor:
        gate, value = self.linear(self.dropout(torch.cat(inputs, -1))).chunk(2, -1)
        return gate.sigmoid() * value.tanh()


class AdditiveScore(nn.Module):
    """wᵀ tanh(W[query; item]). The items' share of the product is computed once, by `keys`."""

    def __init__(self, query_width: int, width: int) -> None:
        super().__init__()
        self.query, self.keys = nn.Linear(query_width, width), nn.Linear(width, width, bias=False)
        self.weights = nn.Linear(width, 1, bias=False)

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """[row, width] against [row, item, width], which must be a copy of its own: it is overwritten."""
        return self.weights(keys.add_(self.query(queries)[:, None]).tanh_())[..., 0]


def weighted_mean(scores: Tensor, mask: Tensor, states: Tensor, owners: Tensor) -> Tensor:
    """Each row's mean of its problem's states, weighted by the softmax of its scores."""
    weights = scores.float().masked_fill(~mask[owners], HIDDEN).softmax(-1).to(states.dtype)
    return (weights[:, None] @ states.index_select(0, owners))[:, 0]


def dot_attention(queries: Tensor, states: Tensor, mask: Tensor) -> Tensor:
    """[problem, step, width] over [problem, node, width]. With no real node, the context is zero."""
    scores = (queries @ states.transpose(1, 2)).float().masked_fill(~mask[:, None], HIDDEN)
    return (scores.softmax(-1) * mask[:, None]).to(states.dtype) @ states


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def two_layers(width_in: int, width: int, width_out: int, activation: type[nn.Module] = nn.ReLU) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width_in, width), activation(), nn.Linear(width, width_out))


class Bank:
    """Vectors that are referred to by number, so that the bookkeeping of trees never has to read from the device."""

    def __init__(self, vectors: Tensor) -> None:
        self.vectors = vectors

    def add(self, vectors: Tensor) -> int:
        """Returns the number of the first."""
        first = len(self.vectors)
        self.vectors = torch.cat([self.vectors, vectors.to(self.vectors.dtype)])
        return first

    def __getitem__(self, numbers: Tensor) -> Tensor:
        return self.vectors.index_select(0, numbers)
