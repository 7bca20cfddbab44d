"""Describes a dataset (`stats`) and finds its faults (`audit`)."""

from collections import Counter
from itertools import combinations
from statistics import fmean
from typing import Any

from workings.data.accuracy import agrees
from workings.data.align import align
from workings.data.characteristics import LEVELS, characterise, is_operator
from workings.data.rows import Parts, Row
from workings.program import Constant, Node, Rejected, evaluate, number, parse
from workings.program.tree import is_call, walk
from workings.solving.constants import CONSTANTS
from workings.text import Problem, read

FAULTS = ("unparsable", "disagrees", "unrepresentable")


def _fault(row: Row, problem: Problem) -> tuple[str, str] | None:
    if row.answers == ():
        return None
    if not problem.text:
        return "unparsable", "it has no text"
    if row.answers is None or not row.equation:
        return "unparsable", "its answer cannot be read" if row.answers is None else "it has no equation"
    try:
        program = parse(row.equation)
    except Rejected as error:
        return "unparsable", f"{row.equation}: {error}"
    try:
        outcome = evaluate(program, problem.values)
    except Rejected as error:
        return "disagrees", f"{row.equation}: {error}"
    # An electrical equation may leave its units to the text, so only aligning it can check its answer.
    if problem.topic == "arithmetic" and not agrees(outcome, row.answers, problem):
        computed, given = (
            ", ".join(number(float(value)) for value in values) for values in (outcome.answers, row.answers)
        )
        return "disagrees", f"{row.equation} gives {computed}, not {given}"
    try:
        aligned = align(row, problem)
    except Rejected as error:
        return "unrepresentable", str(error)
    for node in walk(aligned):
        if isinstance(node, Constant) and node.value not in CONSTANTS and not node.unit:
            return "unrepresentable", f"{number(node.value)} is neither in the text nor a known constant"
    return None


def audit(parts: Parts) -> dict[str, Any]:
    """Each faulty row, and how many texts of one part occur in an earlier one: as they are, and with numbers masked."""
    problems = {part: [read(row.text) for row in rows] for part, rows in parts.items()}
    faults = [
        {"part": part, "id": row.id, "fault": found[0], "detail": found[1]}
        for part, rows in parts.items()
        for row, problem in zip(rows, problems[part], strict=True)
        if (found := _fault(row, problem))
    ]
    overlap = []
    for earlier, later in combinations(parts, 2):
        texts, masks = (
            {problem.text for problem in problems[earlier]},
            {problem.masked for problem in problems[earlier]},
        )
        same = sum(problem.text in texts for problem in problems[later])
        masked = sum(problem.masked in masks for problem in problems[later])
        overlap.append({"part": later, "occurs_in": earlier, "same_text": same, "same_when_masked": masked})
    tally = Counter((fault["part"], fault["fault"]) for fault in faults)
    counts = [
        {"part": part, "rows": len(rows)} | {kind: tally[part, kind] for kind in FAULTS} for part, rows in parts.items()
    ]
    return {"counts": counts, "overlap": overlap, "faults": faults}


def _shares(labels: list[str | None], levels: list[str]) -> dict[str, float]:
    known = [label for label in labels if label]
    return {level: round(known.count(level) / (len(known) or 1), 3) for level in levels}


def _describe(rows: list[Row]) -> dict[str, Any]:
    problems = [read(row.text) for row in rows]
    programs: list[list[Node]] = []
    for row, problem in zip(rows, problems, strict=True):
        try:
            programs.append(list(walk(align(row, problem))))
        except Rejected:
            continue
    operations = [sum(map(is_operator, nodes)) for nodes in programs]
    labels = [characterise(row, problem) for row, problem in zip(rows, problems, strict=True)]
    return {
        "rows": len(rows),
        "chinese": sum(problem.language == "zh" for problem in problems),
        "mean_characters": round(fmean(len(problem.text) for problem in problems), 1),
        "mean_quantities": round(fmean(len(problem.quantities) for problem in problems), 2),
        "with_program": len(programs),
        "mean_operations": round(fmean(operations or [0]), 2),
        "with_unknowns": sum(any(is_call(node, "=") for node in nodes) for nodes in programs),
        **{key: _shares([label[key] for label in labels], LEVELS[key]) for key in "LHCS"},
    }


def stats(parts: Parts) -> list[dict[str, Any]]:
    return [{"part": part} | _describe(rows) for part, rows in parts.items()]
