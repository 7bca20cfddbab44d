"""The comparative study's characteristics of a problem: L, H, C and S; and for electricity, its kind."""

import re
import tomllib
from pathlib import Path
from typing import NamedTuple

from workings.data.align import align
from workings.data.rows import Row
from workings.program import FUNCTIONS, Call, Constant, Node, Rejected
from workings.program.tree import walk
from workings.text import Problem
from workings.text.electrical import cue

_SITUATIONS = tomllib.loads(Path(__file__).with_name("situations.toml").read_text("utf-8"))
LEVELS = {
    "L": ["L1", "L2", "L3"],
    "H": ["H1", "H2"],
    "C": ["C1", "C2"],
    "S": ["motion", "proportion", "unitary", "interest", "summation", "other"],
    "kind": ["current", "voltage", "resistance", "energy", "power", "heat"],
}


class Thresholds(NamedTuple):
    """L1 has under `few` operators and L3 over `many`; H1 is under `high` edges high."""

    few: int
    many: int
    high: int


DEFAULT_THRESHOLDS = {"zh": Thresholds(2, 3, 3), "en": Thresholds(2, 2, 2)}


def is_operator(node: Node) -> bool:
    return isinstance(node, Call) and bool(node.arguments) and FUNCTIONS[node.function].apply is not None


def _height(node: Node) -> int:
    return is_operator(node) + max(map(_height, node.arguments), default=0) if isinstance(node, Call) else 0


def _kind(row: Row, problem: Problem) -> str | None:
    if "kind" in row.labels or not problem.asks:
        return str(row.labels["kind"]) if "kind" in row.labels else None
    kind = problem.asks[-1].kind
    return "heat" if kind == "energy" and cue("heat").search(problem.questions[-1]) else kind


def characterise(row: Row, problem: Problem, thresholds: Thresholds | None = None) -> dict[str, str | None]:
    """L, H and C are None for a row without a usable equation. C2 needs a number that the text does not give."""
    lower = problem.text.lower()
    situation = next((name for name, pattern in _SITUATIONS.items() if re.search(pattern, lower)), "other")
    found: dict[str, str | None] = {"L": None, "H": None, "C": None, "S": situation, "kind": _kind(row, problem)}
    try:
        program = align(row, problem, reorder=False)
    except Rejected:
        return found
    few, many, high = thresholds or DEFAULT_THRESHOLDS[problem.language or "en"]
    nodes = list(walk(program))
    n_operators = sum(map(is_operator, nodes))
    return found | {
        "L": LEVELS["L"][(n_operators >= few) + (n_operators > many)],
        "H": LEVELS["H"][_height(program) >= high],
        "C": LEVELS["C"][any(isinstance(node, Constant) for node in nodes)],
    }
