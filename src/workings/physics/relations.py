"""The direct relations of a problem, and how they are written."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from workings.program import number
from workings.text import Problem

_SHOWN = {
    "eta": "η",
    "dT": "ΔT",
    "rho": "ρ",
    "rhof": "ρ_fuel",
    "sigma": "ρ",
    "Wu": "W_out",
    "Pu": "P_out",
    "Ph": "P_heat",
}
_SHOWN |= {"Qf": "Q_fuel", "mf": "m_fuel", "Vf": "V_fuel", "h": "q_fuel", "hv": "q_fuel", "k": "electrons"}


class Variable(NamedTuple):
    role: str
    part: int = 0  # 0 is the whole circuit, or its only load; a group of parts has their digits, as in R23

    def __str__(self) -> str:
        letter, line, rest = _SHOWN.get(self.role, self.role).partition("_")
        return f"{letter}{self.part or ''}{line}{rest}"


class Assignment(NamedTuple):
    variable: Variable
    quantity: int  # which of the text's gives its value


class Group(NamedTuple):
    connection: str  # series or parallel
    members: "tuple[int | Group, ...]"


def member_number(member: "int | Group") -> int:
    return member if isinstance(member, int) else int("".join(str(member_number(inner)) for inner in member.members))


def connection_relations(group: Group, whole: int = 0) -> Iterator[str]:
    def each(role: str) -> list[str]:
        return [str(Variable(role, member_number(member))) for member in group.members]

    shared, added = ("I", "U") if group.connection == "series" else ("U", "I")
    yield " = ".join([str(Variable(shared, whole)), *each(shared)])
    yield f"{Variable(added, whole)} = {' + '.join(each(added))}"
    lead = "" if group.connection == "series" else "1/"
    yield f"{lead}{Variable('R', whole)} = {' + '.join(lead + name for name in each('R'))}"
    for member in group.members:
        if isinstance(member, Group):
            yield from connection_relations(member, member_number(member))


def value_relation(variable: Variable, problem: Problem, index: int) -> str:
    quantity = problem.quantities[index]
    if quantity.kind == "percent":
        return f"{variable} = {number(quantity.value * 100)}%"
    return f"{variable} = {number(quantity.value)} {quantity.unit or ''}".strip()


@dataclass(frozen=True)
class Relations:
    assignments: tuple[Assignment, ...]
    circuit: Group | None = None
    is_connected: bool = False  # the text speaks of series or parallel, whether or not the circuit is clear
    is_clear: bool = False  # the circuit is, and so is the part that each value and question is about
    others: tuple[tuple[str, list[int]], ...] = ()  # ratios and ranges, with their two quantities
    asked: tuple[tuple[Variable, ...], ...] = ()  # for each thing asked; "each resistor" asks for several

    def written(self, problem: Problem) -> list[str]:
        lines = [
            value_relation(variable, problem, index) for variable, index in self.assignments if variable.role != "none"
        ]
        for kind, indices in self.others:
            first, second = (problem.quantities[index] for index in indices)
            joint = " : " if kind == "ratio" else " to "
            lines.append(f"{kind} {number(first.value)}{joint}{number(second.value)} {second.unit or ''}".strip())
        return list(dict.fromkeys([*lines, *(connection_relations(self.circuit) if self.circuit else ())]))
