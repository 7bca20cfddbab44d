"""Finds the shortest formula tree for every variable that follows from some known ones."""

import heapq
from collections.abc import Iterable, Mapping
from itertools import count
from typing import NamedTuple

from workings.physics.laws import FORMULAS
from workings.physics.links import Link
from workings.physics.relations import Variable
from workings.program import Call, Node, Rejected, Value


class Known(NamedTuple):
    cost: float
    tree: Node
    value: Value


def _follow(link: Link, operands: list[Known]) -> Known | None:
    cost = link.cost + sum(operand.cost for operand in operands)
    if link.function is None:
        return operands[0]._replace(cost=cost + 0.01)
    try:
        value = FORMULAS[link.function](*(operand.value for operand in operands))
    except (ZeroDivisionError, OverflowError, Rejected):
        return None
    # A formula of three operands costs a little less than the two steps that it stands for.
    step = 1 + 0.9 * (len(operands) - 2)
    return Known(cost + step, Call(link.function, tuple(operand.tree for operand in operands)), value)


def chain(given: Mapping[Variable, Known], links: Iterable[Link]) -> dict[Variable, Known]:
    """Dijkstra's algorithm, over edges that have several sources."""
    waiting: dict[Variable, list[Link]] = {}
    for link in links:
        for argument in link.arguments:
            waiting.setdefault(argument, []).append(link)
    order, settled = count(), dict[Variable, Known]()
    queue = sorted((known.cost, next(order), variable, known) for variable, known in given.items())
    while queue:
        *_, variable, known = heapq.heappop(queue)
        if variable in settled:
            continue
        settled[variable] = known
        for link in waiting.get(variable, ()):
            is_ready = link.result not in settled and all(argument in settled for argument in link.arguments)
            if is_ready and (result := _follow(link, [settled[argument] for argument in link.arguments])):
                heapq.heappush(queue, (result.cost, next(order), link.result, result))
    return settled
