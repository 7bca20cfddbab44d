"""What all top-down tree decoders share: the order of work in training, and the stacks of the search.

Under teacher forcing the whole tree is known. Subtree vectors are computed bottom-up and goals top-down, with all the
nodes of a batch that are ready in one call, and none for padding.
"""

from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from workings.models.layers import AdditiveScore, Bank, Dropout
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Decoder, Encoded
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary
from workings.solving.onnx_runtime import HIDDEN

MAX_ARITY = 3
NONE = -1
# The columns of a table of nodes. PARENT, SIBLING (the previous one) and the children are rows of the table.
TOKEN, PREVIOUS, DEPTH, HEIGHT, RANK, PARENT, SIBLING, CHILD = range(8)


@lru_cache(maxsize=100_000)
def _nodes(tokens: tuple[int, ...], arities: tuple[int, ...]) -> np.ndarray:
    nodes = np.full((len(tokens), CHILD + MAX_ARITY), NONE)
    following = iter(range(len(tokens)))

    def visit(parent: int, sibling: int, rank: int, depth: int) -> int:
        place, last, height = next(following), NONE, 0
        for child in range(arities[place]):
            nodes[place, CHILD + child] = last = visit(place, last, child, depth + 1)
            height = max(height, nodes[last, HEIGHT] + 1)
        nodes[place, :CHILD] = tokens[place], tokens[place - 1] if place else 0, depth, height, rank, parent, sibling
        return place

    visit(NONE, NONE, 0, 0)
    return nodes


class Memory(NamedTuple):
    batch: Batch
    encoded: Encoded
    leaves: Tensor
    leaf_keys: Tensor
    own: Any  # what the decoder prepares for itself


def _leaf_number(batch: Batch, owners: Any, tokens: Any) -> Any:
    return tokens + (tokens >= batch.n_fixed) * owners * batch.places.shape[1]


class _Frame(NamedTuple):
    """A function whose children are being written."""

    token: int
    seeds: int  # its first child's, in the bank of seeds; the others follow
    done: tuple[int, ...]  # its finished children, in the bank of subtrees
    parent: "_Frame | None"


class _State(NamedTuple):
    memory: Memory
    seeds: Bank
    subtrees: Bank
    owners: np.ndarray
    frames: list[_Frame | None]
    features: Tensor | None  # of the node whose token has just been chosen
    rows: np.ndarray  # which row of `features` each hypothesis has


