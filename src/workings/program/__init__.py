"""Programs: the tree, its functions, parser, printers, exact evaluator and canonical form."""

from workings.program.evaluator import Outcome, evaluate
from workings.program.forms import canonical, inline
from workings.program.functions import FUNCTIONS
from workings.program.parser import parse, parse_postfix, parse_prefix
from workings.program.printers import infix, number, postfix, prefix
from workings.program.tree import Call, Constant, Given, Node, Rejected, Result, Unknown, Value

__all__ = [
    "FUNCTIONS", "Call", "Constant", "Given", "Node", "Outcome", "Rejected", "Result", "Unknown", "Value",
    "canonical", "evaluate", "infix", "inline", "number", "parse", "parse_postfix", "parse_prefix", "postfix", "prefix",
]  # fmt: skip
