"""Proposes programs with a pointer network, whether it runs in torch or in ONNX Runtime."""

import json
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from workings.solving.beam import beam_search
from workings.solving.features import Features, features, limit_passed
from workings.solving.lawful import EMPTY, Lawful, Stack, arithmetic_tokens
from workings.solving.notation import MAX_LENGTH, Notation
from workings.solving.proposer import Candidate, Proposal
from workings.text import Problem

BEAM_WIDTH = 5
TOKENIZER_FILE = "tokenizer.json"
NOTATION_FILE = "notation.json"

Array = Any  # numpy's or torch's; both can be indexed with a numpy array


class Memory(NamedTuple):
    """What the encoder leaves for the decoder, with a row for each problem."""

    text: Array  # [problem, layer × 2, head, piece, head width]: attention keys and values
    text_bias: Array  # [problem, piece]: 0, or very negative for padding
    quantities: Array  # [problem, quantity, 2 × width]: each one's vector as an input and as an output
    quantity_bias: Array


class Runtime(Protocol):
    pieces_per_batch: int
    n_threads: int  # how many batches it can run side by side

    def encode(self, batch: Sequence[Features]) -> tuple[Memory, np.ndarray]:
        """Also gives the probability that each problem is answerable."""

    def step(
        self, memory: Memory, owners: np.ndarray, tokens: np.ndarray, past: Array | None
    ) -> tuple[np.ndarray, Array]:
        """The log-probabilities of each hypothesis' next token, and its decoder cache."""


class _State(NamedTuple):
    owners: np.ndarray
    past: Array | None
    stacks: list[Stack]


class _Decoder:
    def __init__(self, runtime: Runtime, memory: Memory, notation: Notation, problems: list[Problem]) -> None:
        self.runtime, self.memory, self.arithmetic = runtime, memory, arithmetic_tokens(notation)
        self.equals = [notation.equals(problem) for problem in problems]
        self.laws = [Lawful(notation, problem) if problem.topic == "electricity" else None for problem in problems]

    def start(self) -> _State:
        return _State(np.arange(len(self.equals)), None, [EMPTY] * len(self.equals))

    def step(self, state: _State, tokens: np.ndarray) -> tuple[np.ndarray, _State]:
        scores, past = self.runtime.step(self.memory, state.owners, tokens, state.past)
        stacks = []
        for row, owner, stack, token in zip(scores, state.owners, state.stacks, tokens, strict=True):
            laws = self.laws[owner]
            stacks.append(laws.after(stack, token) if laws else stack)
            row[~(laws.allowed(stacks[-1]) if laws else self.arithmetic)[: len(row)]] = -np.inf
            # Tokens of equal value lead to the same answer, so the likeliest takes their sum and frees the beam.
            for group in self.equals[owner]:
                shares = row[group]
                row[group] = -np.inf
                row[group[shares.argmax()]] = np.logaddexp.reduce(shares)
        return scores, _State(state.owners, past, stacks)

    def reorder(self, state: _State, rows: np.ndarray) -> _State:
        assert state.past is not None
        return _State(state.owners[rows], state.past[rows], [state.stacks[row] for row in rows])


class Vocabulary(NamedTuple):
    tokenizer: Tokenizer
    notation: Notation

    @staticmethod
    def load(folder: Path) -> "Vocabulary":
        tokenizer = Tokenizer.from_str((folder / TOKENIZER_FILE).read_text("utf-8"))
        return Vocabulary(tokenizer, Notation(json.loads((folder / NOTATION_FILE).read_text("utf-8"))))

    def save(self, folder: Path) -> None:
        (folder / TOKENIZER_FILE).write_text(self.tokenizer.to_str(), "utf-8")
        (folder / NOTATION_FILE).write_text(json.dumps(self.notation.fixed), "utf-8")


class PointerProposer:
    def __init__(self, runtime: Runtime, vocabulary: Vocabulary) -> None:
        self.runtime = runtime
        self.tokenizer, self.notation = vocabulary

    def _batches(self, lengths: dict[int, int]) -> Iterator[list[int]]:
        """Problems of like length together, in batches small enough to give every thread one."""
        size = min(self.runtime.pieces_per_batch, sum(lengths.values()) / self.runtime.n_threads)
        batch: list[int] = []
        for index in sorted(lengths, key=lengths.__getitem__, reverse=True):
            if batch and (len(batch) + 1) * lengths[batch[0]] > size:
                yield batch
                batch = []
            batch.append(index)
        if batch:
            yield batch

    def propose(self, problems: Sequence[Problem]) -> list[Proposal]:
        made = features(self.tokenizer, problems)
        proposals = [Proposal([], too_long=limit_passed(one)) for one in made]

        def search(batch: list[int]) -> None:
            memory, answerable = self.runtime.encode([made[index] for index in batch])
            decoder = _Decoder(self.runtime, memory, self.notation, [problems[index] for index in batch])
            found = beam_search(decoder, self.notation.grammar, len(batch), BEAM_WIDTH, MAX_LENGTH)
            for index, sequences, chance in zip(batch, found, answerable, strict=True):
                candidates = [Candidate(self.notation.read(tokens), probability) for tokens, probability in sequences]
                proposals[index] = Proposal(candidates, float(chance))

        taught = [self.notation.knows_laws or problem.topic == "arithmetic" for problem in problems]
        readable = [i for i, one in enumerate(made) if taught[i] and len(one.places) and not proposals[i].too_long]
        batches = list(self._batches({index: made[index].pieces.shape[1] for index in readable}))
        with ThreadPoolExecutor(self.runtime.n_threads) as threads:
            list((threads.map if min(self.runtime.n_threads, len(batches)) > 1 else map)(search, batches))
        return proposals
