"""The baseline for the pool: plain patterns of keywords and parts of speech, as in Seq2FT's comparison with S².

A relation is only found where a keyword or a symbol stands directly before a number and its unit, with at most a few
other words between. There are no roles, no parts without symbols, and no nested connections.
"""

import re

from workings.physics.relations import Assignment, Group, Relations, Variable
from workings.text import Problem
from workings.text.measures import kind_of
from workings.text.normalise import lower_case

_KEYWORDS = {
    "voltage": ("U", "电压|voltage"),
    "current": ("I", "电流|current"),
    "resistance": ("R", "电阻|阻值|resistance"),
    "power": ("P", "功率|power"),
    "energy": ("W", "电能|energy"),
    "charge": ("q", "电荷量?|charge"),
    "time": ("t", "时间|通电|工作|time|for"),
}
_CONNECTIONS = {"series": "串联|series", "parallel": "并联|parallel"}
_SYMBOL = re.compile(r"[rluip](\d)")
_REACH = {"en": 40, "zh": 12}  # characters


def extract_by_keywords(problem: Problem) -> Relations:
    lower, assignments, last = lower_case(problem.text), [], 0
    for index, quantity in enumerate(problem.quantities):
        role, keyword = _KEYWORDS.get(kind_of(quantity.measure.dimension) or "", ("", ""))
        before = re.split(
            "[,.;?]", lower[max(last, quantity.start - _REACH[problem.language or "en"]) : quantity.start]
        )[-1]
        if role and re.search(rf"{keyword}|(?<![a-z]){role.lower()}\d? ?=", before):
            parts = _SYMBOL.findall(before) if role != "t" else []
            assignments.append(Assignment(Variable(role, int(parts[-1]) if parts else 0), index))
        last = quantity.end if role else last
    members = tuple(sorted(set(map(int, _SYMBOL.findall(lower)))))
    connections = [name for name, keyword in _CONNECTIONS.items() if re.search(keyword, lower) and len(members) > 1]
    return Relations(tuple(assignments), Group(connections[0], members) if connections else None)
