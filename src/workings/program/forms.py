"""Rewrites a program without changing what it computes."""

from fractions import Fraction
from functools import reduce

from workings.program.functions import FUNCTIONS
from workings.program.printers import prefix
from workings.program.tree import (
    Call,
    Constant,
    Given,
    Node,
    Rejected,
    Result,
    Unknown,
    asked,
    call,
    is_call,
    join,
    rewrite,
    statements,
    unknowns,
    walk,
)

MAX_INLINED_NODES = 1000
_INVERSES = {"+": "-", "*": "/"}
_GROUP_OF = {name: plain for plain, inverse in _INVERSES.items() for name in (plain, inverse)}


def _substitute(node: Node, replacements: dict[Node, Node]) -> Node:
    result = rewrite(node, lambda part: part if isinstance(part, Call) else replacements.get(part, part))
    if sum(1 for _ in walk(result)) > MAX_INLINED_NODES:
        raise Rejected("the program is too large once its results are written out")
    return result


def without_ones(node: Node) -> Node:
    """For `rewrite`: drops a factor or a divisor of 1."""
    one = Constant(Fraction(1))
    if is_call(node, "*", "/") and node.arguments[1] == one:
        return node.arguments[0]
    return node.arguments[1] if is_call(node, "*") and node.arguments[0] == one else node


def inline(program: Node) -> Node:
    """Writes out earlier results and unknowns that only name a value (`x = 3 + 4`), and drops needless `find`s."""
    known: dict[Node, Node] = {}
    equations: list[Node] = []
    n_results = 0
    for statement in statements(program):
        if is_call(statement, "="):
            left, right = (_substitute(side, known) for side in statement.arguments)
            name, value = (left, right) if isinstance(left, Unknown) else (right, left)
            if isinstance(name, Unknown) and not unknowns(value) and not equations:
                known[name] = value
            elif unknowns(left) or unknowns(right):
                equations.append(call("=", left, right))
        elif not is_call(statement, "find"):
            known[Result(n_results)] = _substitute(statement, known)
            n_results += 1
    wanted = [_substitute(node, known) for node in asked(program)]
    if not equations and len(wanted) == 1:
        return wanted[0]
    if equations and len(wanted) <= 1 and wanted == asked(join(equations)):
        return join(equations)
    return join(equations + [call("find", node) for node in wanted])


def _reading_order(node: Node) -> tuple[bool, int, list[str]]:
    first = min((part.index for part in walk(node) if isinstance(part, Given)), default=10**6)
    return isinstance(node, Constant), first, prefix(node)


def _terms(node: Node, group: str, inverted: bool) -> list[tuple[bool, Node]]:
    if isinstance(node, Call) and _GROUP_OF.get(node.function, node.function) == group:
        left, right = node.arguments
        return _terms(left, group, inverted) + _terms(right, group, inverted != (node.function != group))
    return [(inverted, node)]


def _sort_chain(node: Node) -> Node:
    if not isinstance(node, Call):
        return node
    if node.function == "=":
        return call("=", *sorted(node.arguments, key=_reading_order))
    group = _GROUP_OF.get(node.function, node.function)
    if not FUNCTIONS[group].commutative:
        return node
    (_, first), *rest = sorted(_terms(node, group, False), key=lambda term: (term[0], _reading_order(term[1])))
    return reduce(lambda chain, term: call(_INVERSES[group] if term[0] else group, chain, term[1]), rest, first)


def canonical(program: Node) -> Node:
    """One tree for all the ways of ordering and bracketing sums, products, the sides of `=` and a system."""
    parts = statements(rewrite(inline(program), _sort_chain))
    equations: list[Node] = [part for part in parts if is_call(part, "=")]
    return join(sorted(equations, key=_reading_order) + parts[len(equations) :])
