"""Builds a `Solution` from a program: its answers in the units asked for, and its steps."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import prod
from string import ascii_lowercase
from typing import NamedTuple

from workings.physics.dimensions import wanted_values
from workings.program import Given, Node, Outcome, Unknown, evaluate, infix, inline
from workings.program.tree import call, is_call, join, rewrite, statements, unknowns
from workings.solving.checks import answer_units
from workings.solving.law_steps import explain_laws, wanted_by
from workings.solving.solution import WORDING, Answer, Solution, Status, Step, json_number
from workings.solving.steps import explain
from workings.text import Problem, read
from workings.text.conversions import readings
from workings.text.measures import parse_unit
from workings.text.rounding import rounding_asked
from workings.text.subquestions import Subquestion


class Decision(NamedTuple):
    """What was settled for one question."""

    program: Node
    outcome: Outcome
    solver: str
    confidence: float
    doubt: str | None


def _unrounded(decision: Decision, problem: Problem) -> tuple[Answer, ...]:
    values = decision.outcome.answers
    if problem.topic == "arithmetic":
        return tuple(map(Answer.of, values, answer_units(problem, len(values))))
    units = [wanted.unit for wanted in wanted_by(decision.program, problem)]
    return tuple(
        Answer.of(value / unit.factor, unit.symbol.replace("¤", "") or None)
        for value, unit in zip(values, units, strict=True)
    )


def _answers(decision: Decision, problem: Problem) -> tuple[Answer, ...]:
    answers = []
    for answer in _unrounded(decision, problem):
        value = Fraction(answer.exact or answer.value)
        rounding = rounding_asked(problem, value, readings(answer.unit))
        changes = rounding and rounding.apply(value) != value
        answers.append(replace(answer, rounded=rounding.written(value)) if rounding and changes else answer)
    return tuple(answers)


def _rounding_steps(answers: Sequence[Answer], language: str | None) -> tuple[Step, ...]:
    return tuple(
        Step(
            WORDING[language or "en"]["round"],
            f"{str(replace(answer, rounded=None)).partition(' ≈')[0].removeprefix('≈ ')} {answer}",
            json_number(Fraction(answer.rounded)),
            answer.unit,
        )
        for answer in answers
        if answer.rounded
    )


def _steps(decision: Decision, problem: Problem, first: int = 0) -> tuple[Step, ...]:
    if problem.topic == "electricity":
        return explain_laws(wanted_by(decision.program, problem), problem)
    units = answer_units(problem, len(decision.outcome.answers))
    return explain(decision.program, problem, units, decision.solver == "formula", first)


def worked(text: str, problem: Problem, decision: Decision) -> Solution:
    program, _, solver, confidence, doubt = decision
    answers = _answers(decision, problem)
    steps = _steps(decision, problem) + _rounding_steps(answers, problem.language)
    status: Status = "guess" if doubt else "solved"
    return Solution(text, status, doubt, confidence, solver, answers, infix(program), steps, problem.language or "en")


def _in_the_whole(node: Node, part: Subquestion) -> Node:
    return rewrite(node, lambda leaf: Given(part.indices[leaf.index]) if isinstance(leaf, Given) else leaf)


def _one_program(parts: Sequence[Subquestion], decisions: Sequence[Decision]) -> Node:
    """Over the whole text's quantities, with other letters for each part's unknowns."""
    letters = iter("xyzw" + ascii_lowercase[:22])
    equations, finds = [], []
    for part, decision in zip(parts, decisions, strict=True):
        program = _in_the_whole(inline(decision.program), part)
        names: dict[Node, Node] = {
            one: Unknown(next(letters, one.name + part.label[1:-1])) for one in unknowns(program)
        }
        program = rewrite(program, lambda node, names=names: names.get(node, node))  # type: ignore[misc]
        equations += [one for one in statements(program) if is_call(one, "=")]
        finds += [call("find", one) for one in wanted_values(program)]
    return join([*equations, *finds])


def _steps_of_parts(whole: Problem, parts: Sequence[Subquestion], decisions: Sequence[Decision]) -> tuple[Step, ...]:
    if whole.topic == "electricity":
        wanted = [
            one._replace(node=_in_the_whole(one.node, part), label=f"{part.label} " * (not place))
            for part, decision in zip(parts, decisions, strict=True)
            for place, one in enumerate(wanted_by(decision.program, part.problem))
        ]
        return explain_laws(wanted, whole)
    steps: list[Step] = []
    for part, decision in zip(parts, decisions, strict=True):
        opening, *rest = _steps(decision, part.problem, len(steps))
        steps += [replace(opening, text=f"{part.label} {opening.text}"), *rest]
    return tuple(steps)


def worked_in_parts(text: str, whole: Problem, parts: Sequence[Subquestion], decisions: Sequence[Decision]) -> Solution:
    """It is only as sure as all its parts together."""
    answers = [answer for part, one in zip(parts, decisions, strict=True) for answer in _answers(one, part.problem)]
    confidence = prod(decision.confidence for decision in decisions)
    steps = _steps_of_parts(whole, parts, decisions) + _rounding_steps(answers, whole.language)
    doubt = next((f"{part.label} {one.doubt}" for part, one in zip(parts, decisions, strict=True) if one.doubt), None)
    solver = max((decision.solver for decision in decisions), key=lambda name: name != "deduction")
    program = infix(_one_program(parts, decisions))
    status: Status = "guess" if doubt else "solved"
    language = whole.language or "en"
    return Solution(text, status, doubt, round(confidence, 4), solver, tuple(answers), program, steps, language)


def rerun(solution: Solution, program: Node) -> tuple[Answer, ...]:
    """What another program gives for the same text, in the solution's units. Raises `Rejected`."""
    problem = read(solution.text)
    answers = []
    for value, answer in zip(evaluate(program, problem.values).answers, solution.answers, strict=False):
        unit = parse_unit(answer.unit) if problem.topic == "electricity" and answer.unit else None
        answers.append(Answer.of(value / unit.factor if unit else value, answer.unit))
    return tuple(answers)
