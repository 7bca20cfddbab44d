"""DC electricity: the theorem graph, the semantic model pool, and deduction from the two."""

from workings.physics.laws import FORMULAS, LAWS

__all__ = ["FORMULAS", "LAWS"]
