"""Writes numbers, and programs as infix, prefix or postfix."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from workings.program.functions import FUNCTIONS, Function
from workings.program.tree import Call, Constant, Given, Node, Result, Unknown, Value, walk

_TIGHTEST = 9


def number(value: Value) -> str:
    """A decimal where one is exact, else a fraction; an irrational value to eight significant digits."""
    if isinstance(value, float):
        return format(Decimal(f"{value:.8g}"), "f")
    places = value.denominator.bit_length()
    digits, rest = divmod(value.numerator * 10**places, value.denominator)
    return str(value) if rest else format(Decimal(f"{digits}e-{places}"), "f").rstrip("0").rstrip(".")


def token(node: Node) -> str:
    match node:
        case Given(index):
            return f"n{index + 1}"
        case Result(index):
            return f"r{index + 1}"
        case Unknown(name):
            return name
        case Constant(value, unit):
            return number(Fraction(value)) + (f"{{{unit}}}" if unit else "")
    return node.function


def postfix(node: Node) -> list[str]:
    return [token(part) for part in walk(node)]


def prefix(node: Node) -> list[str]:
    arguments = node.arguments if isinstance(node, Call) else ()
    return [token(node), *(part for argument in arguments for part in prefix(argument))]


def infix(node: Node, leaf: Callable[[Node], str] = token, textbook: bool = False) -> str:
    """With only the brackets needed to read the same tree back. `textbook` prints × ÷ − for * / -."""

    def write(node: Node) -> tuple[str, int]:
        if not isinstance(node, Call):
            text = leaf(node)
            return text, _TIGHTEST - 1 if text[0] in "-−" or "/" in text else _TIGHTEST
        function = FUNCTIONS[node.function]
        is_symbol = function.precedence is not None or not function.arity  # a law's sign is its whole formula
        name = (textbook and is_symbol and function.sign) or function.name
        if function.precedence is None:
            inside = ", ".join(write(argument)[0] for argument in node.arguments)
            return f"{name}({inside})" if inside else name, _TIGHTEST
        is_power = function.name == "^"
        left = operand(node.arguments[0], function, is_power)
        right = operand(node.arguments[1], function, not is_power)
        return f"{left}; {right}" if name == ";" else f"{left} {name} {right}", function.precedence

    def operand(node: Node, parent: Function, against_grain: bool) -> str:
        assert parent.precedence is not None
        text, precedence = write(node)
        # A signed number or a fraction reads as one piece only where nothing can split it.
        splits = (
            precedence == _TIGHTEST - 1 and parent.apply and (text[0] in "-−" or parent.name in "/^" or not textbook)
        )
        return f"({text})" if splits or precedence < parent.precedence + against_grain else text

    return write(node)[0]
