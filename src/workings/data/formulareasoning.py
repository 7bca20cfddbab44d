"""Reads the electrical rows of FormulaReasoning. Answers are given in SI units, whatever unit the source has."""

import re
import zlib
from collections.abc import Iterator
from fractions import Fraction
from math import isclose
from typing import Any

from workings.data.rows import Parts, Row
from workings.program import Constant, Node, Rejected, evaluate, infix, number, parse
from workings.program.tree import rewrite
from workings.text.measures import kind_of, kinds, unit_at
from workings.text.normalise import normalise

_ELECTRICAL = re.compile(r"电[阻压流能功荷]|[Ee]lectric(?:al)? (?:energy|power)|kW.?h|\d ?(?:k?Ω|m?A|V)(?![a-z])")
_NUMBER = re.compile(r"(?:(\d+(?:\.\d+)?)[×*])?10\^\(?(-?\d+)\)?|\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_HELD_OUT = 5  # one stem in this many
# Training rows, by position, that share a story with a test problem (model-labelled).
_TWINS = {
    8, 63, 91, 196, 202, 217, 355, 393, 460, 534, 553, 554, 642, 659, 707, 750, 793, 794, 1047, 1051, 1105, 1128,
    1144, 1166, 1225, 1227, 1243, 1270, 1283, 1286, 1287, 1364, 1403, 1419, 1445, 1546, 1571, 1651, 1697, 1710, 1747,
    1776, 1813, 1817, 1835, 1946, 1974, 1981, 1992, 1998, 2022, 2077, 2198, 2297, 2306, 2378, 2552, 2690, 2718, 2791,
    2939, 3136, 3165, 3174, 3228, 3244, 3252, 3262, 3277, 3331, 3361, 3458, 3460, 3616, 3693, 3707, 3716, 3724, 3745,
    3818, 3819, 3846, 3889, 3948, 4021, 4096, 4106, 4109, 4111, 4127, 4188, 4220, 4250, 4264, 4372, 4400, 4529, 4593,
}  # fmt: skip


def _pieces(written: str) -> Iterator[str]:
    """Rewrites `2 kW×30 min` as `2000{W}×1800{s}`. The source writes (220 V)² as 220 V^2."""
    position = 0
    while match := _NUMBER.search(written, position):
        value = Fraction(match[1] or 1) * Fraction(10) ** int(match[2]) if match[2] else Fraction(match[0])
        yield written[position : match.start()]
        position = match.end() + written.startswith(" ", match.end())
        squared = re.compile(r"([a-z]?[VA])\^2(?![/·][A-Za-zΩ])").match(written, position)
        if found := unit_at(written[: squared.end(1)] if squared else written, position):
            unit, position = found
            if not (kind := kind_of(unit.dimension)):
                raise Rejected(f"{unit.symbol} measures no known quantity")
            yield f"({number(value * unit.factor)}{{{kinds()[kind].symbol}}})".replace("{}", "")
        else:
            yield number(value)
    yield written[position:]


def _parse(written: str) -> Node:
    """number() may write a fraction, whose unit the parser would give to its denominator alone."""
    text = re.sub(r"\((\d+/\d+)\{", lambda match: f"({float(Fraction(match[1]))!r}{{", "".join(_pieces(written)))
    return parse(re.sub(r"[×*] ?100 ?%", "", text))


def _chain(solution: str) -> str | None:
    """Joins the steps: a value that an earlier step gave stands for that step's expression."""
    results: list[tuple[Constant, Node]] = []

    def link(node: Node) -> Node:
        if isinstance(node, Constant):
            for result, tree in reversed(results):
                if result.unit == node.unit and isclose(result.value, node.value, rel_tol=1e-4):
                    return tree
        return node

    try:
        for step in normalise(solution).split(","):
            *_, expression, stated = step.split("=")
            tree = rewrite(_parse(expression), link)
            if isinstance(result := _parse(stated), Constant):
                results.append((result, tree))
    except (Rejected, ValueError):
        return None
    return infix(tree)


def _answer(written: str) -> tuple[float, ...] | None:
    try:
        return (float(evaluate(_parse(normalise(written))).answers[0]),)
    except Rejected:
        return None


def read_formulareasoning(name: str, records: dict[str, list[dict[str, Any]]]) -> Parts:
    """Problems that share a stem stay in the same part."""
    ids = {record["input"]: record["id"] for record in records.get("ids", ())}
    parts: Parts = {"train": [], "valid": []}
    for position, record in enumerate(records.get("train", ())):
        text = record["prompt"].partition("Question: ")[2].rpartition("\nAnswer:")[0]
        solution, _, answer = record["program"].partition("。所以最终答案是")
        if _ELECTRICAL.search(text + solution):
            stem = ids.get(text, "").partition("_")[0] or text[:20]
            row = Row(
                f"{stem}_{position}",
                text,
                _chain(solution),
                _answer(answer.rstrip("。")),
                weight=int(position not in _TWINS),
                labels={"group": stem},
            )
            parts["train" if zlib.crc32(stem.encode()) % _HELD_OUT else "valid"].append(row)
    tests = [(record["id"], record.get("original_data", record)) for record in records["test"]]
    rows = [Row(key, test["question"], None, _answer(test["answer"])) for key, test in tests]
    parts["test"] = [row for row in rows if _ELECTRICAL.search(row.text)]
    return {part: rows for part, rows in parts.items() if rows}
