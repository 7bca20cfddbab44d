"""Reading a problem: normalising, language, numbers, units and questions."""

from workings.text.normalise import MARK
from workings.text.problem import Problem, Quantity, read

__all__ = ["MARK", "Problem", "Quantity", "read"]
