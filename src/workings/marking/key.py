"""The answer key: what a solution and its problem expect of an answer."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial

from workings.marking.words import cue, rates, table
from workings.program import Call, Constant, Node, Rejected, Unknown, inline, parse
from workings.program.tree import asked, call, rewrite, walk
from workings.solving.solution import Answer, Solution
from workings.solving.worked import rerun
from workings.text import read
from workings.text.conversions import readings
from workings.text.lexicon import LEXICON, any_of, words
from workings.text.measures import Unit, kind_of, kinds, parse_unit
from workings.text.normalise import lower_case

_SCALES: dict[str, int] = LEXICON["en"]["scales"] | LEXICON["zh"]["scales"]
_SCALE_ASKED = re.compile(rf"(?:many |多少|几)({any_of(_SCALES)})")
_SECOND_PART = re.compile(r"\([2b]\)(?!班)")
_PI_FORMS = (call("pi"), Constant(Fraction("3.14")))
_OTHER_PIS = (*_PI_FORMS, Constant(Fraction("3.142")), Constant(Fraction("3.1416")), Constant(Fraction(22, 7)))


def value_of(answer: Answer) -> Fraction:
    return Fraction(answer.exact or answer.value)


@dataclass(frozen=True)
class Target:
    """One thing that was asked for."""

    answer: Answer
    question: str
    units: tuple[Unit, ...]  # every reading of its unit; none for a count or a pure number
    scale: int  # 10000 where the question counts in 万元
    name: str | None  # its letter, if the problem gives it one

    @cached_property
    def value(self) -> Fraction:
        return value_of(self.answer)


def _target(text: str, answer: Answer, question: str, name: str | None) -> Target:
    unit, scale = answer.unit or "", 1
    if (counted_in := _SCALE_ASKED.search(question)) and not readings(unit):
        unit, scale = unit.removeprefix(counted_in[1]), _SCALES[counted_in[1]]
    units = readings(unit) or readings(unit.rpartition(" ")[2])  # "school days"
    if len(units) > 1 or unit in words("zh", "measures"):
        units = tuple(one for one in units if re.search(table()["only_with"].get(one.symbol, ""), text))
    # "How many miles an hour" has the unit "miles", and 60 mph answers it.
    return Target(answer, question, units + rates(units, question), scale, name)


class Key:
    """Made once for a solved problem, however many answers are marked against it."""

    def __init__(self, solution: Solution) -> None:
        self.solution = solution
        self.problem = read(solution.text)
        self.text = lower_case(self.problem.text)
        self.givens = {given.value for given in self.problem.quantities}  # as they are written
        self.program: Node | None = inline(parse(solution.program)) if solution.program else None
        self.in_symbols = solution.solver == "formula"
        n_answers, questions = len(solution.answers), self.problem.questions
        self.has_parts = len(questions) == n_answers > 1
        questions = questions if self.has_parts else (" ".join(questions),) * n_answers
        wanted = asked(self.program) if self.program else []
        letters = [node.name for node in wanted if isinstance(node, Unknown)]
        self.is_ordered = (self.has_parts and len(letters) < n_answers) or bool(_SECOND_PART.search(self.text))
        # The letters that the solver chose for a story mean nothing to a pupil.
        names = letters if self.in_symbols and len(letters) == n_answers else [None] * n_answers
        self.targets = list(map(partial(_target, self.text), solution.answers, questions, names))

    def rerun(self, program: Node) -> list[Target]:
        """The targets that another program would set, or none if it has no value."""
        with suppress(Rejected):
            if len(answers := rerun(self.solution, program)) == len(self.targets):
                return [replace(target, answer=answer) for target, answer in zip(self.targets, answers, strict=True)]
        return []

    @cached_property
    def with_other_pis(self) -> list[list[Target]]:
        """Unless the problem says which value of π to take, any usual one will do."""
        program = self.program
        if not program or cue("pi_is_given").search(self.text) or not set(_PI_FORMS) & set(walk(program)):
            return []

        def taking(pi: Call | Constant) -> Node:
            return rewrite(program, lambda node: pi if node in _PI_FORMS else node)

        return [targets for pi in _OTHER_PIS if (targets := self.rerun(taking(pi)))]

    @cached_property
    def given_units(self) -> tuple[Unit, ...]:
        return tuple(dict.fromkeys(unit for given in self.problem.quantities for unit in readings(given.unit)))

    @cached_property
    def derived_units(self) -> tuple[Unit, ...]:
        """The squares, cubes and quotients of the problem's units."""
        symbols = [unit.symbol for unit in self.given_units]
        names = [symbol + end for symbol in symbols for end in ("^2", "^3", *(f"/{other}" for other in symbols))]
        return tuple(dict.fromkeys(filter(None, map(parse_unit, names))))

    @cached_property
    def units_in_play(self) -> tuple[Unit, ...]:
        """Those that a pupil may have worked in: the problem's, the answer's, and their SI units."""
        units = (*self.given_units, *(unit for target in self.targets for unit in target.units))
        return (*units, *(kinds()[kind] for unit in units if (kind := kind_of(unit.dimension))))
