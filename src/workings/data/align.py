"""Rewrites a row's equation, written over literal numbers, as a program that points at the text's quantities."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from workings.data.accuracy import agrees, is_right, same_values
from workings.data.align_electrical import lawful_readings
from workings.data.rows import Row
from workings.program import FUNCTIONS, Call, Constant, Given, Node, Rejected, Unknown, evaluate, inline, parse
from workings.program.forms import without_ones
from workings.program.tree import call, is_call, rewrite, unknowns, walk
from workings.solving.constants import CONSTANTS
from workings.solving.notation import UNKNOWN_NAMES
from workings.text import Problem

_ROUNDING = 5e-3  # datasets often round their answers
_ONE, _HUNDRED, _HUNDREDTH = (Constant(Fraction(value)) for value in ("1", "100", "0.01"))
_SCALES = (Fraction(1, 100), 10**4, 10**6, 10**8)
_CONVERSIONS = [Constant(Fraction(factor)) for factor in (100, 1000, 60, 12, 10000)]


def _literal_value(node: Node) -> Fraction | None:
    if isinstance(node, Constant):
        return node.value
    if is_call(node, "+", "*", "/") and all(isinstance(argument, Constant) for argument in node.arguments):
        left, right = map(_literal_value, node.arguments)
        apply = FUNCTIONS[node.function].apply
        return apply(left, right) if apply and right else None
    return None


class _Aligner:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.places: dict[Fraction, list[int]] = {}
        self.spelt: set[Fraction] = set()  # values that an equation may spell in pieces: 3/4, 20*0.01, 2*12
        for index, quantity in enumerate(problem.quantities):
            self.places.setdefault(quantity.value, []).append(index)
            written = problem.written(quantity)
            if quantity.kind in ("fraction", "percent") or (quantity.value >= 6 and not written[-1].isdigit()):
                self.spelt.add(quantity.value)
        self.uses: Counter[Fraction] = Counter()

    def _is_spelling(self, node: Node) -> bool:
        if not isinstance(node, Call) or (value := _literal_value(node)) not in self.spelt or value is None:
            return False
        pieces = [_literal_value(argument) for argument in node.arguments]
        if self.problem.quantities[self.places[value][0]].kind == "fraction" and pieces == [
            value.numerator,
            value.denominator,
        ]:
            return True
        if node.function == "+":
            return pieces[0] not in self.places and pieces[0] == value // 1
        return pieces[0] not in self.places or (pieces[0] == 1 and pieces[1] not in self.places)

    def fold(self, node: Node) -> Node:
        """Puts back together a number that the text writes in one piece."""
        if self._is_spelling(node):
            return Constant(_literal_value(node) or Fraction(0))
        if not is_call(node, "*", "/") or not isinstance(last := node.arguments[1], Constant):
            return node
        first = node.arguments[0]
        if is_call(first, "*"):  # 80 * 3 / 4, or 3 * 80 / 4
            for rest, piece in permutations(first.arguments):
                if self._is_spelling(spelling := call(node.function, piece, last)):
                    return call("*", rest, self.fold(spelling))
        if is_call(first, "/") and node.function == "*":  # 80 / 4 * 3
            if self._is_spelling(spelling := call("/", last, first.arguments[1])):
                return call("*", first.arguments[0], self.fold(spelling))
        elif node.function == "/" and first != _ONE and self._is_spelling(spelling := call("/", _ONE, last)):
            return call("*", first, self.fold(spelling))  # 80 / 2 for "half of 80"
        return node

    def to_scale(self, node: Node) -> Node:
        """Reads 40 as the text's 40% or 40万, for equations that leave that factor out of every term."""
        if isinstance(node, Constant) and node.value not in self.places:
            scaled = [node.value * scale for scale in _SCALES if node.value * scale in self.spelt]
            if scaled or node == _HUNDRED:
                return Constant(scaled[0]) if scaled else _ONE
        return node

    def _bridges(self) -> Iterator[list[Call]]:
        """Steps that an equation may leave out, the likeliest kind first."""
        givens = [Given(places[0]) for places in self.places.values()]
        ratios = [given for given in givens if self.problem.quantities[given.index].kind in ("fraction", "percent")]
        yield [call(sign, _ONE, ratio) for ratio in ratios for sign in "+-/"]
        yield [call(sign, given, factor) for factor in _CONVERSIONS for given in givens for sign in "*/"]
        yield [call("/", _ONE, given) for given in givens] + [
            call("-", Constant(Fraction(0)), given) for given in givens
        ]
        yield [
            call(sign, left, right)
            for left, right in permutations(givens, 2)
            for sign in ("+-*/" if left.index < right.index else "-/")
        ]

    def _bridge(self, value: Fraction) -> Node | None:
        values = self.problem.values
        for bridges in self._bridges():
            found = []
            for bridge in bridges:
                left, right = (
                    values[leaf.index] if isinstance(leaf, Given) else _literal_value(leaf) for leaf in bridge.arguments
                )
                if right and (apply := FUNCTIONS[bridge.function].apply) and apply(left, right) == value:
                    found.append(bridge)
            if found:
                return found[0] if len(found) == 1 else None
        return None

    def point(self, node: Node, beside: Node | None = None) -> Node:
        if isinstance(node, Call):
            others = node.arguments[::-1]
            return Call(node.function, tuple(map(self.point, node.arguments, others)))
        if not isinstance(node, Constant):
            return node
        value = node.value
        if value == 1 and self._means_the_whole(beside):
            return node
        if value not in self.places and value not in CONSTANTS and value.denominator > 10:  # 0.333 for 1/3
            value = next((spelt for spelt in self.spelt if abs(spelt - value) < Fraction(1, 250)), value)
        if places := self.places.get(value):
            in_digits = [
                index for index in places if any(map(str.isdigit, self.problem.written(self.problem.quantities[index])))
            ]
            places = in_digits + [index for index in places if index not in in_digits]
            self.uses[value] += 1
            return Given(places[(self.uses[value] - 1) % len(places)])
        return node if value in CONSTANTS else self._bridge(value) or node

    def _means_the_whole(self, beside: Node | None) -> bool:
        """The 1 of 1 − 20% or of a fence's last post is seldom the "one" or 一个 that the text happens to hold."""
        quantities = [self.problem.quantities[index] for index in self.places.get(Fraction(1), [])]
        if not any(self.problem.written(quantity).lower() in ("1", "one") for quantity in quantities):
            return True
        return isinstance(beside, Constant) and beside.value in self.spelt


