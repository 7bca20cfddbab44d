"""Makes new problems from a real one: turned round, renumbered, or with a number that is not needed."""

import re
import tomllib
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from workings.data.align import align
from workings.data.rows import Row
from workings.program import Call, Constant, Given, Node, Rejected, Value, evaluate, infix, number
from workings.program.tree import call, is_call, rewrite, unknowns, walk
from workings.solving.checks import check
from workings.text import Problem, Quantity, read

_INVERSES = {"+": "-", "-": "+", "*": "/", "/": "*"}
_RENUMBERING_TRIES = 40
_SENTENCE = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr)\.|[^.!?]|\.(?=\d))+[.!?]* ?")
_ZH_CLAUSE = re.compile(r"(?:[^,.;!?]|\.(?=\d))+")


class _Sound(NamedTuple):
    """A problem with one answer, and the program without unknowns that gives it."""

    problem: Problem
    program: Node

    @property
    def used(self) -> list[int]:
        return [node.index for node in walk(self.program) if isinstance(node, Given)]


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("variants.toml").read_text("utf-8"))


def _literal(program: Node, values: Sequence[Value]) -> Node:
    return rewrite(program, lambda node: Constant(Fraction(values[node.index])) if isinstance(node, Given) else node)


def _is_plain(problem: Problem, quantity: Quantity) -> bool:
    """Written in digits, and with a value that no other quantity has."""
    is_digits = re.fullmatch(r"[\d.]+", problem.written(quantity)) is not None
    return is_digits and quantity.kind == "plain" and problem.values.count(quantity.value) == 1


def _solved_for(wanted: Given, node: Node, value: Node) -> Node | None:
    """Rearranges `node = value`, in which `wanted` stands once."""
    if node == wanted:
        return value
    if not is_call(node, *_INVERSES):
        return None
    left, right = node.arguments
    if wanted in walk(left):
        return _solved_for(wanted, left, call(_INVERSES[node.function], value, right))
    undone = call(node.function, left, value) if node.function in "-/" else call(_INVERSES[node.function], value, left)
    return _solved_for(wanted, right, undone)


def _turned_chinese(text: str, hidden: Quantity, answer: str, random: Random) -> str | None:
    clauses = list(_ZH_CLAUSE.finditer(text))
    own = next(clause for clause in clauses if clause.end() >= hidden.end)
    question = re.fullmatch(_table()["zh"]["question"], clauses[-1][0])
    before, after = text[own.start() : hidden.start], text[hidden.end : own.end()]
    if not question or own is clauses[-1] or not hidden.unit or re.search(_table()["zh"]["tied"], f"{before}#{after}"):
        return None
    told = f"{question['before']}{answer}{question['after']}"
    asked = f"{re.sub(_table()['zh']['opening'], '', before)}多少{after}?"
    # The first clause sets the scene, so it stays.
    vague = f"{before}若干{after}{text[own.end()]}" if own is clauses[0] or random.random() < 0.3 else ""
    return f"{text[: own.start()]}{vague}{text[own.end() + 1 : clauses[-1].start()]}{told},{asked}"


def _turned_english(text: str, hidden: Quantity, answer: str, random: Random) -> str | None:
    *_, last = _SENTENCE.finditer(text)
    if hidden.start >= last.start() or text[hidden.start - 1] == "$" or text.startswith("-", hidden.end):
        return None
    for pattern, statement in _table()["en"]["statements"]:
        if question := re.fullmatch(pattern, last[0]):
            told, letter = question.expand(statement.replace("#", answer)), random.choice("xn")
            asked = random.choice(_table()["en"]["asks"]).format(letter)
            story = f"{text[: hidden.start]}{letter}{text[hidden.end : last.start()]}"
            return f"{story}{told[0].upper()}{told[1:]}. {asked}"
    return None


