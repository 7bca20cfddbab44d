"""What the pointer model's encoder is given: word pieces, and for each quantity its size and rank, not its digits."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from workings.solving.notation import MAX_QUANTITIES
from workings.text import MARK, Problem, Quantity

MAX_PIECES = 384
_WHOLE_BOUNDS = (0, 1, 2, 3, 4, 5, 10, 100, 101, 1000)
_OTHER_SIZES = ("small percent", "large percent", "fraction", "small decimal", "large decimal")

# 0 is for pieces that are not quantities.
N_SIZES = 1 + len(_OTHER_SIZES) + len(_WHOLE_BOUNDS) + 1
N_RANKS = 1 + MAX_QUANTITIES


class Features(NamedTuple):
    pieces: np.ndarray  # [3, piece]: its number in the vocabulary, its size, its rank
    places: np.ndarray  # [quantity]: which piece stands for it


def _size(quantity: Quantity) -> int:
    if quantity.kind == "percent":
        name = "small percent" if quantity.value < 1 else "large percent"
    elif quantity.value.denominator == 1 or quantity.value < 0:
        return 1 + len(_OTHER_SIZES) + bisect_right(_WHOLE_BOUNDS, quantity.value)
    elif quantity.value > 1:
        name = "large decimal"
    else:
        name = "fraction" if quantity.kind == "fraction" else "small decimal"
    return 1 + _OTHER_SIZES.index(name)


def _sizes_and_ranks(problem: Problem) -> list[list[int]]:
    descending = sorted(set(problem.values), reverse=True)
    ranks = {value: rank for rank, value in enumerate(descending, 1)}
    return [[_size(quantity) for quantity in problem.quantities], [ranks[value] for value in problem.values]]


def features(tokenizer: Tokenizer, problems: Sequence[Problem]) -> list[Features]:
    mark = tokenizer.token_to_id(MARK)
    made = []
    for problem in problems:
        numbers = tokenizer.encode(problem.masked).ids
        pieces = np.zeros((3, len(numbers)), np.int32)
        pieces[0] = numbers
        places = np.flatnonzero(pieces[0] == mark)
        pieces[1:, places] = _sizes_and_ranks(problem)
        made.append(Features(pieces, places))
    return made


def limit_passed(made: Features) -> tuple[str, int, int] | None:
    if len(made.places) > MAX_QUANTITIES:
        return "too_many_numbers", len(made.places), MAX_QUANTITIES
    if made.pieces.shape[1] > MAX_PIECES:
        return "too_many_pieces", made.pieces.shape[1], MAX_PIECES
    return None


def pad(arrays: Sequence[np.ndarray], fill: float = 0) -> np.ndarray:
    """Stacks arrays that differ in the length of their first axis."""
    stacked = np.full((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), fill, arrays[0].dtype)
    for row, array in zip(stacked, arrays, strict=True):
        row[: len(array)] = array
    return stacked