class TreeDecoder(Decoder):
    order = "prefix"
    uses_subtrees = True

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary, feature_width: int) -> None:
        super().__init__(settings, vocabulary)
        self.notation, self.dropout = vocabulary.notation, Dropout(settings.dropout)
        self.constants = nn.Parameter(torch.randn(len(self.notation.fixed), settings.hidden))
        self.tokens = nn.Embedding(len(self.notation.fixed) + 1, settings.embedding)  # the last is for any quantity
        self.function_scores = nn.Linear(feature_width, self.notation.first_leaf)
        self.leaf_scores = AdditiveScore(feature_width, settings.hidden)

    @abstractmethod
    def prepare(self, encoded: Encoded) -> Any:
        """Whatever can be computed once for each problem."""

    @abstractmethod
    def visit(
        self, memory: Memory, owners: Tensor, seeds: Tensor, previous: Tensor, later: Tensor, siblings: Tensor
    ) -> Tensor:
        """The features of nodes. Those at the rows `later` have an earlier sibling, whose subtree is in `siblings`."""

    @abstractmethod
    def children_of(self, features: Tensor, tokens: Tensor, arity: int) -> Tensor:
        """[node, arity, hidden]: the seeds of the first `arity` children."""

    def merge(self, tokens: Tensor, left: Tensor, right: Tensor) -> Tensor:
        raise NotImplementedError

    def embed(self, tokens: Tensor) -> Tensor:
        return self.tokens(tokens.clamp(max=len(self.notation.fixed)))

    def leaves(self, batch: Batch, encoded: Encoded) -> Tensor:
        """The fixed tokens' vectors, then every problem's quantities; `_leaf_number` says which is where."""
        return torch.cat([self.constants.to(encoded.states.dtype), batch.at_quantities(encoded.states).flatten(0, 1)])

    def remember(self, batch: Batch, encoded: Encoded) -> Memory:
        leaves = self.leaves(batch, encoded)
        return Memory(batch, encoded, leaves, self.leaf_scores.keys(self.dropout(leaves)), self.prepare(encoded))

    def score(self, memory: Memory, owners: Tensor, features: Tensor) -> Tensor:
        """One softmax over functions and leaves. The end token is never a choice."""
        batch, features = memory.batch, self.dropout(features)
        tokens = torch.arange(self.notation.first_leaf, batch.n_fixed + batch.places.shape[1], device=batch.device)
        numbers = _leaf_number(batch, owners[:, None], tokens)
        leaves = self.leaf_scores(
            features, memory.leaf_keys.index_select(0, numbers.flatten()).unflatten(0, numbers.shape)
        )
        scores = torch.cat([self.function_scores(features), leaves], 1).float()
        bias = nn.functional.pad(batch.quantity_bias[owners], (batch.n_fixed, 0))
        bias[:, 0] = HIDDEN
        return (scores + bias).log_softmax(-1)

    def _merged(self, bank: Bank, batch: Batch, tokens: np.ndarray, children: np.ndarray) -> np.ndarray:
        """A lone child stands on both sides, and three are folded from the left."""
        functions, second = batch.tensor(tokens), np.where(children[:, 1] == NONE, children[:, 0], children[:, 1])
        numbers = bank.add(
            self.merge(functions, bank[batch.tensor(children[:, 0])], bank[batch.tensor(second)])
        ) + np.arange(len(tokens))
        if len(rows := np.flatnonzero(children[:, 2] != NONE)):
            folded = self.merge(
                batch.tensor(tokens[rows]), bank[batch.tensor(numbers[rows])], bank[batch.tensor(children[rows, 2])]
            )
            numbers[rows] = bank.add(folded) + np.arange(len(rows))
        return numbers

    def table(self, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """The nodes of all the batch's trees, and the problem that each belongs to."""
        targets = [example.target.tolist() for example in batch.examples]
        trees = [_nodes(tuple(target), tuple(self.notation.arities[token] for token in target)) for target in targets]
        sizes = np.array([len(tree) for tree in trees])
        nodes, owners = np.concatenate(trees), np.repeat(np.arange(len(trees)), sizes)
        nodes[:, PARENT:] += (nodes[:, PARENT:] != NONE) * (sizes.cumsum() - sizes)[owners, None]
        return nodes, owners

    def subtrees(
        self, batch: Batch, leaves: Tensor, nodes: np.ndarray, owners: np.ndarray, wanted: np.ndarray
    ) -> tuple[Bank, np.ndarray]:
        """The vectors of the `wanted` nodes' subtrees, and each node's number in that bank."""
        wanted, bank, numbers = wanted.copy(), Bank(leaves), _leaf_number(batch, owners, nodes[:, TOKEN])
        for depth in range(1, nodes[:, DEPTH].max() + 1):
            wanted |= (nodes[:, DEPTH] == depth) & wanted[nodes[:, PARENT]]
        for height in range(1, nodes[wanted, HEIGHT].max(initial=0) + 1):
            ready = np.flatnonzero(wanted & (nodes[:, HEIGHT] == height))
            children = np.where(nodes[ready, CHILD:] == NONE, NONE, numbers[nodes[ready, CHILD:]])
            numbers[ready] = self._merged(bank, batch, nodes[ready, TOKEN], children)
        return bank, numbers

    def forward(self, batch: Batch, encoded: Encoded) -> Tensor:
        memory, (nodes, owners), tensor = self.remember(batch, encoded), self.table(batch), batch.tensor
        has_sibling = (nodes[:, SIBLING] != NONE) & self.uses_subtrees
        bank, numbers = self.subtrees(
            batch, memory.leaves, nodes, owners, np.isin(np.arange(len(nodes)), nodes[has_sibling, SIBLING])
        )
        seeds, features, levels = encoded.summary, list[Tensor](), list[np.ndarray]()
        for depth in range(nodes[:, DEPTH].max() + 1):
            level = np.flatnonzero(nodes[:, DEPTH] == depth)
            if depth:
                parents, places = np.unique(nodes[level, PARENT], return_inverse=True)
                arity = nodes[level, RANK].max() + 1
                seeds = self.children_of(
                    features[-1][tensor(np.searchsorted(levels[-1], parents))], tensor(nodes[parents, TOKEN]), arity
                )
                seeds = seeds.flatten(0, 1).index_select(0, tensor(places * arity + nodes[level, RANK]))
            later = np.flatnonzero(has_sibling[level])
            siblings = bank[tensor(numbers[nodes[level[later], SIBLING]])]
            features.append(
                self.visit(
                    memory, tensor(owners[level]), seeds, tensor(nodes[level, PREVIOUS]), tensor(later), siblings
                )
            )
            levels.append(level)
        order = np.concatenate(levels)
        whose = tensor(owners[order])
        return batch.token_loss(self.score(memory, whose, torch.cat(features)), whose, tensor(nodes[order, TOKEN]))

    def start(self, batch: Batch, encoded: Encoded) -> _State:
        memory, rows = self.remember(batch, encoded), np.arange(len(batch))
        return _State(memory, Bank(encoded.summary), Bank(memory.leaves), rows, [None] * len(batch), None, rows)

    def reorder(self, state: _State, rows: np.ndarray) -> _State:
        return state._replace(
            owners=state.owners[rows], frames=[state.frames[row] for row in rows], rows=state.rows[rows]
        )

    def _advance(self, state: _State, tokens: np.ndarray) -> Iterator[tuple[Any, _Frame]]:
        """The rows whose trees are still open after these tokens, each with its innermost function."""
        batch, arities = state.memory.batch, np.array(self.notation.arities)[tokens]
        assert state.features is not None
        if len(functions := np.flatnonzero(arities)):
            arity = arities.max()
            seeds = self.children_of(
                state.features[batch.tensor(state.rows[functions])], batch.tensor(tokens[functions]), arity
            )
            first = state.seeds.add(seeds.flatten(0, 1))
            for place, row in enumerate(functions):
                yield row, _Frame(tokens[row], first + place * arity, (), state.frames[row])
        leaves = _leaf_number(batch, state.owners, tokens)
        finished = [(row, state.frames[row], leaves[row]) for row in np.flatnonzero(arities == 0)]
        while finished:
            frames = [(row, frame._replace(done=(*frame.done, number))) for row, frame, number in finished if frame]
            yield from ((row, frame) for row, frame in frames if len(frame.done) < self.notation.arities[frame.token])
            full = [
                (row, frame)
                for row, frame in frames
                if len(frame.done) == self.notation.arities[frame.token] and frame.parent
            ]
            numbers = np.zeros(len(full), np.int64)
            if full and self.uses_subtrees:
                children = np.array([(*frame.done, NONE, NONE)[:MAX_ARITY] for _, frame in full])
                numbers = self._merged(state.subtrees, batch, np.array([frame.token for _, frame in full]), children)
            finished = [(row, frame.parent, number) for (row, frame), number in zip(full, numbers, strict=True)]

    def step(self, state: _State, tokens: np.ndarray) -> tuple[Tensor, _State]:
        batch, tensor = state.memory.batch, state.memory.batch.tensor
        if state.features is None:
            frames, rows, seeds, later = {}, np.arange(len(tokens)), state.owners, {}
        else:
            frames = dict(self._advance(state, tokens))
            rows = np.array(list(frames), np.int64)
            seeds = np.array([frame.seeds + len(frame.done) for frame in frames.values()], np.int64)
            later = {
                place: frame.done[-1]
                for place, frame in enumerate(frames.values())
                if frame.done and self.uses_subtrees
            }
        owners, siblings = tensor(state.owners[rows]), state.subtrees[tensor(np.array([*later.values()], np.int64))]
        features = self.visit(
            state.memory,
            owners,
            state.seeds[tensor(seeds)],
            tensor(tokens[rows]),
            tensor(np.array([*later], np.int64)),
            siblings,
        )
        # A finished tree can only end, and is sure to.
        scores = torch.zeros(len(tokens), batch.n_fixed + batch.places.shape[1], device=batch.device)
        scores[tensor(rows)] = self.score(state.memory, owners, features)
        places = np.zeros(len(tokens), np.int64)
        places[rows] = np.arange(len(rows))
        return scores, state._replace(
            frames=[frames.get(row) for row in range(len(tokens))], features=features, rows=places
        )
