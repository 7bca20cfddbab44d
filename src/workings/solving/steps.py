"""Turns a program and its outcome into numbered steps that tie each number to its words in the text."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction

from workings.program import Call, Constant, Given, Node, Outcome, Unknown, Value, evaluate, infix, inline, number
from workings.program.polynomials import Polynomial, degree
from workings.program.tree import asked, is_call, statements, walk
from workings.solving.constants import meaning
from workings.solving.solution import WORDING, Answer, Step, json_number
from workings.text import Problem, Quantity

# The words around a quantity, within its clause.
_BEFORE = {
    "en": re.compile(r"(?<!\S)(?:(?:[^\s,.;:?!]|(?<=\d)[.,](?=\d))+ ){0,3}[^\s,.;:?!]*$|$"),
    "zh": re.compile(r"(?:(?!\d)|(?<![\d.]))(?:[^\s,.;:?!]|(?<=\d)\.(?=\d)){0,10}$"),
}
_AFTER = {
    "en": re.compile(r"(?:[^\s,.;:?!]|[.,]\d)*(?: (?!(?:and|but|while|if|so|how|what)\b)(?:[^\s,.;:?!]|[.,]\d)+){0,4}"),
    "zh": re.compile(r"(?:\d+(?:\.\d+)?|[^\s,.;:?!]){0,8}"),
}
_DANGLING = re.compile(
    r"^(?:.* )?(?:and|but|if) |(?: (?:a|an|the|to|of|for|in|on|at|than|as|her|his|their|with|from))+$", re.IGNORECASE
)
_COEFFICIENT = re.compile(r"(?<![÷^] )(?<![\d./])([\d.]+) × (?=[a-z]\b)")  # 3 × y is written 3y
_KEEP_THE_UNIT = ("+", "-", "min", "max")


def words_around(quantity: Quantity, problem: Problem, language: str) -> str:
    text = problem.text
    before = _BEFORE[language].search(text, 0, quantity.start)
    after = _AFTER[language].match(text, quantity.end)
    assert before and after
    start, end = before.start(), after.end()
    for other in problem.quantities:  # a neighbour is quoted whole or not at all
        start = other.end if other.start < start < other.end else start
        end = other.start if other.start < end < other.end else end
    lead, rest = (_DANGLING.sub("", words) for words in (text[start : quantity.start], text[quantity.end : end]))
    return (lead + problem.written(quantity) + rest).replace('"', "").strip()


def _equation(polynomial: Polynomial) -> str:
    """A linear equation with its constant on the right, and any other as `... = 0`."""
    monomials = sorted(polynomial, key=lambda monomial: (-len(monomial), monomial))
    flip = -1 if monomials and polynomial[monomials[0]] < 0 else 1
    is_linear = degree(polynomial) <= 1
    left = ""
    for monomial in monomials:
        if monomial or not is_linear:
            coefficient = flip * polynomial[monomial]
            size = "" if abs(coefficient) == 1 and monomial else number(abs(coefficient))
            powers = (name + (f"^{n}" if (n := monomial.count(name)) > 1 else "") for name in dict.fromkeys(monomial))
            left += (
                (" − " if coefficient < 0 else " + ")
                + (f"({size})" if "/" in size and monomial else size)
                + "".join(powers)
            )
    return f"{left[3:] or 0} = {number(-flip * polynomial.get((), Fraction(0))) if is_linear else 0}"


class _Explainer:
    def __init__(self, problem: Problem, outcome: Outcome, in_symbols: bool, first: int) -> None:
        self.problem, self.outcome, self.in_symbols, self.first = problem, outcome, in_symbols, first
        self.language = problem.language or "en"
        self.wording = WORDING[self.language]
        self.operations = {operation.node: operation for operation in outcome.operations}
        self.in_fractions = any(quantity.kind == "fraction" for quantity in problem.quantities)
        self.steps: list[Step] = []
        self.step_of: dict[Node, int] = {}

    def _value(self, node: Node) -> Value:
        match node:
            case Given(index):
                return self.problem.quantities[index].value
            case Constant(value):
                return value
            case Unknown(name):
                return self.outcome.unknowns[name]
        assert isinstance(node, Call)
        return self.operations[node].value

    def _number(self, node: Node) -> str:
        """A quantity keeps the form that the text gave it, and work on fractions stays in fractions."""
        value = self._value(node)
        kind = self.problem.quantities[node.index].kind if isinstance(node, Given) else None
        if kind == "percent":
            return number(value * 100) + "%"
        from_fractions = self.in_fractions and (self.in_symbols or (isinstance(node, Call) and -1 < value < 1))
        return str(value) if isinstance(value, Fraction) and (kind == "fraction" or from_fractions) else number(value)

    def _mention(self, node: Node) -> str:
        written = self._number(node)
        if node in self.step_of:
            return self.wording["earlier"].format(number=written, step=self.first + self.step_of[node])
        if isinstance(node, Given):
            words = words_around(self.problem.quantities[node.index], self.problem, self.language)
            return self.wording["quote"].format(number=written, words=words)
        if (
            isinstance(node, Constant)
            and not self.in_symbols
            and (fact := meaning(node.value, self.problem.text, self.language))
        ):
            return self.wording["fact"].format(number=written, words=fact)
        return written

    def _unit(self, node: Node) -> str | None:
        if isinstance(node, Given):
            unit = self.problem.quantities[node.index].unit
            return None if unit == "%" else unit
        units = {self._unit(argument) for argument in node.arguments} if is_call(node, *_KEEP_THE_UNIT) else set()
        return units.pop() if len(units) == 1 else None

    def _add(self, text: str, formula: str, node: Node | None = None) -> None:
        if node is None:
            self.steps.append(Step(text, formula, None))
        else:
            self.steps.append(Step(text, formula, json_number(self._value(node)), self._unit(node)))
            self.step_of[node] = len(self.steps)

    def _equals(self, node: Node) -> str:
        return f" {'≈' if isinstance(self._value(node), float) else '='} {self._number(node)}"

    def calculate(self, expression: Node) -> None:
        for node in walk(expression):
            if isinstance(node, Call) and node.arguments and node not in self.step_of:
                shallow = Call(node.function, tuple(Unknown(self._number(argument)) for argument in node.arguments))
                text = self.wording["functions"][node.function].format(*map(self._mention, node.arguments))
                self._add(text, infix(shallow, textbook=True) + self._equals(node), node)

    def state(self, equation: Node) -> None:
        leaves = dict.fromkeys(node for node in walk(equation) if isinstance(node, Given | Constant))
        sources = [mention for leaf in leaves if (mention := self._mention(leaf)) != self._number(leaf)]
        text = self.wording["equation_from" if sources else "equation"].format(self.wording["comma"].join(sources))
        formula = infix(equation, lambda leaf: leaf.name if isinstance(leaf, Unknown) else self._number(leaf), True)
        self._add(text, _COEFFICIENT.sub(r"\1", formula).replace(" ^ ", "^"))

    def _names(self, names: tuple[str, ...] | Mapping[str, Value]) -> str:
        return self.wording["comma"].join(names)

    def _other_roots_fit(self) -> bool:
        values = sorted(self.outcome.unknowns.values())
        only_swapped = all(sorted(root.values()) == values for root in self.outcome.other_roots)
        return self.outcome.ambiguous or self.in_symbols or only_swapped

    def solve_equations(self) -> None:
        for line in self.outcome.working:
            formula = _equation(line.polynomial)
            names = [monomial for monomial in line.polynomial if monomial]
            alone = len(names) == 1 and len(names[0]) == 1 and abs(line.polynomial[names[0]]) == 1
            unknown = Unknown(names[0][0]) if alone else None
            if all(formula != step.formula for step in self.steps) and unknown not in self.step_of:
                self._add(self.wording[line.action].format(names=self._names(line.names)), formula, unknown)
        others = " / ".join(
            ", ".join(f"{name} = {number(value)}" for name, value in root.items()) for root in self.outcome.other_roots
        )
        key = "root" if not others else "first_root" if self._other_roots_fit() else "best_root"
        for name in sorted(self.outcome.unknowns):
            if (unknown := Unknown(name)) not in self.step_of:
                self._add(self.wording[key].format(names=name, others=others), name + self._equals(unknown), unknown)
                key = "root"

    def finish(self, wanted: Node, unit: str | None) -> None:
        self.calculate(wanted)
        if wanted not in self.step_of:
            self._add(self.wording["stated"].format(self._mention(wanted)), self._number(wanted), wanted)
        if unit == "%":
            percent = Answer.of(self._value(wanted), unit)
            formula = f"{self._number(wanted)} = {percent}".replace("= ≈", "≈")
            self.steps.append(Step(self.wording["percent"], formula, percent.value, unit))
        elif unit:
            place = self.step_of[wanted] - 1
            self.steps[place] = replace(self.steps[place], unit=unit)


def explain(
    program: Node, problem: Problem, units: list[str | None], in_symbols: bool = False, first: int = 0
) -> tuple[Step, ...]:
    """`units` has one entry for each answer. `in_symbols` is for a bare formula, which has no story to cite.

    Steps are numbered on from `first`.
    """
    program = inline(program)
    explainer = _Explainer(problem, evaluate(program, problem.values), in_symbols, first)
    parts = statements(program)
    for statement in parts:
        if is_call(statement, "="):
            explainer.state(statement)
    explainer.solve_equations()
    wanted = asked(program) if is_call(parts[-1], "=", "find") else parts
    for node, unit in zip(wanted, units, strict=True):
        explainer.finish(node, unit)
    return tuple(explainer.steps)
