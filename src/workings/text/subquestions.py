"""Splits a problem with several questions into one problem for each."""

import re
from dataclasses import replace
from typing import NamedTuple

from workings.text.normalise import lower_case
from workings.text.problem import Problem
from workings.text.reading import read_normalised

MAX_PARTS = 9
Span = tuple[int, int]

_SERIES = ("1 2 3 4 5 6 7 8 9", "a b c d e f g h i", "i ii iii iv v vi vii viii ix")
# Not class 五(1)班, nor "as in part (a)".
_LABEL = (
    r"(?<!part )(?<!\bin )(?<![第题问在])"
    r"(?:\({0}\)|(?<![^ .?:;,]){0}\)|(?<=[.?:;] ){0}\.(?= [a-z]))(?![班问中题]|小[题问]) ?"
)
_SENTENCE = re.compile(r"(?:[^.?;]|\.(?=\d)|(?<=\bmr)\.|(?<=\bmrs)\.|(?<=\bms)\.)+[.?;]*")
_ASKING = re.compile(
    r"多少|几|多[长远重高久大宽深]|____|\bhow\b|\bwhat\b"
    r"|\b(?:find|calculate|determine|work out|compute)\b|(?<![要需])求"
)
_GOES_ON = re.compile(
    r"再|又|此时|这时|这些|剩下|余下|接着|然后"
    r"|\b(?:then|now|remaining|rest|next|later|after that|this|these|those|that time)\b"
)
_ORDERS = re.compile(r"\?|计算|解方程|\b(?:solve|evaluate|simplify)\b|= ?$")
_CONNECTS = re.compile("[串并]联|in series|in parallel")
_CONDITION = re.compile(r"\b(?:if|when|after|given that|assuming)\b")
_ZH_LEADS_TO_THE_ASKING = re.compile(r"(?:还|一?共|需要?|要|能|可以?|是|有|剩下?|应|付|为)*$")
_LOOSE_END = re.compile(r"(?:[ ,;、]|\band\b|和|及)+$")


class Subquestion(NamedTuple):
    label: str
    problem: Problem
    indices: tuple[int, ...]  # which quantity of the whole problem each of its own is


def _labelled(lower: str) -> list[tuple[str, int, int]]:
    """Each part's label, with where the label starts and ends."""
    for series in _SERIES:
        found: list[tuple[str, int, int]] = []
        for name in series.split():
            if not (match := re.compile(_LABEL.format(name)).search(lower, found[-1][2] if found else 0)):
                break
            found.append((f"({name})", *match.span()))
        if len(found) > 1:
            return found
    return []


def _unlabelled(lower: str) -> list[tuple[str, int, int]]:
    """Several sentences that each ask, and end with a question mark."""
    asking = [one for one in _SENTENCE.finditer(lower) if one[0].endswith("?") and _ASKING.search(one[0])]
    starts = [one.start() for one in asking[:1]] + [one.end() for one in asking[:-1]]
    if asking and (word := _ASKING.search(lower, starts[0])):
        # The conditions that open the first question hold for the others too.
        starts[0] = max(starts[0], lower.rfind(",", starts[0], word.start()) + 1)
    return (
        [(f"({place})", start, start) for place, start in enumerate(starts, 1)] if 1 < len(starts) <= MAX_PARTS else []
    )


def _states_something(whole: Problem, start: int, end: int) -> bool:
    """一个 and "a" are articles more often than data."""
    has_a_value = any(
        start <= one.start < end and (one.value != 1 or whole.text[one.start].isdigit()) for one in whole.quantities
    )
    return has_a_value or _CONNECTS.search(whole.text, start, end) is not None


