"""Reads a calculation or an equation that is written out in symbols, such as `12 + 7 × 3 =`. It needs no model."""

import re

from workings.program import Call, Node, Rejected, Unknown, parse
from workings.program.tree import call, is_call, join, statements, unknowns
from workings.text import Problem

_ASKING = (
    r"what is|what's|how much is|calculate|compute|evaluate|simplify|work out|find(?: the value of)?|计算|求|算一算"
)
_LEAD = re.compile(
    rf"^(?:please |请)?(?:solve(?: for [a-z]\b)?(?: the equations?)?|解方程组?|if|已知|若|{_ASKING})[ :,]*"
)
_UNKNOWN_ASKED = re.compile(
    rf"(?:^|[,.;] ?)(?:then |则|那么)?(?:(?:{_ASKING}|solve for) ?([a-z])(?:的值)?|([a-z]) ?=(?: ?____|多少)?)[.?]?$"
)
_TAIL = re.compile(r"(?:(?: ?=|等于|得|是) ?(?:____|多少|几|what)?)?[ .?]*$")
_SYMBOLS = re.compile(r"(?:n\d+|\b[a-z]\b|[-+*/×÷^=()\[\]; ])+")


def written_program(problem: Problem) -> Node | None:
    """None unless the whole text, apart from "calculate", "find x" and the like, is such a formula."""
    pieces, position = [], 0
    for place, quantity in enumerate(problem.quantities, 1):
        pieces += [problem.text[position : quantity.start], f" n{place} "]
        position = quantity.end
    if any(re.search(r"\d", piece) for piece in [*pieces[::2], problem.text[position:]]):
        return None
    text = _LEAD.sub("", "".join([*pieces, problem.text[position:]]).lower().strip())
    wanted = _UNKNOWN_ASKED.search(text)
    text = _TAIL.sub("", text[: wanted.start()] if wanted else text, count=1)
    text = re.sub(r",|\band\b", ";", re.sub(r"(?<=[\d)]) +x +(?=[n(])", "*", text) if "=" not in text else text)
    text = re.sub(r"____|\?", " w " if re.search(r"\bx\b", text) else " x ", text)
    # Side by side, "3 -5" and "3 5" would multiply.
    if not _SYMBOLS.fullmatch(text) or re.search(r"[\d)a-z] +n\d", text):
        return None
    try:
        program = parse(text)
    except Rejected:
        return None
    parts = statements(program)
    if all(is_call(part, "=") for part in parts) and unknowns(program):
        return join([*parts, call("find", Unknown(wanted[1] or wanted[2]))]) if wanted else program
    is_calculation = (
        len(parts) == 1 and isinstance(program, Call) and not is_call(program, "=") and not unknowns(program)
    )
    return program if is_calculation and not wanted else None
