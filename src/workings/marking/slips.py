"""Explains a wrong answer by changing one thing in the solution's program and running it again."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache

from workings.marking.amounts import Amount
from workings.marking.compare import conversions
from workings.marking.key import Key, Target
from workings.marking.result import Finding
from workings.marking.rounding import closeness
from workings.physics.forms import to_plain
from workings.program import Call, Constant, Given, Node, Rejected, Unknown, evaluate, infix, inline, number
from workings.program.tree import call, is_call, unknowns, walk
from workings.text.conversions import ratios

_OPERATIONS = ("+", "-", "*", "/")
_ONE = Constant(Fraction(1))
_OTHER_WAY = {"ceil": "floor", "floor": "ceil"}
# A longer program has so many possible slips that one of them fits almost any number.
_MOST_OPERATIONS = 8
_MOST_CROWDED = Fraction(1, 4)
_NOT_CONVERTED = Finding("wrong", "unit_not_converted")


def _written(node: Call, key: Key) -> str:
    """One operation, with the values of its operands: 12 − 7."""
    values = [evaluate(argument, key.problem.values).answers[0] for argument in node.arguments]
    return infix(Call(node.function, tuple(Unknown(number(value)) for value in values)), textbook=True)


def _converts(node: Node, key: Key) -> bool:
    return isinstance(node, Constant) and node.value != 1 and node.value in ratios(key.units_in_play, key.units_in_play)


def _changes(node: Call, key: Key) -> Iterator[tuple[Node, Finding]]:
    """What a pupil might do in place of one operation."""
    if node.function in _OTHER_WAY:
        yield node.arguments[0], Finding("wrong", "not_whole")
        yield Call(_OTHER_WAY[node.function], node.arguments), Finding("wrong", "rounded_wrong_way")
    if node.function not in _OPERATIONS:
        return
    (left, right), needed = node.arguments, _written(node, key)
    for name in _OPERATIONS:
        for other in dict.fromkeys([call(name, left, right), *([call(name, right, left)] if name in "-/" else [])]):
            if other != node and not (name in "*/" and _ONE in node.arguments):  # × 1 is only a step left out
                slip = "operands_reversed" if name == node.function else "operation_swapped"
                yield other, Finding("wrong", slip, (_written(other, key), needed))
    for kept, dropped in [(left, right), *([(right, left)] if node.function in "+*" else [])]:
        is_conversion = node.function in "*/" and _converts(dropped, key)
        yield kept, _NOT_CONVERTED if is_conversion else Finding("wrong", "step_left_out", (needed,))
    if node.function == "-" and left == _ONE:  # the discount, for the price after it
        yield right, Finding("wrong", "step_left_out", (needed,))


def _with(program: Node, old: Node, new: Node) -> Node:
    """From the top down: `rewrite` would change 20 + 2 + 2 twice."""
    if program == old:
        return new
    if isinstance(program, Call):
        return Call(program.function, tuple(_with(argument, old, new) for argument in program.arguments))
    return program


def _unconverted(program: Node, nodes: list[Node], key: Key) -> Iterator[Node]:
    """Electricity computes in SI units. A pupil may take one value as it is written, or all of them and the result."""
    all_as_written = program
    for node in nodes:
        if isinstance(node, Given) and (given := key.problem.quantities[node.index]).measure.factor != 1:
            yield _with(program, node, Constant(given.value))
            all_as_written = _with(all_as_written, node, Constant(given.value))
    if all_as_written != program and len(key.targets) == 1 and key.targets[0].units and not unknowns(program):
        yield call("*", all_as_written, Constant(key.targets[0].units[0].factor))


def _slipped_programs(program: Node, key: Key) -> Iterator[tuple[Node, Finding]]:
    nodes = list(dict.fromkeys(walk(program)))
    yield from ((slipped, _NOT_CONVERTED) for slipped in _unconverted(program, nodes, key))
    if sum(is_call(node, *_OPERATIONS) for node in nodes) > _MOST_OPERATIONS:
        return
    for node in nodes:
        if not isinstance(node, Call):
            continue
        if not unknowns(program):
            for other, finding in _changes(node, key):
                # Copying a number out of the problem is not leaving out a step.
                if isinstance(slipped := _with(program, node, other), Call) or finding.cause != "step_left_out":
                    yield slipped, finding
        elif key.in_symbols and node.function in ("+", "-"):  # for a story, the pupil's equation may be another one
            other = Call("+" if node.function == "-" else "-", node.arguments)
            yield _with(program, node, other), Finding("wrong", "sign_not_changed")


@lru_cache(maxsize=256)
def _outcomes(key: Key) -> list[tuple[list[Target], Finding]]:
    if not key.program:
        return []
    try:
        programs = list(_slipped_programs(inline(to_plain(key.program)), key))
    except Rejected:
        return []
    return [(targets, finding) for program, finding in programs if (targets := key.rerun(program))]


def _could_be_chance(given: Fraction, right: Fraction, outcomes: set[Fraction]) -> bool:
    """Miscounting by one explains a whole number as well as any slip, and among small ones some slip always fits."""
    if given.denominator != 1 or right.denominator != 1:
        return False
    reach = 2 * max(abs(given), abs(right))
    crowd = sum(value.denominator == 1 and 0 <= value <= reach and value != right for value in outcomes)
    return abs(given - right) <= 1 or crowd > _MOST_CROWDED * reach


def find_slip(amount: Amount, place: int, key: Key) -> Finding | None:
    """The slip that gives `amount` for the target at `place`, provided that no other does."""
    target = key.targets[place]
    ways = conversions(amount, target, key)
    factor = next((factor for factor, remark in ways.items() if not remark or remark.verdict == "right"), None)
    if factor is None:
        return None
    outcomes = [(targets[place], finding) for targets, finding in _outcomes(key)]
    enough = ("exact", "rounded") if len(amount.figures) > 2 else ("exact",)
    fitting = {finding for slipped, finding in outcomes if closeness(amount, factor, slipped, key) in enough}
    if _NOT_CONVERTED in fitting or any(
        ratio != 1 and amount.value * factor * ratio == target.value
        for ratio in ratios(key.units_in_play, target.units)
    ):
        return _NOT_CONVERTED
    if len(fitting) != 1:
        return None
    (slip,), values = fitting, {slipped.value for slipped, _ in outcomes}
    is_chance = slip.cause != "rounded_wrong_way" and _could_be_chance(amount.value * factor, target.value, values)
    return None if is_chance else slip
