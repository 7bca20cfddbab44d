"""A small Transformer decoder whose outputs are fixed tokens or pointers to the text's quantities."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.solving.notation import MAX_LENGTH
from workings.solving.onnx_runtime import HIDDEN
from workings.solving.pointer import Memory


class _Attention(nn.Module):
    def __init__(self, width: int, n_heads: int) -> None:
        super().__init__()
        self.n_heads = n_heads
        self.query, self.output = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, states: Tensor, keys_and_values: Tensor, bias: Tensor) -> Tensor:
        """[row, step, width] attends over [row, source, 2 × width]; `bias` broadcasts to [row, head, step, source]."""
        queries, keys, values = (
            part.unflatten(-1, (self.n_heads, -1)).transpose(1, 2)
            for part in (self.query(states), *keys_and_values.chunk(2, -1))
        )
        weights = (queries @ keys.transpose(2, 3) * queries.shape[-1] ** -0.5 + bias).softmax(-1)
        return self.output((weights @ values).transpose(1, 2).flatten(2))


class _Layer(nn.Module):
    def __init__(self, width: int, n_heads: int, dropout: float) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.keys_and_values = nn.Linear(width, 2 * width)
        self.over_program, self.over_text = _Attention(width, n_heads), _Attention(width, n_heads)
        self.feed_forward = nn.Sequential(nn.Linear(width, 4 * width), nn.ReLU(), nn.Linear(4 * width, width))
        self.dropout = nn.Dropout(dropout)

    def forward(
        self, states: Tensor, past: Tensor, order: Tensor, text: Tensor, text_bias: Tensor
    ) -> tuple[Tensor, Tensor]:
        normed = self.norms[0](states)
        past = torch.cat([past, self.keys_and_values(normed)], 1)
        states = states + self.dropout(self.over_program(normed, past, order))
        states = states + self.dropout(self.over_text(self.norms[1](states), text, text_bias))
        return states + self.dropout(self.feed_forward(self.norms[2](states))), past


class PointerDecoder(nn.Module):
    def __init__(
        self, encoder_width: int, n_fixed: int, width: int, n_layers: int, n_heads: int, dropout: float
    ) -> None:
        super().__init__()
        self.cache_width = n_layers * 2 * width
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
        return self.from_text(encoded), self.from_quantities(at_quantities)

    def forward(self, memory: Memory, tokens: Tensor, past: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Log-probabilities [row, step, token] of what follows each of `tokens`, and the cache that continues them."""
        as_inputs, as_outputs = memory.quantities.chunk(2, -1)
        if past is None:
            past = memory.text.new_zeros(tokens.shape[0], 0, self.cache_width)
        n_fixed, width = self.fixed_inputs.shape
        pointed = as_inputs.gather(1, (tokens - n_fixed).clamp(min=0)[..., None].expand(-1, -1, width))
        fixed = functional.embedding(tokens.clamp(max=n_fixed - 1), self.fixed_inputs)
        sources = torch.arange(past.shape[1] + tokens.shape[1], device=tokens.device)
        steps = torch.arange(tokens.shape[1], device=tokens.device) + past.shape[1]
        states = torch.where((tokens < n_fixed)[..., None], fixed, pointed) + functional.embedding(
            steps, self.positions
        )
        order = (sources > steps[:, None]) * HIDDEN

        caches = []
        for layer, earlier, text in zip(
            self.layers, past.split(2 * width, -1), memory.text.split(2 * width, -1), strict=True
        ):
            states, cache = layer(states, earlier, order, text, memory.text_bias[:, None, None])
            caches.append(cache)
        states = self.norm(states)
        pointers = states @ as_outputs.transpose(1, 2) * width**-0.5 + memory.quantity_bias[:, None]
        return torch.cat([self.fixed_scores(states).float(), pointers.float()], -1).log_softmax(-1), torch.cat(
            caches, -1
        )

    def step(self, memory: Memory, owners: Tensor, tokens: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        """One token for each hypothesis; `owners` says which of the memory's problems each belongs to."""
        scores, cache = self(Memory(*(part.index_select(0, owners) for part in memory)), tokens[:, None], past)
        return scores[:, 0], cache