def _conditions(whole: Problem, lower: str, part: Span) -> list[Span]:
    """What a part states, without what it asks."""
    spans, sentences = [], list(_SENTENCE.finditer(lower, *part))
    for sentence in sentences:
        start, end = sentence.span()
        if asking := _ASKING.search(lower, start, end):
            comma = max(start, lower.rfind(",", start, asking.start()))
            if _states_something(whole, comma, asking.start()):  # 卖出10个还剩多少
                comma = start + len(_ZH_LEADS_TO_THE_ASKING.sub("", lower[start : asking.start()]))
            spans.append((start, comma))
        elif _ASKING.search(lower, *part):
            spans.append((start, end))
        else:  # it completes the stem's "Find:"
            spans.append((start, max(start, lower.rfind(",", start, end))))
        if condition := _CONDITION.search(lower, spans[-1][1] + 1, end):
            spans.append((condition.start(), start + len(sentence[0].rstrip("?.;"))))
    return [span for span in spans if _states_something(whole, *span)]


def _tail(lower: str, last: Span, is_inline: bool) -> int:
    """Where the last part ends and what holds for all parts resumes: a constant, or the end of a shared sentence."""
    if is_inline and (condition := re.compile(rf"{_CONDITION.pattern}|,| (?:of|in|for) an? ").search(lower, *last)):
        return condition.start()
    sentences = list(_SENTENCE.finditer(lower, *last))
    asking = [one for one in sentences if one[0].endswith("?") or _ASKING.search(one[0])] or sentences[:1]
    return asking[-1].end() if asking else last[1]


def _assemble(label: str, whole: Problem, pieces: list[tuple[Span, str]]) -> Subquestion | None:
    """`pieces` are spans of the whole text, each with what to put after it."""
    text, origins = "", dict[int, int]()
    for (start, end), joint in pieces:
        piece = whole.text[start:end]
        start += len(piece) - len(piece.lstrip())
        if piece := piece.strip():
            text += " " if text and whole.language == "en" else ""
            origins |= {
                len(text) + one.start - start: index
                for index, one in enumerate(whole.quantities)
                if start <= one.start < end
            }
            text += piece + (joint if piece[-1] not in ".?;,:" else "")
    problem = read_normalised(text, whole.topic)
    if not all(quantity.start in origins for quantity in problem.quantities):
        return None
    indices = tuple(origins[quantity.start] for quantity in problem.quantities)
    # The rest of the text may settle a unit: beside "hours a day", 30 days is a count.
    quantities = (
        replace(one, measure=whole.quantities[index].measure)
        for one, index in zip(problem.quantities, indices, strict=True)
    )
    return Subquestion(label, replace(problem, quantities=tuple(quantities)), indices)


def split_questions(problem: Problem) -> list[Subquestion]:
    """Empty where the problem asks one question, or its labels number something else."""
    if len(problem.questions) < 2 and ")" not in problem.text and not re.search(r" b\. | 2\. ", problem.text):
        return []
    lower = lower_case(problem.text)
    if not (labels := _labelled(lower) or _unlabelled(lower)):
        return []
    stem = (0, labels[0][1])
    parts = [
        (end, following)
        for (_, _, end), following in zip(labels, [*(label[1] for label in labels[1:]), len(lower)], strict=True)
    ]
    is_inline = not re.search(r"[.?;] ?$", lower[slice(*parts[0])]) and not re.search(r"\d", lower[slice(*parts[0])])
    tail = (_tail(lower, parts[-1], is_inline), len(lower))
    parts[-1] = (parts[-1][0], tail[0])
    subquestions = []
    for place, ((label, _, _), (start, end)) in enumerate(zip(labels, parts, strict=True)):
        own = lower[start:end]
        stands_alone = _states_something(problem, start, end) and not _GOES_ON.search(own)
        earlier = [] if stands_alone else [span for part in parts[:place] for span in _conditions(problem, lower, part)]
        end = start + len(_LOOSE_END.sub("", own))
        pieces = [
            (stem, ""),
            *((span, ",") for span in earlier),
            ((start, end), "?" * (not is_inline and "=" not in own)),
            (tail, ""),
        ]
        if not (subquestion := _assemble(label, problem, pieces)):
            return []
        subquestions.append(subquestion)
    is_asked = _ASKING.search(lower, 0, parts[0][1]) or _ORDERS.search(lower, 0, parts[0][1])  # or it lists conditions
    return subquestions if is_asked and len({one.problem.text for one in subquestions}) > 1 else []
