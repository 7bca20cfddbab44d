"""Reads programs: infix as people and datasets write it, and lists of prefix or postfix tokens."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import reduce

from workings.program.functions import FUNCTIONS
from workings.program.tree import Call, Constant, Given, Leaf, Node, Rejected, Result, Unknown, call

MAX_TOKENS = 400
MAX_NESTING = 50

_NUMBER = r"(?:\d{1,300}\.\d{0,300}|\.?\d{1,300})(?:[eE][-+]?\d{1,2}(?!\d))?"
_TOKEN = re.compile(rf"{_NUMBER}%?(?:\{{[^{{}}]+\}})?|[A-Za-z_]\w*|\*\*|\S", re.ASCII)
_CONSTANT = re.compile(rf"(-?{_NUMBER}|-?\d+/[1-9]\d*)(%?)(?:\{{([^{{}}]+)\}})?", re.ASCII)
_SPELLINGS = {function.sign: name for name, function in FUNCTIONS.items() if function.sign} | {"**": "^"}
_CLOSERS = {"(": ")", "[": "]"}
_PRECEDENCE = {name: function.precedence for name, function in FUNCTIONS.items() if function.precedence is not None}


def parse_leaf(token: str) -> Leaf:
    if match := _CONSTANT.fullmatch(token):
        return Constant(Fraction(match[1]) / (100 if match[2] else 1), match[3])
    if match := re.fullmatch(r"([nr])([1-9]\d{0,5})", token):
        return (Given if match[1] == "n" else Result)(int(match[2]) - 1)
    if token.isidentifier() and token.isascii():
        return Unknown(token)
    raise Rejected(f"unexpected {token!r}")


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [_SPELLINGS.get(token, token) for token in reversed(_TOKEN.findall(text))]
        if len(self.tokens) > MAX_TOKENS:
            raise Rejected(f"a program may have at most {MAX_TOKENS} tokens")

    def peek(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, expected: str | None = None) -> str:
        if not self.tokens:
            raise Rejected(f"{expected!r} is missing" if expected else "it ends too early")
        if expected and self.peek() != expected:
            raise Rejected(f"expected {expected!r}, not {self.peek()!r}")
        return self.tokens.pop()

    def expression(self, weakest: int, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise Rejected(f"a program may nest at most {MAX_NESTING} deep")
        node = self.operand(depth + 1)
        while True:
            token = self.peek()
            side_by_side = token in _CLOSERS or token[:1].isalpha()  # 2x, 3(a + b)
            name = "*" if side_by_side else token
            if _PRECEDENCE.get(name, -1) < weakest:
                return node
            if not side_by_side:
                self.take()
            node = call(name, node, self.expression(_PRECEDENCE[name] + (name != "^"), depth + 1))

    def operand(self, depth: int) -> Node:
        token = self.take()
        if token in _CLOSERS:
            node = self.expression(0, depth)
            self.take(_CLOSERS[token])
            return node
        if token in "+-":
            node = self.expression(_PRECEDENCE["^"], depth)
            if token == "+":
                return node
            if isinstance(node, Constant):
                return Constant(-node.value, node.unit)
            return call("-", Constant(Fraction(0)), node)
        if token in FUNCTIONS and token not in _PRECEDENCE:
            return self.named_call(token, depth)
        return parse_leaf(token)

    def named_call(self, name: str, depth: int) -> Node:
        function = FUNCTIONS[name]
        arguments: list[Node] = []
        if function.arity:
            while not arguments or self.peek() == ",":
                self.take("," if arguments else "(")
                arguments.append(self.expression(0, depth))
            self.take(")")
        if function.commutative and len(arguments) > function.arity:
            return reduce(lambda left, right: call(name, left, right), arguments)
        if len(arguments) != function.arity:
            raise Rejected(f"{name} takes {function.arity} arguments, not {len(arguments)}")
        return Call(name, tuple(arguments))


def parse(text: str) -> Node:
    """Reads infix such as `x + y = n1; x - y = 4; find(x)`."""
    parser = _Parser(text)
    node = parser.expression(0, 0)
    if parser.tokens:
        raise Rejected(f"unexpected {parser.peek()!r}")
    return node


def build_stack(tokens: Iterable[str], order: int = 1) -> list[Node]:
    """The trees that postfix tokens leave on the stack; with `order` -1, operands are taken in reverse."""
    stack: list[Node] = []
    for token in tokens:
        if function := FUNCTIONS.get(token):
            first = len(stack) - function.arity
            if first < 0:
                raise Rejected(f"{token} lacks an operand")
            stack[first:] = [Call(token, tuple(stack[first:][::order]))]
        else:
            stack.append(parse_leaf(token))
    return stack


def _only(stack: list[Node]) -> Node:
    if len(stack) != 1:
        raise Rejected("the tokens are not one tree")
    return stack[0]


def parse_postfix(tokens: Sequence[str]) -> Node:
    return _only(build_stack(tokens))


def parse_prefix(tokens: Sequence[str]) -> Node:
    return _only(build_stack(reversed(tokens), -1))
