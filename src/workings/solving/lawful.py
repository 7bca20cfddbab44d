"""Keeps the search to programs that fit a problem: no law in arithmetic, and in electricity the right dimensions."""

from functools import cache

import numpy as np

from workings.physics.dimensions import applied, constant_dimension
from workings.physics.facts import facts_for
from workings.physics.laws import FORMULAS, formulas_for
from workings.program import FUNCTIONS, Constant
from workings.solving.notation import END, Notation
from workings.text import Problem
from workings.text.measures import Dimension

Stack = tuple[int, tuple[Dimension, ...]]  # how many asked values are done, and the dimensions of the waiting ones
EMPTY: Stack = (0, ())
_MAX_ARITY = 3


@cache
def _applicable(notation: Notation, top: tuple[Dimension, ...]) -> np.ndarray:
    """Which functions can take the values on top of a stack; all other tokens pass."""
    allowed = np.ones(len(notation.tokens), bool)
    for number, name in enumerate(notation.fixed):
        if (function := FUNCTIONS.get(name)) and function.apply:
            allowed[number] = function.arity <= len(top) and applied(name, top[len(top) - function.arity :]) is not None
    return allowed


@cache
def arithmetic_tokens(notation: Notation) -> np.ndarray:
    leaves = [notation.leaves.get(name) for name in notation.tokens]
    has_unit = [isinstance(leaf, Constant) and leaf.unit is not None for leaf in leaves]
    return ~(np.array(has_unit) | np.array([name in FORMULAS for name in notation.tokens]))


class Lawful:
    """The tokens that may come next in one electrical problem."""

    def __init__(self, notation: Notation, problem: Problem) -> None:
        self.notation = notation
        self.wanted = [ask.unit.dimension if ask.kind else None for ask in problem.asks]
        facts, formulas = facts_for(problem), set(formulas_for(problem.text))
        self.dimensions = {
            number: one.measure.dimension for number, one in enumerate(problem.quantities, len(notation.fixed))
        }
        self.base = np.ones(len(notation.tokens), bool)
        for number, name in enumerate(notation.fixed):
            leaf = notation.leaves.get(name)
            if isinstance(leaf, Constant) and (not leaf.unit or leaf in facts):
                self.dimensions[number] = constant_dimension(leaf)
            elif leaf or name == "=" or (name in FORMULAS and name not in formulas):
                self.base[number] = False
        self.find, self.end = notation.fixed.index("find"), notation.fixed.index(END)

    def after(self, stack: Stack, token: int) -> Stack:
        done, waiting = stack
        if token == self.end:
            return stack
        if token == self.find:
            return done + 1, ()
        if token in self.dimensions:
            return done, (*waiting, self.dimensions[token])
        function = FUNCTIONS[self.notation.fixed[token]]
        kept = len(waiting) - function.arity
        return done, (*waiting[:kept], applied(function.name, waiting[kept:]) or ())

    def allowed(self, stack: Stack) -> np.ndarray:
        done, waiting = stack
        allowed = self.base & _applicable(self.notation, waiting[-_MAX_ARITY:])
        is_answer = len(waiting) == 1 and done < len(self.wanted) and self.wanted[done] in (None, waiting[0])
        allowed[self.find] = is_answer and len(self.wanted) > 1
        allowed[self.end] = is_answer if len(self.wanted) == 1 else done == len(self.wanted)
        return allowed
