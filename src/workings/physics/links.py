"""Applies the theorem graph to one problem: which law ties which of its variables."""

import re
import tomllib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from workings.physics.laws import FORMULAS
from workings.physics.relations import Group, Variable, member_number

_SHARED_BY_ALL_PARTS = ("t",)


class Link(NamedTuple):
    function: str | None  # None where the result simply is its one argument
    result: Variable
    arguments: tuple[Variable, ...]
    cost: float = 0  # beyond that of a step, for what is only assumed


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("deduction.toml").read_text("utf-8"))


def has_cue(name: str, text: str) -> bool:
    return re.search(table()["cues"][name], text) is not None


@cache
def _templates(section: str) -> list[tuple[str | None, str, tuple[str, ...]]]:
    templates: list[tuple[str | None, str, tuple[str, ...]]] = []
    for line in table()["links"][section]:
        law, *rest = line.split()
        if rest[:1] == ["="]:
            templates += [(None, law, (rest[1],)), (None, rest[1], (law,))]
            continue
        roles = dict(pair.split("=") for pair in rest)
        for name, formula in FORMULAS.items():
            if formula.law == law:
                result, *arguments = (roles.get(symbol, symbol) for symbol in (formula.result, *formula.arguments))
                templates.append((name, result, tuple(arguments)))
    return templates


def _links(section: str, variable: Callable[[str], Variable], cost: float = 0) -> list[Link]:
    return [
        Link(name, variable(result), tuple(map(variable, arguments)), cost)
        for name, result, arguments in _templates(section)
    ]


def links_of_part(section: str, part: int = 0, cost: float = 0) -> list[Link]:
    return _links(section, lambda role: Variable(role, 0 if role in _SHARED_BY_ALL_PARTS else part), cost)


def joints(group: Group, whole: int = 0) -> Iterator[tuple[str, int, int, int]]:
    """The connection, the pair's own number and its members'. Three resistors are a pair of a pair and a third."""
    *rest, last = group.members
    first = rest[0] if len(rest) == 1 else Group(group.connection, tuple(rest))
    yield group.connection, whole, member_number(first), member_number(last)
    for member in (first, last):
        if isinstance(member, Group):
            yield from joints(member, member_number(member))


def links_of_joint(connection: str, whole: int, first: int, second: int) -> list[Link]:
    def variable(role: str, one: int, other: int) -> Variable:
        return Variable(role[0], {"": whole, "1": one, "2": other}[role[1:]])

    return _links(connection, lambda role: variable(role, first, second)) + _links(
        connection, lambda role: variable(role, second, first)
    )


def parts_of(circuit: Group | None) -> list[int]:
    """Every part and every group, the whole circuit first."""
    return [0, *(part for _, _, *members in (joints(circuit) if circuit else ()) for part in members)]
