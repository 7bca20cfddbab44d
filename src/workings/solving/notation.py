"""How the pointer model writes a program: postfix, one statement after another, then an end token.

    x y + n1 = x n2 y * = x find <end>      is      x + y = n1; x = n2 * y; find(x)

Tokens are numbered with the fixed ones (functions, constants, unknowns) first, then one for each quantity.
"""

from collections.abc import Sequence

import numpy as np

from workings.physics.dimensions import constant_dimension
from workings.physics.facts import FACTS, fact
from workings.physics.laws import FORMULAS
from workings.program import FUNCTIONS, Constant, Given, Node, Rejected, postfix
from workings.program.parser import build_stack, parse_leaf
from workings.program.printers import token
from workings.program.tree import join, statements
from workings.solving.beam import Grammar
from workings.solving.constants import CONSTANTS
from workings.text import Problem

END = "<end>"
UNKNOWN_NAMES = "xyzw"
MAX_QUANTITIES = 40
MAX_LENGTH = 64
_MAX_DEPTH = 10


def default_tokens() -> list[str]:
    functions = [name for name in FUNCTIONS if name != ";"]
    constants = [*map(Constant, sorted(CONSTANTS)), *map(fact, FACTS)]
    return [END, *functions, *UNKNOWN_NAMES, *map(token, constants)]


def _following(depth: int, after_statement: bool, name: str) -> int:
    """A state is the number of values on the stack, doubled, plus one once a statement is complete."""
    if name == END:
        return 0 if depth == (0 if after_statement else 1) else -1
    function = FUNCTIONS.get(name)
    if function and function.apply is None:
        return 1 if depth == function.arity else -1
    arity = function.arity if function else 0
    return 2 * (depth - arity + 1) + after_statement if arity <= depth < _MAX_DEPTH + arity else -1


class Notation:
    def __init__(self, fixed: Sequence[str]) -> None:
        self.fixed = list(fixed)
        self.tokens = [*fixed, *(token(Given(index)) for index in range(MAX_QUANTITIES))]
        self._numbers = {name: number for number, name in enumerate(self.tokens)}
        self.knows_laws = any(name in FORMULAS for name in fixed)
        self.leaves = {name: parse_leaf(name) for name in fixed if name != END and name not in FUNCTIONS}
        self._constants = {
            (leaf.value, constant_dimension(leaf)): self._numbers[name]
            for name, leaf in self.leaves.items()
            if isinstance(leaf, Constant)
        }
        states = [(depth, after_statement) for depth in range(_MAX_DEPTH + 1) for after_statement in (False, True)]
        transitions = np.array([[_following(*state, name) for name in self.tokens] for state in states])
        self.grammar = Grammar(transitions, self._numbers[END])

    def write(self, program: Node) -> list[int]:
        """Raises `Rejected` for a program that the search could never find."""
        names = [name for statement in statements(program) for name in postfix(statement)] + [END]
        if len(names) > MAX_LENGTH:
            raise Rejected(f"it is longer than {MAX_LENGTH} tokens")
        state = 0
        for name in names:
            if name not in self._numbers or (state := self.grammar.transitions[state, self._numbers[name]]) < 0:
                raise Rejected(f"{name} cannot be written there")
        return [self._numbers[name] for name in names]

    def read(self, numbers: Sequence[int]) -> Node:
        return join(build_stack(self.tokens[number] for number in numbers))

    def equals(self, problem: Problem) -> list[list[int]]:
        """Groups of tokens that have the same value in a problem: repeated quantities, and a constant that matches."""
        groups: dict[tuple, list[int]] = {}
        for number, value in enumerate(problem.measures, len(self.fixed)):
            groups.setdefault(value, [self._constants[value]] if value in self._constants else []).append(number)
        return [group for group in groups.values() if len(group) > 1]
