"""The breadth-first tree decoder of Graph2Tree (Li et al. 2020)."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from workings.models.decoders.sequence import slot_scores
from workings.models.layers import Bank, Dropout, dot_attention
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Decoder, Encoded, register
from workings.models.testbed.notations import LEVEL_END, opens
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary

_ZEROS = 0  # in the bank


class _Place(NamedTuple):
    """Where one tree stands. States are numbers in the bank."""

    state: int
    parent: int  # the state that wrote this level's placeholder
    sibling: int = _ZEROS  # the last state of the level before, where both hang from the same level
    level: int = 0
    origin: int = -1  # the level that holds this one's placeholder
    queue: tuple[tuple[int, int], ...] = ()  # the waiting placeholders: state, and level


class _State(NamedTuple):
    batch: Batch
    encoded: Encoded
    bank: Bank
    owners: np.ndarray
    places: list[_Place]


@register("breadth_first")
class BreadthFirstDecoder(Decoder):
    """An LSTM writes one level of infix at a time, with a placeholder for each bracket, which waits in a queue."""

    order = "levels"

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width, self.names = settings.hidden, vocabulary.notation.tokens
        self.embedding, self.dropout = nn.Embedding(len(self.names), settings.embedding), Dropout(settings.dropout)
        self.cell = nn.LSTMCell(settings.embedding + 2 * width, width)
        self.combine, self.scores = nn.Linear(3 * width, width), nn.Linear(width, len(self.names))

    def _after(self, place: _Place, token: int) -> _Place | None:
        """None once the tree is finished."""
        if opens(self.names[token]):
            return place._replace(queue=(*place.queue, (place.state, place.level)))
        if self.names[token] != LEVEL_END:
            return place
        if not place.queue:
            return None
        (parent, origin), *rest = place.queue
        return _Place(
            parent, parent, place.state if origin == place.origin else _ZEROS, place.level + 1, origin, tuple(rest)
        )

    def _advance(self, state: _State, places: list[_Place], tokens: np.ndarray) -> list[_Place]:
        """One step of the LSTM for every row."""
        tensor, width = state.batch.tensor, self.settings.hidden
        own, parents, siblings = state.bank[tensor(np.array([place[:3] for place in places]).T.flatten())].chunk(3)
        inputs = torch.cat([self.dropout(self.embedding(tensor(tokens))), parents[:, :width], siblings[:, :width]], 1)
        first = state.bank.add(torch.cat(self.cell(inputs, own.chunk(2, 1)), 1))
        return [place._replace(state=first + row) for row, place in enumerate(places)]

    def _score(self, state: _State, owners: Tensor, hidden: Tensor) -> Tensor:
        """[row, step, hidden]. Words and the nodes of syntax each have their own attention."""
        nodes, mask, n_words = state.encoded.states[owners], state.encoded.mask[owners], state.batch.mask.shape[1]
        contexts = [
            dot_attention(hidden, nodes[:, part], mask[:, part]) for part in (slice(n_words), slice(n_words, None))
        ]
        return slot_scores(
            self.scores(self.dropout(self.combine(torch.cat([*contexts, hidden], -1)).tanh())), state.batch, owners
        )

    def start(self, batch: Batch, encoded: Encoded) -> _State:
        bank = Bank(nn.functional.pad(encoded.summary.float().repeat(1, 2), (0, 0, 1, 0)))
        return _State(
            batch, encoded, bank, np.arange(len(batch)), [_Place(row + 1, row + 1) for row in range(len(batch))]
        )

    def forward(self, batch: Batch, encoded: Encoded) -> Tensor:
        """The queue's order lets every tree take its next token in the same call; attention waits until the end."""
        state, targets = self.start(batch, encoded), [example.target for example in batch.examples]
        places, numbers = dict(enumerate(state.places)), np.zeros((len(batch), max(map(len, targets))), np.int64)
        for step in range(numbers.shape[1]):
            previous = {row: targets[row][step - 1] if step else 0 for row in places}
            places = {row: after for row, place in places.items() if (after := self._after(place, previous[row]))}
            moved = self._advance(state, [*places.values()], np.array([previous[row] for row in places]))
            places = dict(zip(places, moved, strict=True))
            numbers[list(places), step] = [place.state for place in moved]
        hidden = state.bank[batch.tensor(numbers.flatten())][:, : self.settings.hidden].unflatten(0, numbers.shape)
        owners, steps = map(batch.tensor, np.nonzero(numbers))
        scores = self._score(state, batch.tensor(state.owners), hidden)[owners, steps]
        return batch.token_loss(scores, owners, batch.tensor(np.concatenate(targets)))

    def step(self, state: _State, tokens: np.ndarray) -> tuple[Tensor, _State]:
        after = [self._after(place, token) for place, token in zip(state.places, tokens, strict=True)]
        places = self._advance(state, [one or place for one, place in zip(after, state.places, strict=True)], tokens)
        hidden = state.bank[state.batch.tensor([place.state for place in places])][:, None, : self.settings.hidden]
        scores = self._score(state, state.batch.tensor(state.owners), hidden)[:, 0]
        # A finished tree can only end, and is sure to.
        return scores * state.batch.tensor([[one is not None] for one in after]), state._replace(places=places)

    def reorder(self, state: _State, rows: np.ndarray) -> _State:
        return state._replace(owners=state.owners[rows], places=[state.places[row] for row in rows])
