"""Model-written families of workbook problems, whose stories go beyond what the circuit builder words."""

from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from workings.data.align_electrical import lawful_readings
from workings.data.generate.family import Family, read_families
from workings.data.rows import Row
from workings.program import Rejected, evaluate, inline
from workings.solving.checks import check
from workings.text import Problem, read

_DRAWS = 8


@cache
def electrical_families() -> list[Family]:
    return [
        family for path in sorted(Path(__file__).with_name("families").glob("*.toml")) for family in read_families(path)
    ]


def _is_plain_to_read(fields: dict[str, Any], problem: Problem) -> bool:
    """Whether each slot of the formula has a number that nothing else has."""
    values = list(fields["slots"].values())
    meanings = [
        {problem.measures[index] for index, one in enumerate(problem.quantities) if one.value == value}
        for value in values
    ]
    return len({*values} - fields["literals"]) == len(values) and all(len(one) <= 1 for one in meanings)


def sample_family(family: Family, random: Random, question: int | None = None) -> Row:
    """A family's formula leaves units to the reader, so the answer, in SI units, comes from the text as read."""
    for _ in range(_DRAWS):
        fields = family.sample(random, question)
        if _is_plain_to_read(fields, problem := read(fields["text"])):
            break
    else:
        raise Rejected("two of its numbers are always equal")
    if problem.topic != "electricity":
        raise Rejected("it is not read as electricity")
    asked = [ask.kind for ask in problem.asks]
    if not all(asked) or not (
        program := next(lawful_readings(fields["equation"], problem, [*fields["slots"].values()]), None)
    ):
        raise Rejected(f"its formula does not give what is read as asked: {asked}")
    outcome = evaluate(inline(program), problem.values)
    check(program, outcome, problem)
    answers = tuple(map(float, outcome.answers))
    return Row("", fields["text"], fields["equation"], answers, "workbook", labels={"group": family.name})
