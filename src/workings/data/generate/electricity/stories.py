"""Model-written families of workbook problems, whose stories go beyond what the circuit builder words."""

from functools import cache
from pathlib import Path
from random import Random

from workings.data.align_electrical import lawful_readings
from workings.data.generate.family import Family, read_families
from workings.data.rows import Row
from workings.program import Rejected, evaluate, inline
from workings.solving.checks import check
from workings.text import read


@cache
def electrical_families() -> list[Family]:
    return [
        family for path in sorted(Path(__file__).with_name("families").glob("*.toml")) for family in read_families(path)
    ]


def sample_family(family: Family, random: Random, question: int | None = None) -> Row:
    """A family's formula leaves units to the reader, so the answer, in SI units, comes from the text as read."""
    fields = family.sample(random, question)
    problem = read(fields["text"])
    if problem.topic != "electricity":
        raise Rejected("it is not read as electricity")
    if not (program := next(lawful_readings(fields["equation"], problem), None)):
        raise Rejected(
            f"its formula does not give {' and '.join(str(ask.kind) for ask in problem.asks) or 'anything asked'}"
        )
    outcome = evaluate(inline(program), problem.values)
    check(program, outcome, problem)
    return Row("", fields["text"], fields["equation"], tuple(map(float, outcome.answers)), "workbook", labels={"group": family.name})
