"""The orders in which a decoder may write a program, each with its grammar. A system is one tree, joined by `;`."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from workings.program import (
    FUNCTIONS,
    Given,
    Node,
    Rejected,
    infix,
    parse,
    parse_postfix,
    parse_prefix,
    postfix,
    prefix,
)
from workings.program.printers import token
from workings.solving.beam import Grammar
from workings.solving.notation import END, MAX_LENGTH, MAX_QUANTITIES

LEVEL_END = "<level end>"
_MOST_OPEN = 12  # brackets, waiting operands or waiting levels


def arity(name: str) -> int:
    return FUNCTIONS[name].arity if name in FUNCTIONS else 0


def opens(name: str) -> bool:
    """A bracket, or a function's name with its bracket. Breadth-first, it is the placeholder for what is inside."""
    return name.endswith("(")


def _infix_tokens(program: Node) -> list[str]:
    leaves: list[str] = []

    def hold(leaf: Node) -> str:  # so that no sign or unit inside a constant is split
        leaves.append(token(leaf))
        return "@"

    written = infix(program, hold).replace("(", "( ").replace(")", " )").replace(",", " ,").replace(";", " ;").split()
    held = iter(leaves)
    return [next(held) if name == "@" else name for name in written]


def _parse_infix(names: Sequence[str]) -> Node:
    return parse(" ".join(f"({name})" if len(name) > 1 and name[0] in "-0123456789" else name for name in names))


def _level_tokens(program: Node) -> list[str]:
    written, queue = [], deque([_infix_tokens(program)])
    while queue:
        depth = 0
        for name in queue.popleft():
            depth -= name == ")"
            if depth:
                queue[-1].append(name)
            elif name != ")":
                written.append(name)
                queue += [[]] * opens(name)
            depth += opens(name)
        written.append(LEVEL_END)
    return written


def _parse_levels(names: Sequence[str]) -> Node:
    levels: list[list[Any]] = [[]]
    current = 0
    for name in names:
        if name == LEVEL_END:
            current += 1
            continue
        levels[current].append(name)
        if opens(name):
            levels.append([])
            levels[current] += [levels[-1], ")"]

    def flat(level: list[Any]) -> list[str]:
        return [name for item in level for name in (flat(item) if isinstance(item, list) else [item])]

    return _parse_infix(flat(levels[0]))


def _after_prefix(missing: int, name: str) -> int | None:
    if name == END or not missing:
        return 0 if name == END and not missing else None
    return missing + arity(name) - 1 if missing + arity(name) <= _MOST_OPEN else None


def _after_postfix(depth: int, name: str) -> int | None:
    if name == END:
        return 0 if depth == 1 else None
    return depth - arity(name) + 1 if arity(name) <= depth < _MOST_OPEN + arity(name) else None


def _joins(name: str) -> bool:
    return name == "," or arity(name) > 0


def _after_infix(state: tuple[int, bool], name: str) -> tuple[int, bool] | None:
    """DNS's five rules, with brackets counted so that (( and )) stay possible."""
    depth, has_operand = state
    if not has_operand:
        if opens(name):
            return (depth + 1, False) if depth < _MOST_OPEN else None
        return None if _joins(name) or name in (")", END) else (depth, True)
    if name in (")", ","):
        return (depth - (name == ")"), name == ")") if depth else None
    if name in (END, "=", ";"):
        return None if depth else (0, False)
    return (depth, False) if _joins(name) else None


def _after_level(state: tuple[int, bool], name: str) -> tuple[int, bool] | None:
    """The state counts the levels that are not finished."""
    levels, has_operand = state
    if name == END or not levels:
        return state if name == END and not levels else None
    if name == LEVEL_END or _joins(name):
        return (levels - (name == LEVEL_END), False) if has_operand else None
    return None if has_operand or levels > _MOST_OPEN else (levels + opens(name), True)


class Order(NamedTuple):
    write: Callable[[Node], list[str]]
    read: Callable[[Sequence[str]], Node]
    start: Hashable
    after: Callable[[Any, str], Hashable | None]


ORDERS = {
    "prefix": Order(prefix, parse_prefix, 1, _after_prefix),
    "postfix": Order(postfix, parse_postfix, 0, _after_postfix),
    "infix": Order(_infix_tokens, _parse_infix, (0, False), _after_infix),
    "levels": Order(_level_tokens, _parse_levels, (1, False), _after_level),
}


class Notation:
    """Tokens are numbered: the end, the functions, the other fixed tokens, then one for each quantity."""

    def __init__(self, order: str, names: Sequence[str]) -> None:
        self.order = ORDERS[order]
        self.fixed = [END, *sorted(set(names) - {END}, key=lambda name: (not arity(name), name))]
        self.tokens = [*self.fixed, *(token(Given(index)) for index in range(MAX_QUANTITIES))]
        self.numbers = {name: number for number, name in enumerate(self.tokens)}
        self.arities = [arity(name) for name in self.tokens]
        self.first_leaf = 1 + sum(map(bool, self.arities))
        states, rows = [self.order.start], []
        for state in states:  # which grows as new states are reached
            following = [self.order.after(state, name) for name in self.tokens]
            states += dict.fromkeys(one for one in following if one is not None and one not in states)
            rows.append([-1 if one is None else states.index(one) for one in following])
        self.grammar = Grammar(np.array(rows), 0)

    def write(self, program: Node) -> list[int]:
        """Without the end token. Raises `Rejected` for a program that the search could never find."""
        names, state = self.order.write(program), 0
        if len(names) >= MAX_LENGTH:
            raise Rejected(f"it is longer than {MAX_LENGTH} tokens")
        for name in [*names, END]:
            if name not in self.numbers or (state := self.grammar.transitions[state, self.numbers[name]]) < 0:
                raise Rejected(f"{name} cannot be written there")
        return [self.numbers[name] for name in names]

    def read(self, numbers: Sequence[int]) -> Node:
        return self.order.read([self.tokens[number] for number in numbers])
