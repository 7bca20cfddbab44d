"""Finds the answer in a reply written as prose. It never sees the dataset's own answer."""

import re
from fractions import Fraction
from itertools import pairwise

from workings.text import Problem
from workings.text.electrical import measured_quantities
from workings.text.language import detect_language
from workings.text.normalise import normalise
from workings.text.numbers import Span, find_numbers

# An answer stands at the end of a reply, or near its label; no more than this is read at once.
_WINDOW = 500
_LABELLED = re.compile(r"(?:\banswers?\b(?:[*_ ]{0,5}[:：]| is| are)|答案[*_]{0,2}[:：是为]|答[:：])[\s*_:：]*", re.I)
_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})*)\}")
_OPENS_MATHS = re.compile(r"^(?:\\\[|\$\$)\s*")
# What stands between two answers, as opposed to between an answer and a remark on it.
_NEXT_ANSWER = re.compile(r";|(?:,|\band\b|、|和) ?(?:and )?(?:[a-z] ?= ?|[\u4e00-\u9fff]{1,3})?[$£€¥]?$")


def _numbers(piece: str, problem: Problem) -> tuple[str, list[Span]]:
    """Read after the question, so that 3万元 is 3 where that asks 多少万元. Digits count before words do."""
    lead = " ".join(problem.questions) + " : "
    text = lead + normalise(": " + _BOXED.sub(r"\1", piece)).lower()
    language = "zh" if "zh" in (problem.language, detect_language(piece)) else "en"
    spans = [
        span for span in find_numbers(text, language) if span.start >= len(lead) and span.reading.value is not None
    ]
    return text, [span for span in spans if re.search(r"\d", text[span.start : span.end])] or spans


def _listed(piece: str, problem: Problem) -> list[Span]:
    """The first number of each item of a list, or the result where an item is a calculation."""
    text, spans = _numbers(piece, problem)
    kept = spans[:1]
    for before, span in pairwise(spans):
        gap = text[before.end : span.start]
        if _NEXT_ANSWER.search(gap):
            kept.append(span)
        elif "=" in gap and "(" not in text[kept[-1].end : span.start].rpartition(")")[2]:
            kept[-1] = span
    return kept


def _spans(reply: str, problem: Problem) -> list[Span]:
    for label in reversed(list(_LABELLED.finditer(reply))[-3:]):
        line = _OPENS_MATHS.sub("", reply[label.end() : label.end() + _WINDOW]).partition("\n")[0]
        if spans := _listed(re.split(r"\. (?=[A-Z])|。", line)[0], problem):
            return spans
    end = reply[-_WINDOW:]
    boxed = _BOXED.findall(end)
    return _listed(boxed[-1], problem) if boxed else _numbers(end, problem)[1][-1:]


def _in_si(reply: str, problem: Problem) -> list[Fraction]:
    """In electricity, a value has the unit that the reply last gives it, or else the one asked for."""
    stated = measured_quantities(normalise(reply[-_WINDOW:]), problem.language or "en")
    answers = []
    for (_, _, (value, kind, _)), ask in zip(_spans(reply, problem), problem.asks, strict=False):
        units = [one.measure for one in stated if one.value == value and one.measure.dimension == ask.unit.dimension]
        is_a_bare_percentage = ask.unit.symbol == "%" and kind == "plain" and (value or 0) > 1
        answers.append((value or Fraction(0)) * [ask.unit, *units][-1].factor / (100 if is_a_bare_percentage else 1))
    return answers


def extract_answers(reply: str, problem: Problem) -> list[Fraction]:
    """What follows the last "Answer:", else the last \\boxed{}, else the last number. A percentage becomes a ratio."""
    if problem.asks:
        return _in_si(reply, problem)
    in_percent = set(problem.asked_units) == {"%"}
    return [
        value / 100 if in_percent and kind == "plain" and abs(value) > 1 else value
        for _, _, (value, kind, _) in _spans(reply, problem)
        if value is not None
    ]
