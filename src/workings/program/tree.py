"""The one tree that every solver proposes.

A program is one or more statements joined by `;`. A statement is an equation (`=`), a value that was asked for
(`find`), or a plain expression, whose value later statements can name as r1, r2, ...
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import TypeGuard

# A float appears only where the true value is irrational.
Value = Fraction | float


class Rejected(ValueError):
    """A program cannot be read or has no value; the message says why."""


@dataclass(frozen=True, slots=True)
class Given:
    """Points at a quantity of the text, counted from 0 and written n1, n2, ..."""

    index: int


@dataclass(frozen=True, slots=True)
class Constant:
    value: Fraction
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Unknown:
    name: str


@dataclass(frozen=True, slots=True)
class Result:
    """Names the value of an earlier plain statement, counted from 0 and written r1, r2, ..."""

    index: int


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: tuple["Node", ...]


Leaf = Given | Constant | Unknown | Result
Node = Leaf | Call


def call(function: str, *arguments: Node) -> Call:
    return Call(function, arguments)


def is_call(node: Node, *functions: str) -> TypeGuard[Call]:
    return isinstance(node, Call) and node.function in functions


def walk(node: Node) -> Iterator[Node]:
    """Every node, children before their parent."""
    if isinstance(node, Call):
        for argument in node.arguments:
            yield from walk(argument)
    yield node


def rewrite(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with `change` applied to every node, children first."""
    if isinstance(node, Call):
        node = Call(node.function, tuple(rewrite(argument, change) for argument in node.arguments))
    return change(node)


def statements(program: Node) -> list[Node]:
    if is_call(program, ";"):
        return [statement for part in program.arguments for statement in statements(part)]
    return [program]


def join(parts: Iterable[Node]) -> Node:
    return reduce(lambda left, right: call(";", left, right), parts)


def unknowns(program: Node) -> list[Unknown]:
    """In order of first appearance."""
    return list(dict.fromkeys(node for node in walk(program) if isinstance(node, Unknown)))


def asked(program: Node) -> list[Node]:
    """What the program asks for, in order: its `find`s, else all its unknowns, else its last result."""
    parts = statements(program)
    if found := [part.arguments[0] for part in parts if is_call(part, "find")]:
        return found
    if any(is_call(part, "=") for part in parts):
        return [Unknown(name) for name in sorted(unknown.name for unknown in unknowns(program))]
    return [Result(len(parts) - 1)]