def _turn_round(sound: _Sound, random: Random) -> tuple[str, Node] | None:
    problem, used = sound.problem, sound.used
    (answer,) = evaluate(sound.program, problem.values).answers
    once = [index for index in used if used.count(index) == 1 and _is_plain(problem, problem.quantities[index])]
    if not once or answer * 100 % 1 or answer in (1, *problem.values):
        return None
    index, turned = random.choice(once), _turned_chinese if problem.language == "zh" else _turned_english
    program = _solved_for(Given(index), sound.program, Constant(Fraction(answer)))
    text = turned(problem.text, problem.quantities[index], number(answer), random)
    return (text, _literal(program, problem.values)) if text and program else None


def _shape(program: Node, values: Sequence[Value]) -> list[tuple[bool, ...]]:
    """What new numbers must keep in every step, or there would be 4.5 children or a negative length."""
    steps = [evaluate(node, values).answers[0] for node in walk(program) if isinstance(node, Call)]
    return [(step > 0, step > 1, not step % 1, not step * 100 % 1) for step in steps]


def _renumber(sound: _Sound, random: Random) -> tuple[str, Node] | None:
    problem, shape = sound.problem, _shape(sound.program, sound.problem.values)
    # A constant may hide a fact about the numbers, and so may a needed number that the program leaves out.
    has_constant = any(isinstance(node, Constant) and node.value != 1 for node in walk(sound.program))
    if has_constant or len(set(sound.used)) < len(problem.quantities):
        return None
    free = {
        index: int(one.value)
        for index, one in enumerate(problem.quantities)
        if _is_plain(problem, one) and one.value.denominator == 1 and one.value > 2
    }
    for _ in range(_RENUMBERING_TRIES):
        drawn = {index: Fraction(random.randint(max(3, old // 3), old * 3)) for index, old in free.items()}
        values = [drawn.get(index, value) for index, value in enumerate(problem.values)]
        is_new = values != problem.values and len(set(values)) == len(set(problem.values))
        try:
            if not is_new or _shape(sound.program, values) != shape:
                continue
        except Rejected:
            continue
        text = problem.text
        for index, value in reversed(drawn.items()):
            text = f"{text[: problem.quantities[index].start]}{value}{text[problem.quantities[index].end :]}"
        return text, _literal(sound.program, values)
    return None


def _distract(sound: _Sound, random: Random) -> tuple[str, Node] | None:
    """Says what someone in the story has of another thing than the one asked about."""
    problem, words = sound.problem, _table()[sound.problem.language or "en"]
    text, thing = problem.text, random.choice(words["things"])
    *told, question = (_ZH_CLAUSE if problem.language == "zh" else _SENTENCE).finditer(text)
    holdings = [found for part in told if (found := re.match(words["holding"], part[0]))]
    holdings = [found for found in holdings if found["thing"] in question[0]]
    if not holdings or thing[-2:] in text or re.search(words["any_thing"], question[0]):
        return None
    spare = random.choice([value for value in range(2, 100) if value not in problem.values])
    extra = random.choice(holdings).expand(words["aside"].format(spare, thing))
    # Anywhere between, it could capture an "it", or a number whose noun is left out.
    place = question.start() if random.random() < 0.6 or re.match(words["pronoun"], extra) else 0
    return text[:place] + extra + text[place:], _literal(sound.program, problem.values)


WAYS = {"turned": _turn_round, "renumbered": _renumber, "distracted": _distract}


def vary(row: Row, way: str, random: Random) -> Row | None:
    """None where that way does not fit the row. The new row is read and checked as any other."""
    problem = read(row.text)
    try:
        program = align(row, problem)
        is_simple = problem.topic == "arithmetic" and not unknowns(program) and not is_call(program, ";", "find")
        if not is_simple or len(problem.questions) != 1 or not (made := WAYS[way](_Sound(problem, program), random)):
            return None
        text, literal = made
        varied, problem = Row("", text, infix(literal), tuple(map(float, evaluate(literal).answers)), way), read(text)
        program = align(varied, problem)
        check(program, evaluate(program, problem.values), problem)
    except Rejected:
        return None
    return varied if len(problem.questions) == 1 else None
