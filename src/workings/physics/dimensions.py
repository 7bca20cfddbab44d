"""Gives every node of a program its dimension, and rejects a program whose dimensions do not fit."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from workings.physics.facts import facts_for
from workings.physics.laws import FORMULAS, SYMBOLS, formulas_for
from workings.program import Call, Constant, Given, Node, Rejected
from workings.program.tree import asked, is_call, walk
from workings.text import Problem
from workings.text.electrical import cue
from workings.text.measures import Dimension, kinds, multiply, parse_unit
from workings.text.problem import Ask

_KEEPS_THE_DIMENSION = ("+", "-", "min", "max")


def symbol_dimension(symbol: str) -> Dimension:
    return kinds()[SYMBOLS[symbol]["kind"]].dimension


@cache
def signature(name: str) -> tuple[tuple[Dimension, ...], Dimension]:
    """The dimensions of a formula's arguments, and of its result."""
    return tuple(map(symbol_dimension, FORMULAS[name].arguments)), symbol_dimension(FORMULAS[name].result)


def applied(function: str, operands: Sequence[Dimension]) -> Dimension | None:
    """None where the function cannot take operands of these dimensions."""
    if function in FORMULAS:
        wanted, result = signature(function)
        return result if tuple(operands) == wanted else None
    if function in ("*", "/"):
        return multiply(operands[0], operands[1], 1 if function == "*" else -1)
    if function in _KEEPS_THE_DIMENSION:
        return operands[0] if operands[0] == operands[1] else None
    return None if any(operands) else ()


def constant_dimension(constant: Constant) -> Dimension:
    if not constant.unit:
        return ()
    if not (unit := parse_unit(constant.unit)):
        raise Rejected(f"{constant.unit} is not a unit")
    return unit.dimension


def dimension_of(node: Node, problem: Problem) -> Dimension:
    """For a program that has been inlined."""
    if isinstance(node, Given) and node.index < len(problem.quantities):
        return problem.quantities[node.index].measure.dimension
    if isinstance(node, Constant):
        return constant_dimension(node)
    if not isinstance(node, Call):
        raise Rejected("an electrical problem is solved by formulas, without unknowns")
    operands = [dimension_of(argument, problem) for argument in node.arguments]
    if node.function == "^" and isinstance(exponent := node.arguments[1], Constant):
        powers = [(base, power * exponent.value) for base, power in operands[0]]
        if all(Fraction(power).denominator == 1 for _, power in powers):
            return tuple((base, int(power)) for base, power in powers if power)
    if (dimension := applied(node.function, operands)) is None:
        raise Rejected("its units do not fit together")
    return dimension


def wanted_values(program: Node) -> list[Node]:
    """The trees of the values that an inlined program gives."""
    return asked(program) if is_call(program, ";", "find", "=") else [program]


def asks_for(problem: Problem, n_values: int) -> tuple[Ask, ...]:
    """ "The voltage across each resistor" asks for as many values as there are parts."""
    is_plural = len(problem.asks) == 1 and cue("each").search(problem.questions[0])
    return problem.asks * n_values if is_plural else problem.asks


def check_lawful(program: Node, problem: Problem) -> None:
    """The program, inlined, gives what was asked, by laws and facts that the text gives a reason for."""
    dimensions = [dimension_of(node, problem) for node in wanted_values(program)]
    if len(dimensions) != len(asks := asks_for(problem, len(dimensions))):
        raise Rejected("it does not give one value for each thing asked")
    if any(ask.kind and ask.unit.dimension != found for ask, found in zip(asks, dimensions, strict=True)):
        raise Rejected("it does not give the kind of quantity that is asked for")
    facts, formulas = facts_for(problem), formulas_for(problem.text)
    for node in walk(program):
        if isinstance(node, Constant) and node.unit and node not in facts:
            raise Rejected("it assumes a value that the problem does not give")
        if isinstance(node, Call) and node.function in FORMULAS and node.function not in formulas:
            raise Rejected("it uses a law that does not apply")
