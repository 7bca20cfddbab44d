"""Runs a program exactly. Whatever has no value raises `Rejected`, quickly."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from workings.program.functions import FUNCTIONS, bounded
from workings.program.linear import Line, solve_linear
from workings.program.polynomials import Polynomial, Ratio, degree
from workings.program.tree import (
    Call,
    Constant,
    Given,
    Node,
    Rejected,
    Result,
    Unknown,
    Value,
    asked,
    is_call,
    statements,
    unknowns,
)

MAX_UNKNOWNS = 12


class Operation(NamedTuple):
    node: Call
    value: Value


@dataclass(frozen=True)
class Outcome:
    answers: tuple[Value, ...]
    operations: tuple[Operation, ...]  # every function that was applied, in order
    unknowns: Mapping[str, Value] = field(default_factory=dict)
    working: tuple[Line, ...] = ()  # how the equations were solved
    other_roots: tuple[Mapping[str, Value], ...] = ()
    ambiguous: bool = False  # another root makes as much sense and gives other answers


class _Pass:
    """One pass over the statements, with the unknowns bound either to values or to symbols (`Ratio`)."""

    def __init__(self, program: Node, givens: Sequence[Value], bound: Mapping[str, Any]) -> None:
        self.givens, self.bound = givens, bound
        self.results: list[Any] = []
        self.operations: list[Operation] = []
        self.equations: list[list[Any]] = []
        for statement in statements(program):
            if is_call(statement, "="):
                self.equations.append([self.value(side) for side in statement.arguments])
            elif not is_call(statement, "find"):
                self.results.append(self.value(statement))

    def value(self, node: Node) -> Any:
        match node:
            case Constant(value):
                return bounded(value)
            case Given(index):
                if index >= len(self.givens):
                    raise Rejected(f"the text has no quantity n{index + 1}")
                return bounded(self.givens[index])
            case Result(index):
                if index >= len(self.results):
                    raise Rejected(f"r{index + 1} is used before it is computed")
                return self.results[index]
            case Unknown(name):
                if name not in self.bound:
                    raise Rejected(f"no equation fixes {name}")
                return self.bound[name]
        function = FUNCTIONS[node.function]
        if function.apply is None:
            raise Rejected(f"{function.name} cannot stand inside an expression")
        operands = tuple(self.value(argument) for argument in node.arguments)
        if any(isinstance(operand, Ratio) for operand in operands):
            if not function.algebraic:
                raise Rejected(f"an equation cannot have an unknown under {function.name}")
            left, right = map(Ratio.of, operands)
            return left**right if function.name == "^" else function.apply(left, right)
        computed = bounded(function.apply(*operands))
        self.operations.append(Operation(node, computed))
        return computed


def _outcome(program: Node, givens: Sequence[Value], root: Mapping[str, Value]) -> Outcome:
    numeric = _Pass(program, givens, root)
    answers = tuple(numeric.value(node) for node in asked(program))
    return Outcome(answers, tuple(numeric.operations), root)


def _oddness(outcome: Outcome) -> tuple[int, int, int]:
    """Lower makes more sense: unknowns are positive, and so is what remains of a length after a cut."""
    values = outcome.unknowns.values()
    differences = [operation.value for operation in outcome.operations if operation.node.function == "-"]
    return (
        sum(value < 0 for value in values),
        sum(value < 0 for value in differences),
        sum(not value for value in values),
    )


def _best_root(program: Node, givens: Sequence[Value], rows: list[Polynomial], names: list[str]) -> Outcome:
    from workings.program.nonlinear import solve_nonlinear

    outcomes = []
    for root in solve_nonlinear(rows, names):
        with suppress(ZeroDivisionError):  # clearing denominators can bring in false roots
            outcomes.append(_outcome(program, givens, root))
    if not outcomes:
        raise Rejected("the equations have no real solution")
    best, *others = sorted(outcomes, key=lambda outcome: (_oddness(outcome), [*map(abs, outcome.answers)]))
    return replace(
        best,
        working=tuple(Line("collect", (), row) for row in rows),
        other_roots=tuple(other.unknowns for other in others),
        ambiguous=any(
            _oddness(other) == _oddness(best) and sorted(other.answers) != sorted(best.answers) for other in others
        ),
    )


def _solve(program: Node, givens: Sequence[Value]) -> Outcome:
    names = sorted(unknown.name for unknown in unknowns(program))
    if not 0 < len(names) <= MAX_UNKNOWNS:
        raise Rejected(f"equations need from 1 to {MAX_UNKNOWNS} unknowns")
    symbolic = _Pass(program, givens, {name: Ratio.unknown(name) for name in names})
    rows = [(Ratio.of(left) - Ratio.of(right)).above for left, right in symbolic.equations]
    if any(degree(row) > 1 for row in rows):
        return _best_root(program, givens, rows, names)
    root, working = solve_linear(rows, names)
    return replace(_outcome(program, givens, {name: bounded(root[name]) for name in names}), working=tuple(working))


def evaluate(program: Node, givens: Sequence[Value] = ()) -> Outcome:
    """`givens` are the values of the text's quantities, in order."""
    try:
        if any(is_call(statement, "=") for statement in statements(program)):
            return _solve(program, givens)
        return _outcome(program, givens, {})
    except ZeroDivisionError:
        raise Rejected("it divides by zero") from None
    except OverflowError:
        raise Rejected("a value is too large") from None
