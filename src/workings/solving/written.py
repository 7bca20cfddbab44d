"""Reads a calculation or an equation that is written out in symbols, such as `12 + 7 × 3 =`. It needs no model.

It reads the symbols themselves, not the problem's quantities: in `3^2×10^2` there is no 2×10^2.
"""

import re
from fractions import Fraction

from workings.program import Call, Constant, Given, Node, Rejected, Unknown, parse
from workings.program.tree import call, is_call, join, rewrite, statements, unknowns
from workings.text import Problem
from workings.text.rounding import without_rounding

_ASKING = (
    r"what is|what's|how much is|calculate|compute|evaluate|simplify|work out|find(?: the value of)?|计算|求|算一算"
)
_LEAD = re.compile(
    rf"^(?:please |请)?(?:solve(?: for ([a-z])\b)?(?: the equations?)?"
    rf"|解方程组?|解比例|if|已知|若|{_ASKING})[ :,]*"
)
_UNKNOWN_ASKED = re.compile(
    rf"(?:[,.;] ?(?:then |则|那么)?(?:(?:{_ASKING}|solve for) ?([a-z])(?:的值)?"
    r"|([a-z]) ?=(?: ?____|多少)?)| for ([a-z]))[.?]?$"
)
_TAIL = re.compile(r"(?:(?: ?=|等于|得|是) ?(?:____|多少|几|what)?)?[ .?]*$")
_FRACTION = re.compile(r"(?<![\d./^])(?:(\d+)(?:[ 又]|(?=\()))?(\()?(\d{1,30})/([1-9]\d{0,30})(?(2)\)|(?![\d./^]))")
_SCIENTIFIC = re.compile(r"(?<![\d.^/])(\d(?:\.\d+)?) ?[×*] ?10\^(-?\d+)")
_X_AS_TIMES = re.compile(r"(?<=[\d)%])(?: x |x)(?=[\d(]|____|\?)|(?<=____) x (?=\d)")
_SYMBOLS = re.compile(r"(?:[a-z](?![a-z])|[-+*/×÷^=()\[\];\d.% ])+")


def _parse(text: str) -> Node:
    """A fraction binds tighter than ÷, and so does a number that is clearly in scientific notation."""
    fractions: list[Fraction] = []

    def set_aside(match: re.Match[str]) -> str:
        if not int(match[3]) % int(match[4]):  # 12/4 is a division to carry out
            return f"{match[1] or ''}({match[3]}/{match[4]})"
        fractions.append(int(match[1] or 0) + Fraction(int(match[3]), int(match[4])))
        return f" n{len(fractions)} "

    mantissas = [match[1] for match in _SCIENTIFIC.finditer(text)]
    if len(mantissas) > 1 or "." in "".join(mantissas):
        text = _SCIENTIFIC.sub(r"(\g<0>)", text)
    program = parse(_FRACTION.sub(set_aside, text))
    return rewrite(program, lambda node: Constant(fractions[node.index]) if isinstance(node, Given) else node)


def written_program(problem: Problem) -> Node | None:
    """None unless the whole text, apart from "calculate", "find x" and the like, is such a formula."""
    text = without_rounding(problem.text.lower())
    lead, wanted = _LEAD.match(text), _UNKNOWN_ASKED.search(text)
    name = next(filter(None, [lead and lead[1], *(wanted.groups() if wanted else ())]), None)
    text = _X_AS_TIMES.sub("*", text[lead.end() if lead else 0 : wanted.start() if wanted else None])
    text = _TAIL.sub("", re.sub(r"(?<=[-+*/×÷]) ?\?", "____", text), count=1)
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text) if text.count("=") <= 1 else text
    text = re.sub(r",| and ", ";", re.sub(r"(=[^=]*?\d) (?=\d*[a-z]\b[^=]*=)", r"\1;", text))
    if "=" in text:
        text = re.sub(r"([\da-z.]+|____) ?: ?([\da-z.]+|____)", r"(\1÷\2)", text)
    text = re.sub(r"____|\?", " w " if "x" in text else " x ", text)
    if not _SYMBOLS.fullmatch(text.replace("又", " ")) or re.search(r"[a-z]\d", text):
        return None
    try:
        *equations, last = statements(program := _parse(text))
    except (Rejected, ValueError):
        return None
    if not all(is_call(equation, "=") for equation in equations):
        return None
    if is_call(last, "="):
        return None if not unknowns(program) else join([program, call("find", Unknown(name))]) if name else program
    if equations:  # "If x = 3, 2x + 1 = ?"
        return join([*equations, call("find", last)]) if unknowns(last) else None
    return last if isinstance(last, Call) and not unknowns(last) and not name else None
