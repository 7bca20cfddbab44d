"""Lays a program out as trees of labelled boxes, for the page to draw."""

import unicodedata
from dataclasses import dataclass, field

from workings.program import FUNCTIONS, Call, Constant, Given, Node, Unknown, infix, inline, number
from workings.program.printers import token
from workings.program.tree import is_call, statements, walk
from workings.text import Problem
from workings.text.units import CURRENCY_SIGNS

MAX_NODES = 80
# In pixels, for the font size that page.css gives a tree.
BOX_HEIGHT, _LEVEL_HEIGHT, _GAP, _PADDING, _LETTER_WIDTH = 34, 62, 14, 22, 9


@dataclass
class Box:
    label: str
    kind: str  # function, given, unknown or constant
    quantity: int | None  # which of the text's quantities, for its colour
    width: float
    x: float = 0  # of the centre
    y: float = 0
    children: list["Box"] = field(default_factory=list)

    def descend(self) -> list["Box"]:
        return [self, *(box for child in self.children for box in child.descend())]


@dataclass(frozen=True)
class Tree:
    boxes: list[Box]
    width: float
    height: float
    description: str  # for a screen reader


def _with_unit(amount: str, unit: str | None) -> str:
    if not unit or unit in amount or unit == "%":
        return amount
    if unit in list(CURRENCY_SIGNS):
        return unit + amount
    return amount + ("" if unicodedata.east_asian_width(unit[0]) == "W" else " ") + unit


def _label(node: Node, problem: Problem) -> str:
    match node:
        case Call(function):
            return (FUNCTIONS[function].sign or function).replace("^2", "²")
        case Given(index):
            quantity = problem.quantities[index]
            # An electrical quantity's span already holds its unit.
            return _with_unit(problem.written(quantity), None if quantity.measure.dimension else quantity.unit)
        case Constant(value, unit):
            return _with_unit(number(value), unit)
    return token(node)


def _place(node: Node, problem: Problem, left: float, level: int) -> tuple[Box, float]:
    """The node's box, and the right edge of the strip that it and its descendants have to themselves."""
    label = _label(node, problem)
    letters = sum(1.7 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in label)
    letters -= 0.4 * sum(map(label.count, " /()"))
    width = max(BOX_HEIGHT, round(letters * _LETTER_WIDTH) + _PADDING)
    kind = "function" if isinstance(node, Call) and node.arguments else type(node).__name__.lower()
    box = Box(label, kind, node.index if isinstance(node, Given) else None, width)
    box.y = level * _LEVEL_HEIGHT + (BOX_HEIGHT + _GAP) / 2
    right = left
    for argument in node.arguments if isinstance(node, Call) else ():
        child, right = _place(argument, problem, right, level + 1)
        box.children.append(child)
    box.x = (box.children[0].x + box.children[-1].x) / 2 if box.children else left
    shift = max(0, left + (width + _GAP) / 2 - box.x)
    for moved in box.descend():
        moved.x += shift
    return box, max(right + shift, box.x + (width + _GAP) / 2)


def trees(program: Node, problem: Problem) -> list[Tree]:
    """One for each equation and each value asked for; none where the picture would be too large to read."""
    roots = [part.arguments[0] if is_call(part, "find") else part for part in statements(inline(program))]
    roots = [root for root in roots if not isinstance(root, Unknown)]
    if sum(1 for root in roots for _ in walk(root)) > MAX_NODES:
        return []
    drawn = []
    for root in roots:
        top, width = _place(root, problem, 0, 0)
        boxes = top.descend()
        height = max(box.y for box in boxes) + (BOX_HEIGHT + _GAP) / 2
        drawn.append(Tree(boxes, width, height, infix(root, lambda leaf: _label(leaf, problem), textbook=True)))
    return drawn
