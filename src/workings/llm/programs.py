"""Finds the program in a reply, and rebuilds it from the problem's own parts, so that no word of the reply is kept."""

import re

from workings.physics.facts import facts_for
from workings.physics.forms import to_formulas
from workings.program import Constant, Given, Node, Rejected, Unknown, evaluate, inline, parse
from workings.program.tree import call, is_call, join, rewrite, statements, unknowns, walk
from workings.solving.constants import CONSTANTS
from workings.text import Problem

_UNKNOWN_NAMES = "xyzuvwabcdef"
_LABEL = re.compile(r"(?:\bprogram|程序)[*_ ]{0,5}[:：][*_]{0,2}", re.IGNORECASE)
_FENCED = re.compile(r"```(?:[a-z]*\n)?(.*?)```", re.DOTALL)
_RESTATEMENT = re.compile(r"n\d+ ?= ?[-\d./%]+")
_RESULT_NAME = re.compile(r"\br(?=\d)")


def _written(reply: str) -> str:
    """What follows the last "Program:", else the last block of code, else the whole reply."""
    *before, rest = _LABEL.split(reply)
    if (blocks := _FENCED.findall(rest)) and (not before or rest.lstrip().startswith("```")):
        return blocks[0 if before else -1]
    if not before:
        return rest
    first, *others = rest.strip().split("\n\n")[0].split("\n")
    return "\n".join([first, *(line for line in others if re.search(r"=|find\(", line))])


def _parsed(written: str) -> list[Node]:
    if re.search(r"\br\d+ ?=", written):  # r1 = n1 * n2 names a value, as any other word would
        written = _RESULT_NAME.sub("r_", written)
    lines = [line.strip(" \t\r`$.。") for line in re.split("[;\n]", re.sub("#.*", "", written))]
    return statements(parse(";".join(line for line in lines if line and not _RESTATEMENT.fullmatch(line))))


def _with_finds(parts: list[Node]) -> Node:
    """Models write `a = n1 * n2; b = a + n3` or `a = n1 * n2; a + n3`, and mean only the last value."""
    equations = [part for part in parts if is_call(part, "=")]
    if len(equations) > len(unknowns(join(parts))):
        raise Rejected("it has more equations than unknowns")
    if any(is_call(part, "find") for part in parts):
        return join(parts)
    if not is_call(parts[-1], "="):
        return join([*parts[:-1], call("find", parts[-1])])
    names, values = zip(*(equation.arguments for equation in equations), strict=True)
    used = unknowns(join(values))
    final = [call("find", name) for name in names if name not in used]
    return join([*parts, *final] if all(isinstance(name, Unknown) for name in names) else parts)


def _rebuilt(program: Node, problem: Problem) -> Node:
    """Unknowns get letters, and a number copied from the text points at it. Any other must be a common constant."""
    if len(found := unknowns(program)) > len(_UNKNOWN_NAMES):
        raise Rejected("it has too many unknowns")
    # Without a find, the answers come in the order of the unknowns' names, which has to survive.
    letters = dict(zip(sorted(unknown.name for unknown in found), sorted(_UNKNOWN_NAMES[: len(found)]), strict=True))
    named = set(walk(program))
    facts = facts_for(problem) if problem.topic == "electricity" else {}

    def rebuild(node: Node) -> Node:
        if isinstance(node, Unknown):
            return Unknown(letters[node.name])
        if not isinstance(node, Constant):
            return node
        givens: list[Node] = [Given(index) for index, value in enumerate(problem.values) if value == node.value]
        if node.value in CONSTANTS and (node.value == 1 or named.issuperset(givens)):
            return Constant(node.value)
        if not (meanings := givens or [fact for fact in facts if fact.value == node.value]):
            raise Rejected("it uses a number that the problem does not give")
        return meanings[0]

    return rewrite(program, rebuild)


def _require_work(program: Node, problem: Problem) -> None:
    """`12`, `n1` and `n1 - n1 + 12` only state an answer: when quantities change, it stays, or copies one of them."""
    values = problem.values
    answers = evaluate(program, values).answers
    trials = [(values, answers)]
    for index in {node.index for node in walk(program) if isinstance(node, Given)}:
        changed = [*values[:index], values[index] * 1009 + 1, *values[index + 1 :]]
        try:
            trials.append((changed, evaluate(program, changed).answers))
        except Rejected:
            return  # so it does depend on that quantity
    quantities = set(zip(*(given for given, _ in trials), strict=True))
    for history in zip(*(got for _, got in trials), strict=True):
        if len(set(history)) == 1 or history in quantities:
            raise Rejected("it states an answer without working it out")


def extract_program(reply: str, problem: Problem) -> Node:
    """Raises `Rejected`, whose message may quote the reply and is therefore not for users."""
    program = _rebuilt(inline(_with_finds(_parsed(_written(reply)))), problem)
    _require_work(program, problem)
    return to_formulas(program, problem) if problem.topic == "electricity" else program
