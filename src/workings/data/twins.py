"""Finds problems that repeat or paraphrase one another."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from workings.data.rows import Row
from workings.text import MARK, Problem

# Shares of terms in common (Jaccard). The same numbers and answer make a far looser wording suspect.
_SAME_WORDING = 0.7
_SAME_STORY = 0.2

_TERM = re.compile(rf"[a-z]+|[^\W\d_]|{MARK}")


def _terms(problem: Problem) -> list[str]:
    return _TERM.findall(problem.masked)


def _similarity(left: frozenset[object], right: frozenset[object]) -> float:
    shared = len(left & right)
    return shared / (len(left) + len(right) - shared or 1)


def _numbers(problem: Problem) -> frozenset[object]:
    return frozenset(value for value in problem.values if value != 1)


class TwinIndex:
    def __init__(self, held_out: Sequence[tuple[Row, Problem]]) -> None:
        self._pairs: list[frozenset[object]] = [frozenset(pairwise(_terms(problem))) for _, problem in held_out]
        self._frequency = Counter(pair for pairs in self._pairs for pair in pairs)
        self._by_rare_pair = defaultdict(list)
        self._by_numbers = defaultdict(list)
        for (row, problem), pairs in zip(held_out, self._pairs, strict=True):
            for pair in self._rarest(pairs):
                self._by_rare_pair[pair].append(pairs)
            self._by_numbers[_numbers(problem)].append((row.answers or (), frozenset(_terms(problem))))

    def _rarest(self, pairs: frozenset[object]) -> list[object]:
        """Two sets this similar must share one of their few rarest members, so only those are indexed."""
        needed = len(pairs) - math.ceil(_SAME_WORDING * len(pairs)) + 1
        return sorted(pairs, key=lambda pair: (self._frequency[pair], pair))[:needed]

    def has_twin(self, row: Row, problem: Problem) -> bool:
        terms = _terms(problem)
        pairs: frozenset[object] = frozenset(pairwise(terms))
        alike = {other for pair in self._rarest(pairs) for other in self._by_rare_pair.get(pair, ())}
        if any(_similarity(pairs, other) >= _SAME_WORDING for other in alike):
            return True
        return any(
            _similarity(frozenset(terms), other) >= (_SAME_STORY if _close(row.answers, answers) else 2 * _SAME_STORY)
            for answers, other in self._by_numbers.get(_numbers(problem), ())
        )


def _close(left: Sequence[float] | None, right: Sequence[float]) -> bool:
    return any(math.isclose(one, other, rel_tol=1e-3) for one in left or () for other in right)
