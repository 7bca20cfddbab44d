"""Intervals and tests over problems. A problem's score is its mean over the seeds."""

from collections.abc import Sequence
from math import comb, sqrt
from statistics import NormalDist, fmean

_Z = NormalDist().inv_cdf(0.975)


def interval(scores: Sequence[float]) -> tuple[float, float]:
    """Wilson's 95% interval. Seeds add no problems, so they do not narrow it."""
    share, spread = fmean(scores), _Z**2 / len(scores)
    half = _Z * sqrt(share * (1 - share) / len(scores) + spread / (4 * len(scores)))
    return (share + spread / 2 - half) / (1 + spread), (share + spread / 2 + half) / (1 + spread)


def sign_test(first: Sequence[float], second: Sequence[float]) -> tuple[int, int, float]:
    """On how many problems each is better, and the exact two-sided p. With one seed this is McNemar's test."""
    wins = sum(one > other for one, other in zip(first, second, strict=True))
    losses = sum(one < other for one, other in zip(first, second, strict=True))
    tail = sum(comb(wins + losses, count) for count in range(min(wins, losses) + 1))
    return wins, losses, min(1.0, 2 * tail / 2 ** (wins + losses))
