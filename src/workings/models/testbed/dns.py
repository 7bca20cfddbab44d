"""The two parts that DNS (Wang et al. 2017) puts around its network."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.models.recurrent import recur
from workings.models.testbed.batch import Batch
from workings.program import Node, parse_prefix, prefix

RETRIEVAL_FILE = "retrieval.json"
_UNITS = 128
_AT_ONCE = 256


class SignificantNumbers(nn.Module):
    """Says, from the words around a number, whether the equation uses it."""

    def __init__(self, n_words: int) -> None:
        super().__init__()
        self.embedding, self.lstm = nn.Embedding(n_words, _UNITS), nn.LSTM(_UNITS, _UNITS, batch_first=True)
        self.score = nn.Linear(_UNITS, 1)

    def forward(self, windows: Tensor) -> Tensor:
        return self.score(recur(self.lstm, self.embedding(windows))[0][:, -1])[:, 0].float()

    def loss(self, batch: Batch) -> Tensor:
        windows = [example.windows for example in batch.examples if example.windows is not None]
        used = [
            float(index in example.slots)
            for example, own in zip(batch.examples, windows, strict=True)
            for index in range(len(own))
        ]
        return functional.binary_cross_entropy_with_logits(
            self(batch.tensor(np.concatenate(windows))), batch.tensor(np.array(used, np.float32))
        )


class Retrieval(nn.Module):
    """Reuses the template of the nearest training problem, by the Jaccard similarity of TF-IDF vectors."""

    threshold: Tensor

    def __init__(self, n_words: int, problems: list[tuple[list[int], int, list[str]]]) -> None:
        """Each problem is its words, how many quantities it has, and its template in prefix."""
        super().__init__()
        self.n_words, self.problems = n_words, problems
        self.register_buffer("threshold", torch.tensor(2.0))  # above any similarity, until it is tuned
        holding = np.bincount([word for words, _, _ in problems for word in set(words)], minlength=n_words)
        self.rarity = np.log(len(problems) / (1 + holding)).clip(min=0).astype(np.float32)
        blocks = [
            self._vectors([one[0] for one in problems[start : start + _AT_ONCE]])
            for start in range(0, len(problems), _AT_ONCE)
        ]
        self.squares = torch.cat([block.square().sum(1) for block in blocks])
        self.index = torch.cat([block.to_sparse() for block in blocks]).coalesce()
        self.counts = torch.tensor([count for _, count, _ in problems])

    def _vectors(self, texts: Sequence[list[int]]) -> Tensor:
        counts = np.stack([np.bincount(words, minlength=self.n_words) for words in texts]).astype(np.float32)
        return torch.from_numpy(counts * self.rarity)

    def nearest(self, texts: Sequence[list[int]], counts: Sequence[int]) -> list[tuple[Node, float]]:
        """Only a problem with as many quantities can lend its template."""
        found = []
        for start in range(0, len(texts), _AT_ONCE):
            vectors = self._vectors(texts[start : start + _AT_ONCE])
            shared = (self.index @ vectors.T).T
            similar = shared / (vectors.square().sum(1, keepdim=True) + self.squares - shared).clamp(min=1e-9)
            best = (similar * (torch.tensor(counts[start : start + _AT_ONCE])[:, None] == self.counts)).max(1)
            found += [
                (parse_prefix(self.problems[place][2]), value)
                for place, value in zip(best.indices.tolist(), best.values.tolist(), strict=True)
            ]
        return found

    def tune(self, similarities: Sequence[float], gains: Sequence[int]) -> None:
        """`gains` is 1 where only the borrowed template is right, and -1 where only the network is."""
        levels = [2.0, *sorted(set(similarities) - {0}, reverse=True)]
        above = np.array(similarities) >= np.array(levels)[:, None]
        self.threshold.fill_(levels[int((above @ np.array(gains)).argmax())])

    @staticmethod
    def entry(words: list[int], count: int, program: Node) -> tuple[list[int], int, list[str]]:
        return words, count, prefix(program)

    def save(self, folder: Path) -> None:
        (folder / RETRIEVAL_FILE).write_text(json.dumps(self.problems), "utf-8")

    @staticmethod
    def load(n_words: int, folder: Path) -> "Retrieval":
        return Retrieval(n_words, json.loads((folder / RETRIEVAL_FILE).read_text("utf-8")))
