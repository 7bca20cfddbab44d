"""A small Transformer decoder whose outputs are fixed tokens or pointers to the text's quantities."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.models.layers import Dropout
from workings.solving.notation import MAX_LENGTH
from workings.solving.onnx_runtime import HIDDEN
from workings.solving.pointer import Memory


def _split_heads(states: Tensor, n_heads: int) -> Tensor:
    """[row, step, width] -> [row, head, step, width / heads]"""
    return states.unflatten(-1, (n_heads, -1)).transpose(1, 2)


class _Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, states: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        """`keys` and `values` are split into heads; `bias` broadcasts to [row, head, step, source]."""
        queries = _split_heads(self.query(states), keys.shape[1])
        weights = (queries @ keys.transpose(2, 3) * queries.shape[-1] ** -0.5 + bias).softmax(-1)
        return self.output((weights @ values).transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self, width: int, n_heads: int, dropout: float) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.keys_and_values = nn.Linear(width, 2 * width)
        self.over_program, self.over_text = _Attention(width), _Attention(width)
        self.feed_forward = nn.Sequential(nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))
        self.dropout = Dropout(dropout)

    def forward(
        self, states: Tensor, past: Tensor, order: Tensor, text: Sequence[Tensor], text_bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        normed = self.norms[0](states)
        past = torch.cat([past, self.keys_and_values(normed)], 1)
        program = (_split_heads(part, self.n_heads) for part in past.chunk(2, -1))
        states = states + self.dropout(self.over_program(normed, *program, order))
        states = states + self.dropout(self.over_text(self.norms[1](states), *text, text_bias))
        return states + self.dropout(self.feed_forward(self.norms[2](states))), past


class PointerDecoder(nn.Module):
    def __init__(
        self, encoder_width: int, n_fixed: int, width: int, n_layers: int, n_heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.n_heads, self.cache_width = n_heads, n_layers * 2 * width
        self.from_text = nn.Linear(encoder_width, self.cache_width)
        self.from_quantities = nn.Linear(encoder_width, 2 * width)
        self.fixed_inputs = nn.Parameter(torch.randn(n_fixed, width) * 0.5)
        self.fixed_scores = nn.Linear(width, n_fixed)
        self.positions = nn.Parameter(torch.randn(MAX_LENGTH, width) * 0.2)
        self.layers = nn.ModuleList(_Layer(width, n_heads, dropout) for _ in range(n_layers))
        self.norm = nn.LayerNorm(width)

    def remember(self, encoded: Tensor, places: Tensor) -> tuple[Tensor, Tensor]:
        """The `text` and `quantities` of a `Memory`, projected once for all steps."""
        at_quantities = encoded.gather(1, places[..., None].expand(-1, -1, encoded.shape[-1]))
        text = _split_heads(self.from_text(encoded), 2 * len(self.layers) * self.n_heads)
        return text.unflatten(1, (-1, self.n_heads)), self.from_quantities(at_quantities)

    def forward(self, memory: Memory, tokens: Tensor, past: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Log-probabilities [row, step, token] of what follows each of `tokens`, and the cache that continues them.

        Here `memory.text` is a sequence of each layer's keys and values in turn, with a row for each of `tokens`.
        """
        as_inputs, as_outputs = memory.quantities.chunk(2, -1)
        if past is None:
            past = as_inputs.new_zeros(tokens.shape[0], 0, self.cache_width)
        n_fixed, width = self.fixed_inputs.shape
        pointed = as_inputs.gather(1, (tokens - n_fixed).clamp(min=0)[..., None].expand(-1, -1, width))
        fixed = functional.embedding(tokens.clamp(max=n_fixed - 1), self.fixed_inputs)
        sources = torch.arange(past.shape[1] + tokens.shape[1], device=tokens.device)
        steps = torch.arange(tokens.shape[1], device=tokens.device) + past.shape[1]
        states = torch.where((tokens < n_fixed)[..., None], fixed, pointed)
        states = states + functional.embedding(steps, self.positions)
        order = (sources > steps[:, None]) * HIDDEN

        caches = []
        for depth, (layer, earlier) in enumerate(zip(self.layers, past.split(2 * width, -1), strict=True)):
            text = memory.text[2 * depth : 2 * depth + 2]
            states, cache = layer(states, earlier, order, text, memory.text_bias[:, None, None])
            caches.append(cache)
        states = self.norm(states)
        pointers = states @ as_outputs.transpose(1, 2) * width**-0.5 + memory.quantity_bias[:, None]
        scores = torch.cat([self.fixed_scores(states).float(), pointers.float()], -1)
        return scores.log_softmax(-1), torch.cat(caches, -1)

    def read(self, memory: Memory, tokens: Tensor) -> Tensor:
        """Teacher forcing: one whole sequence for each problem."""
        return self(memory._replace(text=memory.text.unbind(1)), tokens)[0]

    def step(self, memory: Memory, owners: Tensor, tokens: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        """One token for each hypothesis; `owners` says which of the memory's problems each belongs to."""
        # Picked straight into the shape that attention needs, since copying them is most of a step's work.
        n_parts, parts = 2 * len(self.layers), memory.text.flatten(0, 1)
        text = [parts.index_select(0, owners * n_parts + part) for part in range(n_parts)]
        scores, cache = self(
            Memory(text, *(rest.index_select(0, owners) for rest in memory[1:])), tokens[:, None], past
        )
        return scores[:, 0], cache
