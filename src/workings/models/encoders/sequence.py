"""Encoders that learn their own word vectors, or start from pretrained ones."""

from abc import abstractmethod
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.errors import InputError
from workings.models.layers import Dropout, masked_mean
from workings.models.recurrent import Recurrent
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Encoded, Encoder, register
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import PADDING, Vocabulary
from workings.models.testbed.words import TAGS
from workings.solving.features import pad


def positions(length: int, width: int, device: torch.device) -> Tensor:
    angles = torch.arange(length, device=device)[:, None] / 10_000 ** (torch.arange(0, width, 2, device=device) / width)
    return torch.cat([angles.sin(), angles.cos()], -1)


class WordEncoder(Encoder):
    """Embeds the words, and leaves the rest to `read`."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.embedding = nn.Embedding(len(vocabulary.words), settings.embedding, PADDING)
        self.tags = nn.Embedding(len(TAGS), settings.embedding) if settings.relations else None
        self.dropout = Dropout(settings.dropout)

    @torch.no_grad()
    def load_pretrained(self) -> None:
        """From a text file as GloVe and word2vec write it: a word and its numbers on each line."""
        if not (name := self.settings.word_vectors):
            return
        wanted, found = {word: number for number, word in enumerate(self.vocabulary.words)}, 0
        with Path(name).open(encoding="utf-8-sig", errors="replace") as lines:
            for line in lines:
                word, *numbers = line.split(maxsplit=1) or [""]
                if word in wanted and len(vector := numbers[0].split() if numbers else []) > 1:
                    if len(vector) != self.settings.embedding:
                        raise InputError(
                            f"{name} has vectors of {len(vector)} numbers; add --set embedding={len(vector)}."
                        )
                    try:
                        self.embedding.weight[wanted[word]] = torch.tensor([*map(float, vector)])
                    except ValueError:
                        raise InputError(f"The vector of {word!r} in {name} is not made of numbers.") from None
                    found += 1
        if not found:
            raise InputError(f"{name} has a vector for none of the data's words; is it a text file in their language?")

    @abstractmethod
    def read(self, embedded: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """The states of the words, and the summary."""

    def forward(self, batch: Batch) -> Encoded:
        embedded = self.embedding(batch.words) + (self.tags(batch.padded("tags")) if self.tags else 0)
        states, summary = self.read(self.dropout(embedded), batch)
        if not self.tags:
            return Encoded(states, batch.mask, summary)
        # Seq2FT: a relation's words give way to one vector, the mean of its [CLS] and [END].
        spans = batch.tensor(pad([example.relations for example in batch.examples], -1))
        ends = states.gather(1, spans.clamp(min=0).flatten(1)[..., None].expand(-1, -1, states.shape[-1]))
        relations = (ends[:, 0::2] + ends[:, 1::2]) / 2
        is_text = batch.tensor(np.arange(states.shape[1]) < np.array([[example.n_text] for example in batch.examples]))
        return Encoded(torch.cat([states, relations], 1), torch.cat([is_text, spans[..., 0] >= 0], 1), summary)


@register("gru")
class GruEncoder(WordEncoder):
    recurrent_type: type[nn.RNNBase] = nn.GRU

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width = settings.hidden // 2 if settings.directions == "joined" else settings.hidden
        n_directions = 1 if settings.directions == "forward" else 2
        self.recurrent = Recurrent(
            self.recurrent_type, settings.embedding, width, settings.n_layers, n_directions, settings.dropout
        )

    def read(self, embedded: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        states, summary = self.recurrent(embedded, batch.lengths)
        if self.settings.directions == "summed":
            return states.sum(2), summary.sum(1)
        return states.flatten(2), summary.flatten(1)


@register("lstm")
class LstmEncoder(GruEncoder):
    recurrent_type = nn.LSTM


@register("transformer")
class TransformerEncoder(WordEncoder):
    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.widen = nn.Linear(settings.embedding, settings.hidden)
        layer = nn.TransformerEncoderLayer(
            settings.hidden, settings.n_heads, 4 * settings.hidden, settings.dropout, batch_first=True, norm_first=True
        )
        self.layers = nn.TransformerEncoder(layer, settings.n_layers, nn.LayerNorm(settings.hidden), False)

    def read(self, embedded: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        states = self.widen(embedded) + positions(embedded.shape[1], self.settings.hidden, embedded.device)
        states = self.layers(states, src_key_padding_mask=~batch.mask)
        return states, masked_mean(states, batch.mask)


class GatedConvolution(nn.Module):
    """A layer of ConvS2S (Gehring et al. 2017), with a kernel of 3."""

    def __init__(self, width: int, dropout: float, is_causal: bool) -> None:
        super().__init__()
        self.padding = (0, 0, 2, 0) if is_causal else (0, 0, 1, 1)
        self.dropout, self.kernel = Dropout(dropout), nn.Linear(3 * width, 2 * width)

    def forward(self, states: Tensor) -> Tensor:
        padded = functional.pad(self.dropout(states), self.padding)
        return functional.glu(self.kernel(torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], -1)))


@register("convolution")
class ConvolutionEncoder(WordEncoder):
    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.widen = nn.Linear(settings.embedding, settings.hidden)
        self.layers = nn.ModuleList(
            GatedConvolution(settings.hidden, settings.dropout, False) for _ in range(settings.n_layers)
        )

    def read(self, embedded: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        states = inputs = self.widen(embedded) + positions(embedded.shape[1], self.settings.hidden, embedded.device)
        for layer in self.layers:
            states = (states + layer(states * batch.mask[..., None])) * 0.5**0.5
        states = (states + inputs) * 0.5**0.5
        return states, masked_mean(states, batch.mask)
