"""Builds a `Solution` from a program: its answers in the units asked for, and its steps."""

from collections.abc import Sequence
from fractions import Fraction
from string import ascii_lowercase
from typing import NamedTuple

from workings.physics.dimensions import dimension_of, wanted_values
from workings.program import Constant, Given, Node, Outcome, Unknown, evaluate, infix, inline
from workings.program.tree import call, is_call, join, rewrite, statements, unknowns
from workings.solving.checks import answer_units
from workings.solving.law_steps import explain_laws
from workings.solving.solution import Answer, Solution, Status, Step
from workings.solving.steps import explain
from workings.text import Problem, read
from workings.text.measures import kind_of, kinds, parse_unit
from workings.text.subquestions import Subquestion


class Decision(NamedTuple):
    """What was settled for one question."""

    program: Node
    outcome: Outcome
    solver: str
    confidence: float
    doubt: str | None


def answers_of(program: Node, outcome: Outcome, problem: Problem) -> tuple[Answer, ...]:
    if problem.topic == "arithmetic":
        return tuple(map(Answer.of, outcome.answers, answer_units(problem, len(outcome.answers))))
    answers = []
    for node, value, ask in zip(wanted_values(inline(program)), outcome.answers, problem.asks, strict=False):
        unit = ask.unit if ask.kind else kinds().get(kind_of(dimension_of(node, problem)) or "", ask.unit)
        answers.append(Answer.of(value / unit.factor, unit.symbol.replace("¤", "") or None))
    return tuple(answers)


def _steps(decision: Decision, problem: Problem, first: int = 0) -> tuple[Step, ...]:
    if problem.topic == "electricity":
        return explain_laws(inline(decision.program), problem, first)
    units = answer_units(problem, len(decision.outcome.answers))
    return explain(decision.program, problem, units, decision.solver == "formula", first)


def worked(text: str, problem: Problem, decision: Decision) -> Solution:
    program, outcome, solver, confidence, doubt = decision
    answers, steps = answers_of(program, outcome, problem), _steps(decision, problem)
    status: Status = "guess" if doubt else "solved"
    return Solution(text, status, doubt, confidence, solver, answers, infix(program), steps, problem.language or "en")


def _one_program(parts: Sequence[Subquestion], programs: Sequence[Node]) -> Node:
    """Over the whole text's quantities, with other letters for each part's unknowns."""
    letters = iter("xyzw" + ascii_lowercase[:22])
    equations, finds = [], []
    for part, program in zip(parts, map(inline, programs), strict=True):
        names = {unknown: Unknown(next(letters, unknown.name + part.label[1:-1])) for unknown in unknowns(program)}

        def shift(node: Node, part: Subquestion = part, names: dict[Unknown, Unknown] = names) -> Node:
            if isinstance(node, Given):
                index = part.indices[node.index]
                return Constant(Fraction(part.problem.values[node.index])) if index is None else Given(index)
            return names[node] if isinstance(node, Unknown) else node

        equations += [rewrite(one, shift) for one in statements(program) if is_call(one, "=")]
        finds += [call("find", rewrite(one, shift)) for one in wanted_values(program)]
    return join([*equations, *finds])


def worked_in_parts(text: str, parts: Sequence[Subquestion], decisions: Sequence[Decision]) -> Solution:
    """It is only as sure as all its parts together."""
    steps: list[Step] = []
    answers: list[Answer] = []
    confidence = 1.0
    for part, decision in zip(parts, decisions, strict=True):
        opening, *rest = _steps(decision, part.problem, len(steps))
        steps += [Step(f"{part.label} {opening.text}", opening.formula, opening.value, opening.unit), *rest]
        answers += answers_of(decision.program, decision.outcome, part.problem)
        confidence *= decision.confidence
    doubt = next((f"{part.label} {one.doubt}" for part, one in zip(parts, decisions, strict=True) if one.doubt), None)
    solver = max((decision.solver for decision in decisions), key=lambda name: name != "deduction")
    program = infix(_one_program(parts, [decision.program for decision in decisions]))
    status: Status = "guess" if doubt else "solved"
    language = parts[0].problem.language or "en"
    return Solution(text, status, doubt, round(confidence, 4), solver, tuple(answers), program, tuple(steps), language)


def rerun(solution: Solution, program: Node) -> tuple[Answer, ...]:
    """What another program gives for the same text, in the solution's units. Raises `Rejected`."""
    problem = read(solution.text)
    answers = []
    for value, answer in zip(evaluate(program, problem.values).answers, solution.answers, strict=False):
        unit = parse_unit(answer.unit) if problem.topic == "electricity" and answer.unit else None
        answers.append(Answer.of(value / unit.factor if unit else value, answer.unit))
    return tuple(answers)
