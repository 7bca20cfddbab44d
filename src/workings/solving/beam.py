"""Beam search over many problems at once, for any decoder and any grammar."""

import math
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

State = TypeVar("State")

# A hypothesis this much less likely than its problem's best cannot change the answer or its confidence.
_HOPELESS = math.log(1e-3)


class Decoder(Protocol[State]):
    """A state has one row for each live hypothesis, and stays on the decoder's own device."""

    def start(self) -> State:
        """One row for each problem."""

    def step(self, state: State, tokens: np.ndarray) -> tuple[np.ndarray, State]:
        """Takes each row's last token, and gives the log-probabilities of its next one."""

    def reorder(self, state: State, rows: np.ndarray) -> State: ...


@dataclass(frozen=True)
class Grammar:
    """A finite automaton that starts in state 0."""

    transitions: np.ndarray  # [state, token] -> the next state, or -1 where the token may not come
    end: int  # closes a sequence, and is also fed to the decoder to open one


def beam_search(
    decoder: Decoder[State], grammar: Grammar, n_problems: int, width: int, max_length: int
) -> list[list[tuple[list[int], float]]]:
    """For each problem, its finished token sequences with their probabilities, the likeliest first."""
    finished: list[list[tuple[list[int], float]]] = [[] for _ in range(n_problems)]
    best_finished = np.full(n_problems, -np.inf)
    owners, scores, places = np.arange(n_problems), np.zeros(n_problems), np.zeros(n_problems, np.int64)
    history = np.full((n_problems, 1), grammar.end)
    state = decoder.start()
    for _ in range(max_length):
        log_probabilities, state = decoder.step(state, history[:, -1])
        following = grammar.transitions[places, : log_probabilities.shape[1]]
        totals = np.where(following >= 0, scores[:, None] + log_probabilities, -np.inf)

        best = best_finished.copy()
        np.maximum.at(best, owners, totals.max(axis=1))
        rows, tokens = np.nonzero(totals > (best[owners] + _HOPELESS)[:, None])
        order = np.lexsort((-totals[rows, tokens], owners[rows]))
        ordered_owners = owners[rows[order]]
        kept = order[np.arange(len(order)) - np.searchsorted(ordered_owners, ordered_owners) < width]
        rows, tokens = rows[kept], tokens[kept]

        ended = tokens == grammar.end
        for row in rows[ended]:
            finished[owners[row]].append((history[row, 1:].tolist(), math.exp(totals[row, grammar.end])))
        np.maximum.at(best_finished, owners[rows[ended]], totals[rows[ended], grammar.end])
        rows, tokens = rows[~ended], tokens[~ended]
        if not len(rows):
            break
        owners, scores, places = owners[rows], totals[rows, tokens], following[rows, tokens]
        history = np.column_stack([history[rows], tokens])
        state = decoder.reorder(state, rows)
    return [sorted(sequences, key=lambda sequence: -sequence[1]) for sequences in finished]
