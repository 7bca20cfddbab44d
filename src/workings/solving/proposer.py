"""What every solver is to the rest of the package: something that proposes programs."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from workings.program import Node
from workings.text import Problem


class Candidate(NamedTuple):
    program: Node
    probability: float


class Proposal(NamedTuple):
    candidates: list[Candidate]  # the likeliest first
    answerable: float = 1.0  # the probability that the text holds what its question needs
    too_long: tuple[str, int, int] | None = None  # where it cannot be read whole: the refusal, its size, the limit
    as_published: bool = False  # scored on its first candidate, with no pooling or checks, as its paper does
    with_deduction: bool = True  # whether a deduction may stand beside its candidates


class Proposer(Protocol):
    def propose(self, problems: Sequence[Problem]) -> list[Proposal]: ...
