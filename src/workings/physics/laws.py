"""The theorem graph. Importing it adds every rearrangement of every law to the table of functions."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from workings.program import FUNCTIONS, Call, Constant, Node, Unknown, Value, infix, parse
from workings.program.functions import Function
from workings.program.tree import call, is_call, rewrite, unknowns, walk

_TABLE = tomllib.loads(Path(__file__).with_name("laws.toml").read_text("utf-8"))
SYMBOLS: dict[str, dict[str, str]] = _TABLE["symbols"]
LAWS: dict[str, dict[str, str]] = _TABLE["laws"]

_UNDOES = {"+": "-", "-": "+", "*": "/", "/": "*"}


def _isolate(side: Node, other: Node, symbol: Unknown) -> Node:
    """Solves side = other for a symbol that stands once in `side`."""
    if not isinstance(side, Call):
        return other
    left, right = side.arguments
    if side.function == "^":
        assert isinstance(right, Constant)
        return _isolate(left, call("^", other, Constant(1 / right.value)), symbol)
    if symbol in walk(left):
        if side.function == "*" and is_call(left, "*"):  # Q / (c × m), not Q / m / c
            first, second = left.arguments
            inner, rest = (first, second) if symbol in walk(first) else (second, first)
            return _isolate(inner, call("/", other, call("*", rest, right)), symbol)
        return _isolate(left, call(_UNDOES[side.function], other, right), symbol)
    if side.function in "+*":
        return _isolate(right, call(_UNDOES[side.function], other, left), symbol)
    return _isolate(right, call(side.function, left, other), symbol)


def _compute(node: Node, values: dict[str, Value]) -> Value:
    if isinstance(node, Call):
        apply = FUNCTIONS[node.function].apply
        assert apply
        return apply(*(_compute(argument, values) for argument in node.arguments))
    if isinstance(node, Unknown):
        return values[node.name]
    assert isinstance(node, Constant)
    return node.value


def shown(symbol: str) -> str:
    return SYMBOLS[symbol].get("shown", symbol)


@dataclass(frozen=True)
class Formula:
    """A law, solved for one of its symbols."""

    law: str
    result: str
    body: Node
    arguments: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.law}_{self.result}"

    def __call__(self, *values: Value) -> Value:
        return _compute(self.body, dict(zip(self.arguments, values, strict=True)))

    def expand(self, arguments: Sequence[Node]) -> Node:
        bound = dict(zip(self.arguments, arguments, strict=True))
        return rewrite(self.body, lambda node: bound[node.name] if isinstance(node, Unknown) else node)

    def written(self, arguments: Sequence[str] | None = None) -> str:
        """The right-hand side, in symbols or with the given texts in their place."""
        texts = dict(zip(self.arguments, arguments or map(shown, self.arguments), strict=True))
        template = infix(self.body, lambda leaf: f"{{{leaf.name}}}" if isinstance(leaf, Unknown) else infix(leaf))
        if template.endswith(" ^ 0.5"):
            template = "√" + template.removesuffix(" ^ 0.5")
        for name, text in texts.items():
            if "×" in text:  # 3 / (2×10^3)
                template = template.replace(f"/ {{{name}}}", f"/ ({{{name}}})")
            template = template.replace(f"{{{name}}} ^ ", f"({{{name}}})^" if " " in text else f"{{{name}}}^")
        return template.replace("*", "×").replace("-", "−").format(**texts)


def _rearrangements(law: str) -> Iterator[Formula]:
    equation = parse(LAWS[law]["says"])
    assert isinstance(equation, Call)
    left, right = equation.arguments
    for name in LAWS[law].get("solves", "").split() or [symbol.name for symbol in unknowns(equation)]:
        symbol = Unknown(name)
        body = _isolate(left, right, symbol) if symbol in walk(left) else _isolate(right, left, symbol)
        yield Formula(law, name, body, tuple(argument.name for argument in unknowns(body)))


FORMULAS = {formula.name: formula for law in LAWS for formula in _rearrangements(law)}
FUNCTIONS.update(
    (name, Function(name, len(formula.arguments), formula, sign=f"{shown(formula.result)} = {formula.written()}"))
    for name, formula in FORMULAS.items()
)


def has_cue(name: str, text: str) -> bool:
    return re.search(_TABLE["cues"][name], text, re.IGNORECASE) is not None


def formulas_for(text: str) -> list[str]:
    """The names of the formulas that may be applied to a problem."""
    cues = {None, *(name for name in _TABLE["cues"] if has_cue(name, text))}
    return [name for name, formula in FORMULAS.items() if LAWS[formula.law].get("cue") in cues]


def graph_edges() -> list[tuple[str, str]]:
    """Each formula is joined to the kinds of quantity that it relates, and to the other forms of its law."""
    edges: list[tuple[str, str]] = []
    for name, formula in FORMULAS.items():
        edges += dict.fromkeys((name, SYMBOLS[symbol]["kind"]) for symbol in (formula.result, *formula.arguments))
        edges += [(name, other) for other in FORMULAS if FORMULAS[other].law == formula.law and other > name]
    return edges
