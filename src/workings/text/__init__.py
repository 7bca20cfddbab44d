"""Reading a problem: normalising, language, numbers, units and questions."""

from workings.text.normalise import MARK
from workings.text.problem import Problem, Quantity
from workings.text.reading import read

__all__ = ["MARK", "Problem", "Quantity", "read"]