def _without_hundreds(node: Node) -> Node:
    return _ONE if node in (_HUNDRED, _HUNDREDTH) else node


def _tidy(program: Node, reorder: bool) -> Node:
    """Names unknowns as they appear and puts swappable operands in reading order, leaving the steps as they are."""
    found = unknowns(program)
    if len(found) > len(UNKNOWN_NAMES):
        raise Rejected(f"it has more than {len(UNKNOWN_NAMES)} unknowns")
    names: dict[Node, Node] = {unknown: Unknown(name) for unknown, name in zip(found, UNKNOWN_NAMES, strict=False)}

    def tidy(node: Node) -> Node:
        if not isinstance(node, Call):
            return names.get(node, node)
        if reorder and FUNCTIONS[node.function].commutative:
            left, right = ([leaf.index for leaf in walk(side) if isinstance(leaf, Given)] for side in node.arguments)
            if left and right and min(right) < min(left):
                return Call(node.function, node.arguments[::-1])
        return node

    return rewrite(program, tidy)


def align(row: Row, problem: Problem, reorder: bool = True) -> Node:
    """Raises `Rejected` if the equation cannot be read or misses the row's answer."""
    if not row.equation or not row.answers:
        raise Rejected("it has no equation" if row.answers else "its answer cannot be read")
    if problem.topic == "electricity":
        for program in lawful_readings(row.equation, problem):
            with suppress(Rejected):
                if is_right(evaluate(program, problem.values), row.answers, problem, _ROUNDING):
                    return program
        raise Rejected("its equation cannot be tied to the text")
    written = inline(parse(row.equation))
    outcome = evaluate(written, problem.values)
    percent = "%" in problem.asked_units
    if not agrees(outcome, row.answers, problem, _ROUNDING):
        raise Rejected("its equation disagrees with its answer")

    aligner = _Aligner(problem)
    folded = rewrite(written, aligner.fold)
    scaled = rewrite(folded, aligner.to_scale)
    wanted = [float(value) for value in outcome.answers]
    attempts = [(scaled, wanted), (folded, wanted), (written, wanted)]
    if percent:  # a percentage is computed as a ratio
        as_ratio = [value / 100 for value in wanted]
        attempts[:0] = [(rewrite(folded, _without_hundreds), as_ratio), (scaled, as_ratio)]
    for attempt, values in attempts:
        with suppress(Rejected):
            aligner.uses.clear()
            program = rewrite(aligner.point(attempt), without_ones)
            if same_values(evaluate(program, problem.values).answers, values, _ROUNDING):
                return _tidy(program, reorder)
    raise Rejected("its equation cannot be tied to the text")
