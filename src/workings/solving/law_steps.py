"""The steps of an electrical problem: each unsaid fact, each change of unit, and each law by name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import isclose
from typing import NamedTuple

from workings.physics.dimensions import asks_for, dimension_of, wanted_values
from workings.physics.doubts import used_quantities
from workings.physics.facts import FACTS, facts_for
from workings.physics.laws import FORMULAS, LAWS, SYMBOLS, shown
from workings.physics.roles import role_of_ask
from workings.program import FUNCTIONS, Call, Constant, Given, Node, Unknown, Value, evaluate, infix, inline
from workings.program.tree import walk
from workings.solving.constants import meaning
from workings.solving.solution import WORDING, Answer, Step, json_number, rounded
from workings.solving.steps import words_around
from workings.text import Problem
from workings.text.electrical import known_unit
from workings.text.measures import ONE, Dimension, Unit, kind_of, kinds
from workings.text.units import CURRENCY_SIGNS

# Besides SI, these sets of units fit the laws as they stand, and teachers work in them.
_SYSTEMS = ("kW h kWh", "h Wh Ah", "mA h mAh", "km h km/h")
_NEVER_IN_SI = ("price", "meter_constant", "money")


def _si(dimension: Dimension) -> Unit:
    if kind := kind_of(dimension):
        return kinds()[kind]
    return Unit(
        "·".join(base + (f"^{power}" if power != 1 else "") for base, power in dimension), dimension, ONE.factor
    )


class Wanted(NamedTuple):
    node: Node
    unit: Unit
    role: str  # what the question calls it, such as Q for heat
    label: str = ""  # of the part that it opens


def wanted_by(program: Node, problem: Problem) -> list[Wanted]:
    nodes = wanted_values(inline(program))
    return [
        Wanted(node, ask.unit if ask.kind else _si(dimension_of(node, problem)), role_of_ask(problem, ask))
        for node, ask in zip(nodes, asks_for(problem, len(nodes)), strict=True)
    ]


class _Explainer:
    def __init__(self, problem: Problem, wanted: Sequence[Wanted]) -> None:
        self.problem, self.language = problem, problem.language or "en"
        self.wording, self.facts = WORDING[self.language], facts_for(problem)
        self.steps: list[Step] = []
        self.step_of: dict[Node, int] = {}
        self.units: dict[Node, Unit] = {}  # in which each value was last written
        self.systems = [{unit.dimension: unit for unit in map(known_unit, names.split())} for names in ("", *_SYSTEMS)]
        used = [problem.quantities[index].measure for one in wanted for index in sorted(used_quantities(one.node))]
        self.money = [known_unit(unit.symbol.partition("/")[0]) for unit in used if "¤" in dict(unit.dimension)]
        self.preferred: dict[Dimension, Unit] = {}
        self.energies = {one.node: one.role for one in wanted if one.role in ("Q", "Wu")}

    def _value(self, node: Node) -> Value:
        return evaluate(node, self.problem.values).answers[0]

    def _amount(self, node: Node) -> str:
        unit = self.units[node]
        if isinstance(node, Given) and self.problem.quantities[node.index].kind == "percent":
            return rounded(self._value(node) * 100)[1] + "%"
        symbol = "" if not unit.dimension else unit.symbol.replace("¤", "")
        digits = rounded(self._value(node) / unit.factor)[1]
        return symbol[0] + digits + symbol[1:] if symbol[:1] in list(CURRENCY_SIGNS) else f"{digits} {symbol}".strip()

    def _is_rounded(self, node: Node) -> bool:
        return rounded(self._value(node) / self.units[node].factor)[0] != "="

    def _equals(self, node: Node, *operands: Node) -> str:
        return f" {'≈' if any(map(self._is_rounded, (node, *operands))) else '='} {self._amount(node)}"

    def _mention(self, node: Node) -> str:
        if node in self.step_of:
            return self.wording["earlier"].format(number=self._amount(node), step=self.step_of[node])
        if isinstance(node, Given):
            words = words_around(self.problem.quantities[node.index], self.problem, self.language)
            return self.wording["quote"].format(number=self._amount(node), words=words)
        if isinstance(node, Constant) and (fact := meaning(node.value, self.problem.text, self.language)):
            return self.wording["fact"].format(number=self._amount(node), words=fact)
        return self._amount(node)

    def _add(self, text: str, formula: str, node: Node) -> None:
        unit = self.units[node]
        self.steps.append(
            Step(text, formula, json_number(self._value(node) / unit.factor), unit.symbol if unit.dimension else None)
        )
        self.step_of[node] = len(self.steps)

    def _convert(self, node: Node, unit: Unit) -> None:
        if unit.factor != self.units[node].factor:
            text, before = self.wording["convert"].format(self._mention(node), unit.symbol), self._amount(node)
            self.units[node] = unit
            self._add(text, before + self._equals(node), node)

    def _leaf(self, node: Given | Constant) -> None:
        if isinstance(node, Given):
            unit = self.problem.quantities[node.index].measure
            self.units[node] = unit if unit.dimension else ONE  # a month, as a count of days, is 30
        else:
            self.units[node] = _si(dimension_of(node, self.problem))
            if node in self.facts:
                self._add(FACTS[self.facts[node]][self.language].format(self._amount(node)), self._amount(node), node)

    def _workable(self, node: Call) -> Iterator[tuple[list[Unit], Unit]]:
        """Units for the operands and the result in which the step is true as it stands."""
        apply, dimension = FUNCTIONS[node.function].apply, dimension_of(node, self.problem)
        assert apply
        present = [self.units[argument] for argument in node.arguments]

        def moved(system: Mapping[Dimension, Unit]) -> list[Unit]:
            return [
                one if kind_of(one.dimension) in _NEVER_IN_SI else system.get(one.dimension) or _si(one.dimension)
                for one in present
            ]

        results = [*self.preferred.values(), *present, *self.money, _si(dimension)]
        results += [unit for system in self.systems for unit in system.values()]
        results += [known_unit(f"{money.symbol}/kWh") for money in self.money] + [known_unit("r/kWh")]
        # 4 kΩ + 2 kΩ can stay as it is, but 12 V / 6 kΩ = 2 mA would hide a conversion.
        are_alike = len({unit for unit in present if unit.dimension}) == 1
        for units in (*[present] * are_alike, *map(moved, self.systems), [_si(unit.dimension) for unit in present]):
            plain = apply(
                *(self._value(argument) / unit.factor for argument, unit in zip(node.arguments, units, strict=True))
            )
            for result in results:
                if (
                    result.dimension == dimension
                    and result.symbol != "%"
                    and isclose(plain * result.factor, self._value(node))
                ):
                    yield units, result

    def _call(self, node: Call) -> None:
        def changes(way: tuple[list[Unit], Unit]) -> int:
            units, result = way
            wanted = [
                *(self.units[argument] for argument in node.arguments),
                self.preferred.get(result.dimension) or _si(result.dimension),
            ]
            differs = [one.factor != other.factor for one, other in zip([*units, result], wanted, strict=True)]
            return sum(differs) + 2 * differs[-1]

        units, self.units[node] = min(self._workable(node), key=changes)
        for argument, unit in zip(node.arguments, units, strict=True):
            self._convert(argument, unit)
        amounts, mentions = [*map(self._amount, node.arguments)], [*map(self._mention, node.arguments)]
        if formula := FORMULAS.get(node.function):
            symbol = self.energies.get(node, "W") if formula.result == "W" else formula.result
            law, result = LAWS[formula.law][self.language], SYMBOLS[symbol][self.language]
            sources = self.wording["and"].join([self.wording["comma"].join(mentions[:-1]), mentions[-1]])
            text = self.wording["law"].format(law=law, result=result, sources=sources)
            working = f"{shown(symbol)} = {formula.written()} = {formula.written(amounts)}"
        else:
            text = self.wording["functions"][node.function].format(*mentions)
            working = infix(Call(node.function, tuple(map(Unknown, amounts))), textbook=True)
        self._add(text, working + self._equals(node, *node.arguments), node)

    def finish(self, asked: Wanted) -> None:
        wanted, unit, first = asked.node, asked.unit, len(self.steps)
        by_the_hour = unit.symbol == "kWh" or "¤" in dict(unit.dimension)
        self.preferred = (self.systems[1] if by_the_hour else {}) | {unit.dimension: unit}
        for node in walk(wanted):
            if node not in self.units:
                if isinstance(node, Given | Constant):
                    self._leaf(node)
                elif isinstance(node, Call) and node.arguments:
                    self._call(node)
                else:
                    self.units[node] = ONE
        if len(self.steps) == first:
            self._add(
                self.wording["found" if wanted in self.step_of else "stated"].format(self._mention(wanted)),
                self._amount(wanted),
                wanted,
            )
        if unit.symbol == "%":
            percent = Answer.of(self._value(wanted), "%")
            formula = f"{self._amount(wanted)} = {percent}".replace("= ≈", "≈")
            self.steps.append(Step(self.wording["percent"], formula, percent.value, "%"))
        elif unit.dimension:
            self._convert(wanted, unit)


def explain_laws(wanted: Sequence[Wanted], problem: Problem) -> tuple[Step, ...]:
    """What an earlier answer worked out is cited, not worked out again."""
    explainer = _Explainer(problem, wanted)
    for one in wanted:
        first = len(explainer.steps)
        explainer.finish(one)
        explainer.steps[first] = replace(explainer.steps[first], text=one.label + explainer.steps[first].text)
    return tuple(explainer.steps)
