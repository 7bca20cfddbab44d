"""A pretrained encoder. A word's state is the mean of its pieces', so graphs and decoders work as with any other."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from workings.errors import InputError
from workings.models.layers import masked_mean
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Encoded, Encoder, register
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import SLOTS, Vocabulary
from workings.models.testbed.words import NUMBER
from workings.program import Rejected
from workings.solving.features import pad

DEFAULTS = {"en": "google-bert/bert-base-uncased", "zh": "google-bert/bert-base-chinese"}
FOLDER = "bert"
_PLACEHOLDERS = {word: f"[{word}]" for word in (NUMBER, *SLOTS)}
# Past these, the encoder was not made for the data's language.
_MOST_UNKNOWN, _MOST_PIECES_A_WORD = 0.1, {"en": 1.4, "zh": 3.0}


class BertVocabulary:
    """The tokenizer and the encoder's shape. transformers is slow to import, so only these methods do."""

    def __init__(self, name: str, tokenizer: Any, config: Any) -> None:
        self.name, self.tokenizer, self.config = name, tokenizer, config
        self.limit = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512) - 2)

    @staticmethod
    def fetch(name: str, language: str, texts: Sequence[list[str]]) -> "BertVocabulary":
        from transformers import AutoConfig, AutoTokenizer

        from workings.models.pretrained import loading

        with loading(name := name or DEFAULTS[language]):
            tokenizer, config = (
                AutoTokenizer.from_pretrained(name, add_prefix_space=True),
                AutoConfig.from_pretrained(name),
            )
        tokenizer.add_tokens([*_PLACEHOLDERS.values()], special_tokens=True)
        words = [word for text in texts[:500] for word in text if word != NUMBER and word.isalpha()]
        pieces = tokenizer(words, is_split_into_words=True, add_special_tokens=False, verbose=False)["input_ids"]
        is_unknown = pieces.count(tokenizer.unk_token_id) > _MOST_UNKNOWN * len(pieces)
        if is_unknown or len(pieces) > _MOST_PIECES_A_WORD[language] * len(words):
            advice = f"Try --set bert={DEFAULTS[language]}."
            raise InputError(f"The encoder {name!r} does not read the data's language ({language}). {advice}")
        config.vocab_size = max(config.vocab_size, len(tokenizer))
        return BertVocabulary(name, tokenizer, config)

    @staticmethod
    def load(folder: Path) -> "BertVocabulary":
        from transformers import AutoConfig, AutoTokenizer

        return BertVocabulary(
            "", AutoTokenizer.from_pretrained(folder / FOLDER), AutoConfig.from_pretrained(folder / FOLDER)
        )

    def save(self, folder: Path) -> None:
        self.tokenizer.save_pretrained(folder / FOLDER)
        self.config.save_pretrained(folder / FOLDER)

    def pieces(self, words: list[str]) -> np.ndarray:
        """[piece, 2]: its number, and its word or -1."""
        encoding = self.tokenizer(
            [_PLACEHOLDERS.get(word, word) for word in words], is_split_into_words=True, verbose=False
        )
        if len(encoding["input_ids"]) > self.limit:
            raise Rejected(f"it has more than {self.limit} word pieces")
        return np.array([encoding["input_ids"], [-1 if word is None else word for word in encoding.word_ids()]]).T


@register("bert")
class BertEncoder(Encoder):
    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        from transformers import AutoModel

        super().__init__(settings, vocabulary)
        # The fused attention has a slow backward pass on a CPU.
        self.bert = AutoModel.from_config(vocabulary.bert.config, attn_implementation="eager")
        self.bert.register_module("pooler", None)
        width = vocabulary.bert.config.hidden_size
        self.fit = nn.Identity() if width == settings.hidden else nn.Linear(width, settings.hidden)

    def load_pretrained(self) -> None:
        from transformers import AutoModel

        from workings.models.pretrained import loading

        with loading(self.vocabulary.bert.name):
            pretrained = AutoModel.from_pretrained(self.vocabulary.bert.name, use_safetensors=True)
        pretrained.resize_token_embeddings(self.vocabulary.bert.config.vocab_size, mean_resizing=False)
        self.bert.load_state_dict(
            {name: tensor for name, tensor in pretrained.state_dict().items() if not name.startswith("pooler.")}
        )

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return list(self.bert.parameters())

    @staticmethod
    def pieces(batch: Batch) -> tuple[Tensor, Tensor]:
        """Each piece's number and word, both -1 for padding."""
        numbers, words = batch.tensor(
            pad([example.pieces for example in batch.examples if example.pieces is not None], -1)
        ).unbind(-1)
        return numbers, words

    def read(self, numbers: Tensor) -> Tensor:
        return self.bert(input_ids=numbers.clamp(min=0), attention_mask=numbers >= 0).last_hidden_state

    def forward(self, batch: Batch) -> Encoded:
        numbers, words = self.pieces(batch)
        states = self.fit(self.read(numbers))
        belongs = (words[:, None] == torch.arange(batch.mask.shape[1], device=batch.device)[:, None]).to(states.dtype)
        return Encoded(
            belongs @ states / belongs.sum(-1, keepdim=True).clamp(min=1), batch.mask, masked_mean(states, numbers >= 0)
        )
