"""Decoders that write a program token by token."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from workings.models.encoders.sequence import GatedConvolution, positions
from workings.models.layers import Dropout, dot_attention
from workings.models.pointer_decoder import PointerDecoder
from workings.models.recurrent import recur
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Decoder, Encoded, register
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary
from workings.solving.features import pad
from workings.solving.onnx_runtime import HIDDEN
from workings.solving.pointer import Memory


def slot_scores(scores: Tensor, batch: Batch, owners: Tensor) -> Tensor:
    """Log-probabilities [row, ..., token] where quantities are tokens of the vocabulary, n1, n2, ..."""
    bias = nn.functional.pad(batch.quantity_bias[owners], (batch.n_fixed, 0))
    return (scores[..., : bias.shape[1]].float() + bias.view(len(bias), *[1] * (scores.ndim - 2), -1)).log_softmax(-1)


class _State(NamedTuple):
    batch: Batch
    memory: Any
    owners: Tensor
    past: Tensor | None  # with a row for each hypothesis


class SequenceDecoder(Decoder):
    def remember(self, batch: Batch, encoded: Encoded) -> Any:
        return encoded

    @abstractmethod
    def read(self, state: _State, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities [row, step, token] of what follows each of `tokens`, and the past that continues them."""

    def start(self, batch: Batch, encoded: Encoded) -> _State:
        return _State(batch, self.remember(batch, encoded), torch.arange(len(batch), device=batch.device), None)

    def forward(self, batch: Batch, encoded: Encoded) -> Tensor:
        sequences = pad([np.pad(example.target, 1) for example in batch.examples], -1)  # the end token is 0
        scores, _ = self.read(self.start(batch, encoded), batch.tensor(sequences[:, :-1].clip(min=0)))
        owners, steps = np.nonzero(sequences[:, 1:] >= 0)
        whose = batch.tensor(owners)
        return batch.token_loss(scores[whose, batch.tensor(steps)], whose, batch.tensor(sequences[owners, steps + 1]))

    def step(self, state: _State, tokens: np.ndarray) -> tuple[Tensor, _State]:
        scores, past = self.read(state, state.batch.tensor(tokens)[:, None])
        return scores[:, 0], state._replace(past=past)

    def reorder(self, state: _State, rows: np.ndarray) -> _State:
        assert state.past is not None
        chosen = state.batch.tensor(rows)
        return state._replace(owners=state.owners[chosen], past=state.past[chosen])


@register("lstm")
class LstmDecoder(SequenceDecoder):
    """Every layer starts from the encoder's summary."""

    n_states = 2

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, n_tokens = settings.hidden, len(vocabulary.notation.tokens)
        self.embedding, self.dropout = nn.Embedding(n_tokens, settings.embedding), Dropout(settings.dropout)
        between = settings.dropout * (settings.decoder_layers > 1)
        recurrent_type = nn.LSTM if self.n_states == 2 else nn.GRU
        self.recurrent = recurrent_type(
            settings.embedding, width, settings.decoder_layers, batch_first=True, dropout=between
        )
        self.combine = nn.Linear(2 * width, width) if settings.attention else None
        self.scores = nn.Linear(width, n_tokens)

    def read(self, state: _State, tokens: Tensor) -> tuple[Tensor, Tensor]:
        encoded, past = state.memory, state.past  # [row, h and c, layer, hidden]
        if past is None:
            past = encoded.summary[:, None, None].expand(-1, self.n_states, self.settings.decoder_layers, -1)
        inputs = self.dropout(self.embedding(tokens))
        states, last = recur(self.recurrent, inputs, state=past.permute(1, 2, 0, 3).unbind())
        if self.combine:
            context = dot_attention(states, encoded.states[state.owners], encoded.mask[state.owners])
            states = self.combine(torch.cat([states, context], -1)).tanh()
        past = torch.stack(last).permute(2, 0, 1, 3)
        return slot_scores(self.scores(self.dropout(states)), state.batch, state.owners), past


@register("gru")
class GruDecoder(LstmDecoder):
    n_states = 1


@register("convolution")
class ConvolutionDecoder(SequenceDecoder):
    """ConvS2S, with attention in every layer. Its past is the tokens so far, which are few."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, n_tokens, depth = settings.hidden, len(vocabulary.notation.tokens), range(settings.decoder_layers)
        self.embedding, self.scores = nn.Embedding(n_tokens, width), nn.Linear(width, n_tokens)
        self.layers = nn.ModuleList(GatedConvolution(width, settings.dropout, True) for _ in depth)
        self.queries = nn.ModuleList(nn.Linear(width, width) for _ in depth)

    def read(self, state: _State, tokens: Tensor) -> tuple[Tensor, Tensor]:
        past, width = tokens if state.past is None else torch.cat([state.past, tokens], 1), self.settings.hidden
        text, mask = state.memory.states[state.owners], state.memory.mask[state.owners]
        states = inputs = self.embedding(past) + positions(past.shape[1], width, past.device)
        for layer, query in zip(self.layers, self.queries, strict=True):
            gated = layer(states)
            states = (states + gated + dot_attention((query(gated) + inputs) * width**-0.5, text, mask)) * 0.5**0.5
        return slot_scores(self.scores(states[:, -tokens.shape[1] :]), state.batch, state.owners), past


@register("transformer")
class TransformerDecoder(SequenceDecoder):
    """The pointer model's decoder: it points at quantities instead of naming them."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, n_fixed = settings.hidden, len(vocabulary.notation.fixed)
        self.inner = PointerDecoder(width, n_fixed, width, settings.decoder_layers, settings.n_heads, settings.dropout)

    def remember(self, batch: Batch, encoded: Encoded) -> Memory:
        text, quantities = self.inner.remember(encoded.states, batch.places)
        return Memory(text, ~encoded.mask * HIDDEN, quantities, batch.quantity_bias)

    def read(self, state: _State, tokens: Tensor) -> tuple[Tensor, Tensor]:
        if state.past is None:
            return self.inner(state.memory._replace(text=state.memory.text.unbind(1)), tokens)
        scores, past = self.inner.step(state.memory, state.owners, tokens[:, 0], state.past)
        return scores[:, None], past
