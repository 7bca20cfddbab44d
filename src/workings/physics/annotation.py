"""Segments an electrical problem and labels its words, as Seq2FT's preprocessing does."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from workings.text import Problem
from workings.text.electrical import FULL_STOP
from workings.text.normalise import lower_case

WHOLE = "whole"

# A bare R before = is a resistance, and no name for a part.
_SYMBOL = re.compile(
    r"(?<![A-Za-z/·•])(?:[RL](?:\d|[xLP](?![A-Za-z])|(?! ?=))|(?:[UIP]|V(?=\d ?=))(\d|[LR]\d?))(?![A-Za-z\d'])"
)
_LETTERED = re.compile(r" ?([AB])\b")  # lamp A
_CLAUSE_END = re.compile(rf"[;?!,]|{FULL_STOP}")


class Token(NamedTuple):
    label: str  # h, m, u, s or l
    start: int
    end: int
    clause: int
    part: str = ""  # for h: its symbol, or its line in the table of parts
    quantity: int = -1  # for m and u: which quantity


@cache
def table() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("pool.toml").read_text("utf-8"))


@cache
def words(name: str) -> re.Pattern[str]:
    return re.compile(table()["words"][name])


@cache
def _part_words() -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{part}>{pattern})" for part, pattern in table()["parts"].items()))


def _labelled_spans(problem: Problem, lower: str) -> list[tuple[str, int, int, str, int]]:
    spans = []
    for index, quantity in enumerate(problem.quantities):
        if quantity.measure.dimension:
            spans += [("m", quantity.start, quantity.end, "", index), ("u", quantity.end, quantity.end, "", index)]
        elif quantity.value != 1 or problem.written(quantity)[0].isdigit():  # 一只 is an article
            spans.append(("m", quantity.start, quantity.end, "", index))
    found = [
        (label, match.span(), "")
        for label, name in (("s", "series"), ("l", "parallel"))
        for match in words(name).finditer(lower)
    ]
    # U2 and I2 speak of the part numbered 2, whatever its letter.
    found += [("h", match.span(), f"#{match[1]}" if match[1] else match[0]) for match in _SYMBOL.finditer(problem.text)]
    for match in _part_words().finditer(lower):
        letter = _LETTERED.match(problem.text, match.end()) if match.lastgroup != WHOLE else None
        found.append(
            ("h", (match.start(), letter.end()), letter[1]) if letter else ("h", match.span(), str(match.lastgroup))
        )
    for label, (start, end), part in found:
        if not any(span[0] == "m" and span[1] <= start < span[2] for span in spans):
            spans.append((label, start, end, part, -1))
    return sorted(spans, key=lambda span: (span[1], span[0] != "u"))


def annotate(problem: Problem) -> list[Token]:
    """The labelled words, in order. Commas inside a rating such as "6 V, 3 W" or a list of values end no clause."""
    lower = lower_case(problem.text)
    tokens: list[Token] = []
    clause = 0
    for label, start, end, part, index in _labelled_spans(problem, lower):
        last = tokens[-1] if tokens else None
        between = lower[last.end : start] if last else ""
        is_list = (
            last
            and last.label in "uh"
            and label in "mh"
            and between.strip() in (",", ", and")
            and (problem.language == "en" or (last.label, label) == ("u", "m"))
        )
        clause += bool(_CLAUSE_END.search(between)) and not is_list
        tokens.append(Token(label, start, end, clause, part, index))
    return tokens


def label_string(tokens: list[Token], lower: str) -> tuple[str, list[Token | None]]:
    """The labels as one string, with _ for a gap and a comma between clauses, and the token behind each character."""
    labels, behind = "", list[Token | None]()
    for last, token in zip([None, *tokens], tokens, strict=False):
        if last and last.clause != token.clause:
            labels, behind = labels + ",", [*behind, None]
        elif last and last.end < token.start and not words("joining").fullmatch(lower, last.end, token.start):
            labels, behind = labels + "_", [*behind, None]
        labels, behind = labels + token.label, [*behind, token]
    return labels, behind
