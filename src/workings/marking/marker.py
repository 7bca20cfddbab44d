"""Marks one answer against one solution, and puts the verdict into words."""

from workings.marking.result import WORDING, Mark
from workings.solving.solution import Solution


def mark(solution: Solution, answer: str) -> Mark:
    """Marks an answer to a problem that has been through the solver. Calls no model."""
    from workings.marking.judge import judge  # only now, so that solving starts no slower for it

    if not isinstance(answer, str):
        raise TypeError(f"An answer is a str, not {type(answer).__name__}.")
    verdict, cause, details = judge(solution, answer)
    wording = WORDING[solution.language]
    sentences = [wording[verdict][cause].format(*details)] if cause else []
    if solution.status == "solved" and (cause or verdict != "right"):
        sentences.append(wording["key"].format(wording["comma"].join(map(str, solution.answers))))
    note = wording["space"].join(sentences).strip() or None
    return Mark(verdict, note, cause if verdict == "wrong" else None, solution, answer)
