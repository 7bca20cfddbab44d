"""`pointer`, the shipped architecture: a pretrained bilingual encoder, and a decoder that points at quantities."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import torch
from pydantic import Field, model_validator
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import AutoConfig, AutoModel, PreTrainedModel

from workings.data.align import align
from workings.data.rows import Row
from workings.errors import InputError
from workings.models.layers import Dropout
from workings.models.network import Network, Settings, to_device
from workings.models.pointer_decoder import PointerDecoder
from workings.models.pretrained import load_encoder
from workings.parallel import parallel_map
from workings.program import Rejected
from workings.solving.features import N_RANKS, N_SIZES, Features, features, limit_passed, pad
from workings.solving.notation import Notation, default_tokens
from workings.solving.onnx_runtime import HIDDEN
from workings.solving.pointer import Memory, PointerProposer, Vocabulary
from workings.text import read

ENCODER_CONFIG_FILE = "encoder.json"
# A constant may stand in for an equal quantity, or the reverse, but earns less, so that steps stay tied to the text.
_OTHER_KIND_CREDIT = 0.3
_NEW_TOKEN_HANDICAP = 3


class PointerSettings(Settings):
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    n_pieces: int = Field(30_000, gt=0)
    width: int = Field(256, gt=0)
    n_layers: int = Field(3, gt=0)
    n_heads: int = Field(8, gt=0)
    dropout: float = Field(0.1, ge=0, lt=1)
    piece_dropout: float = Field(0.05, ge=0, lt=1)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.n_heads:
            raise ValueError("width must be a multiple of n_heads")
        return self


class PointerExample(NamedTuple):
    features: Features
    target: np.ndarray  # empty for a problem that has no answer
    equals: list[list[int]]

    @property
    def length(self) -> int:
        return self.features.pieces.shape[1]


class Pointer(Network):
    settings_type = PointerSettings
    pieces_per_batch = 16_000
    n_threads = 1  # torch brings its own

    def __init__(self, settings: PointerSettings, encoder: PreTrainedModel, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.encoder, self.vocabulary = settings, encoder, vocabulary
        encoder.register_module("pooler", None)
        # Frozen, so that words which training never shows stay comparable with those it does.
        encoder.get_input_embeddings().requires_grad_(False)
        for name, module in list(encoder.named_modules()):
            if isinstance(module, nn.Dropout):
                encoder.set_submodule(name, Dropout(settings.dropout).train(encoder.training))
        width = encoder.config.hidden_size
        self.sizes, self.ranks = (
            nn.Embedding.from_pretrained(torch.zeros(n, width), False, 0) for n in (N_SIZES, N_RANKS)
        )
        self.answerable = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 1))
        n_fixed = len(vocabulary.notation.fixed)
        self.decoder = PointerDecoder(
            width, n_fixed, settings.width, settings.n_layers, settings.n_heads, settings.dropout
        )

    @classmethod
    def create(cls, settings: PointerSettings, rows: Sequence[Row], start: Network | None = None) -> Self:
        if start:
            return cls._continuing(settings, start)
        texts = parallel_map(lambda row: read(row.text).masked, rows)
        encoder, tokenizer = load_encoder(settings.encoder, texts, settings.n_pieces)
        return cls(settings, encoder, Vocabulary(tokenizer, Notation(default_tokens())))

    @classmethod
    def _continuing(cls, settings: PointerSettings, start: Network) -> Self:
        """With today's tokens: those that `start` knows keep their weights, and the rest begin as unlikely."""
        shape = ("encoder", "n_pieces", "width", "n_layers", "n_heads")
        if not isinstance(start, Pointer) or any(
            getattr(start.settings, key) != getattr(settings, key) for key in shape
        ):
            raise InputError(f"init must be a pointer model with the same {', '.join(shape)}.")
        tokenizer, known = start.vocabulary
        network = cls(settings, start.encoder, Vocabulary(tokenizer, Notation(default_tokens())))
        weights, fresh = start.state_dict(), network.state_dict()
        fresh["decoder.fixed_scores.bias"] -= _NEW_TOKEN_HANDICAP
        kept = [name for name in known.fixed if name in network.vocabulary.notation.fixed]
        old, new = ([notation.fixed.index(name) for name in kept] for notation in (known, network.vocabulary.notation))
        for name in ("decoder.fixed_inputs", "decoder.fixed_scores.weight", "decoder.fixed_scores.bias"):
            fresh[name][new] = weights[name][old]
            weights[name] = fresh[name]
        network.load_state_dict(weights)
        return network

    @classmethod
    def restore(cls, settings: PointerSettings, folder: Path) -> Self:
        config = AutoConfig.for_model(**json.loads((folder / ENCODER_CONFIG_FILE).read_text("utf-8")))
        return cls(settings, AutoModel.from_config(config), Vocabulary.load(folder))

    def save_vocabulary(self, folder: Path) -> None:
        self.vocabulary.save(folder)
        (folder / ENCODER_CONFIG_FILE).write_text(self.encoder.config.to_json_string(), "utf-8")

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return list(self.encoder.parameters())

    def _example(self, row: Row) -> PointerExample | str:
        tokenizer, notation = self.vocabulary
        problem = read(row.text)
        (made,) = features(tokenizer, [problem])
        if limit_passed(made) or not problem.quantities:
            return "it is too long" if problem.quantities else "it has no numbers"
        try:
            program = None if row.answers == () else align(row, problem)
        except Rejected:
            return "its equation is missing, unreadable or wrong"
        try:
            target = notation.write(program) if program else []
        except Rejected:
            return "its program is too long or needs a number that the text does not give"
        return PointerExample(made, np.array(target, np.int64), notation.equals(problem))

    def prepare(self, rows: Sequence[Row]) -> list[PointerExample | str]:
        return parallel_map(self._example, rows)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return to_device(array, self.sizes.weight.device)

    def forward(self, pieces: Tensor, places: Tensor, text_bias: Tensor | None = None) -> tuple[Tensor, Tensor, Tensor]:
        """From [problem, piece, 3]: a `Memory`'s `text` and `quantities`, and the log-odds of being answerable."""
        words, sizes, ranks = pieces.unbind(-1)
        if self.training:
            words = words * (
                (torch.rand(words.shape, device=words.device) >= self.settings.piece_dropout) | (sizes > 0)
            )
        embedded = self.encoder.get_input_embeddings()(words) + self.sizes(sizes) + self.ranks(ranks)
        mask = None if text_bias is None else (text_bias == 0)[:, None, None]
        # The fused CPU kernel has a slow backward pass, and cuDNN's is planned anew for every length.
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            encoded = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        return *self.decoder.remember(encoded, places), self.answerable(encoded[:, 0])[:, 0]

    def _encode(self, batch: Sequence[Features]) -> tuple[Memory, Tensor]:
        pieces = self._tensor(pad([one.pieces.T for one in batch], -1)).long()
        places = self._tensor(pad([one.places for one in batch], -1))
        text_bias = (pieces[..., 0] < 0) * HIDDEN
        text, quantities, answerable = self(pieces.clamp(min=0), places.clamp(min=0), text_bias)
        return Memory(text, text_bias, quantities, (places < 0) * HIDDEN), answerable

    def loss(self, examples: Sequence[PointerExample]) -> Tensor:
        """Cross-entropy for each problem, where pointing at any quantity of the right value counts as right."""
        notation = self.vocabulary.notation
        memory, answerable = self._encode([example.features for example in examples])
        sequences = pad([np.concatenate([[notation.grammar.end], example.target]) for example in examples], -1)
        sequences = np.pad(sequences, [(0, 0), (0, 1)], constant_values=-1)[:, : max(2, sequences.shape[1])]
        n_fixed = len(notation.fixed)
        kin = np.tile(np.arange(n_fixed + memory.quantities.shape[1]), (len(examples), 1))  # equal for equal values
        for row, example in zip(kin, examples, strict=True):
            for group in example.equals:
                row[group] = group[0]

        tokens, same = self._tensor(sequences), self._tensor(kin)
        targets, present = tokens[:, 1:].clamp(min=0), tokens[:, 1:] >= 0
        scores = self.decoder.read(memory, tokens[:, :-1].clamp(min=0))
        is_fixed = torch.arange(same.shape[1], device=same.device) < n_fixed
        credit = torch.where(is_fixed == (targets < n_fixed)[..., None], 0, float(np.log(_OTHER_KIND_CREDIT)))
        credit = torch.where(same[:, None] == same.gather(1, targets)[..., None], credit, HIDDEN)
        program_loss = -((scores + credit).logsumexp(-1) * present).sum() / len(examples)
        return program_loss + functional.binary_cross_entropy_with_logits(answerable.float(), present[:, 0].float())

    @torch.no_grad()
    def encode(self, batch: Sequence[Features]) -> tuple[Memory, np.ndarray]:
        memory, answerable = self._encode(batch)
        return memory, answerable.float().sigmoid().cpu().numpy()

    @torch.no_grad()
    def step(
        self, memory: Memory, owners: np.ndarray, tokens: np.ndarray, past: Tensor | None
    ) -> tuple[np.ndarray, Tensor]:
        scores, cache = self.decoder.step(memory, self._tensor(owners), self._tensor(tokens.copy()), past)
        return scores.cpu().numpy(), cache

    def proposer(self) -> PointerProposer:
        return PointerProposer(self, self.vocabulary)
