"""Picks a pupil's final answers out of what they wrote: working, whole sentences, labels and all."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from workings.marking.amounts import Amount, find_amounts, join_compounds, tidy
from workings.marking.key import Key
from workings.marking.words import cue
from workings.text import MARK
from workings.text.conversions import ratios
from workings.text.lexicon import HANZI
from workings.text.normalise import normalise

MAX_CHARACTERS = 1000

# These three read a text in which MARK stands for each amount.
_CLAUSE_END = re.compile(
    r"[,;、!?]|\.(?!\.)|\band\b(?! [a-z]+s\.?$)|\b(?:or|because|then|but)\b|[和或]"
    r"|(?<![-+×÷*/=x] )(?<![-+×÷*/=x ]) ?\((?=[^()=]*\)\.?$)"  # a closing remark in brackets
)
_EQUALS = re.compile(rf"[=≈]|\bequals\b|等于|(?<={MARK}) ?(?:is|makes|是|得) ?(?={MARK})")
_SIGN = r"\)* ?(?:[-+×÷*/^·x]|plus|minus|times|divided by|加上?|减去?|乘以?|除以) ?\(*"
_CALCULATION = re.compile(
    rf"{MARK}(?: ?[a-z]{{2,}}|[{HANZI}])?{_SIGN}{MARK}|{MARK}{_SIGN}[xyzn]\b|\b[a-z]{_SIGN}{MARK}"
    rf"|{MARK}(?:[xyz]\b|\({MARK})"
)
_NAME = re.compile(r"(?:^|[^a-z+\-×÷*/ ]|[a-z]{2} )\s*([a-z]) ?$")
_FIRST_LABEL = re.compile(r"; ?(\(?)([1aA])(\)|[.:] )")
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(\d+|\d{1,3}(?:\.\d{3})+),(\d\d?|\d{4,}|(?<=\b0,)\d{3})(?![\d/]|[,.]\d)")


class Unreadable(Exception):
    """Its argument is the key of the sentence that says why."""


@dataclass(frozen=True)
class Response:
    amounts: list[Amount]  # those that are offered as answers
    remainder: Amount | None = None


@dataclass(frozen=True)
class _Statement:
    amount: Amount
    is_worked: bool  # the result of a calculation
    has_context: bool  # it has a name or stands in a sentence


def _statements(text: str, amounts: list[Amount]) -> tuple[list[_Statement], list[Amount]]:
    """What each clause comes to, and the amounts that only go into calculations."""
    edges = [0, *(edge for amount in amounts for edge in (amount.start, amount.end)), len(text)]
    masked = MARK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)).lower()
    remaining, statements, operands = iter(amounts), list[_Statement](), list[Amount]()
    for clause in _CLAUSE_END.split(masked):
        sides, results = _EQUALS.split(clause), list[Amount]()
        for side in sides:
            found = [next(remaining) for _ in range(side.count(MARK))]
            if _CALCULATION.search(side):
                operands += found
            else:
                results = found or results
        name = _NAME.search(sides[0]) if len(sides) > 1 else None
        n_nouns = sum(bool(amount.noun) and not amount.units for amount in results)  # units are masked with the number
        has_context = bool(name) or len(re.findall(f"[a-z]+|[{HANZI}]", clause)) > n_nouns
        is_worked = sum(MARK in side for side in sides) > 1
        for amount in results:
            statements.append(_Statement(replace(amount, clause=clause, name=name and name[1]), is_worked, has_context))
    return statements, operands


def _asides(key: Key, operands: list[Amount]) -> Iterator[Callable[[_Statement], object]]:
    """Tests for an amount that is not offered as an answer, the surest first."""
    names, units = {one.name for one in key.targets}, tuple(unit for one in key.targets for unit in one.units)
    wanted, asked = {one.value for one in key.targets}, {one.answer.unit for one in key.targets}
    known = {*key.givens, *(amount.value for amount in operands)}
    others = {(given.value, given.unit) for given in key.problem.quantities if given.unit not in {None, *asked}}
    yield lambda said: (said.amount.value, said.amount.noun) in others  # 5盒一共有60支
    yield lambda said: said.has_context and said.amount.written.lower() in ("one", "一") and 1 not in wanted
    yield lambda said: None not in names and said.amount.name not in {None, *names}
    yield lambda said: said.amount.name and units and said.amount.units and not ratios(said.amount.units, units)
    yield lambda said: said.has_context and not said.is_worked and said.amount.value in known - wanted


def _finals(statements: list[_Statement], operands: list[Amount], key: Key, n_wanted: int) -> list[Amount]:
    for is_aside in _asides(key, operands):
        if len(kept := [said for said in statements if not is_aside(said)]) >= n_wanted:
            statements = kept
    if len(stated := [said.amount for said in statements if not said.is_worked]) >= n_wanted:
        return stated
    amounts, wanted = [said.amount for said in statements], {target.value for target in key.targets}
    if n_wanted > 1:
        reached = [amount for amount in amounts if amount.value in wanted]
        return reached if len(reached) == n_wanted else amounts
    # In 3 + 9 = 12, where the problem gives the 3 and the 12, the pupil has found the 9.
    new = [amount for amount in operands if amount.value not in key.givens]
    fills_a_blank = len(amounts) == len(new) == 1 and amounts[0].value in key.givens - wanted
    return new if fills_a_blank else amounts[-1:]


def _read(text: str, key: Key, n_wanted: int) -> list[Amount]:
    if not (amounts := find_amounts(text)):
        raise Unreadable("no_number")
    joined = join_compounds(amounts, text)
    statements, operands = _statements(text, joined if len(joined) >= n_wanted else amounts)
    if not statements:
        raise Unreadable("unfinished")
    is_hedged = cue("hedge").search(text)
    finals = [said.amount for said in statements] if is_hedged else _finals(statements, operands, key, n_wanted)
    for amount in finals:
        if (bound := cue("bound").search(text, 0, amount.start)) and bound[0].lower() not in key.text:
            raise Unreadable("bound")
    return finals


def _read_either_comma(text: str, key: Key, n_wanted: int) -> list[Amount]:
    """3,5 is one number or two, whichever the problem asks for."""
    as_point = _DECIMAL_COMMA.sub(lambda match: f"{match[1].replace('.', '')}.{match[2]}", text)
    texts = dict.fromkeys([as_point, text, text.replace(",", ", ")])
    return min((_read(text, key, n_wanted) for text in texts), key=lambda amounts: len(amounts) != n_wanted)


def _conclusion(text: str, key: Key, n_wanted: int) -> list[Amount]:
    """What follows 答 or "so" is the answer, if it holds one."""
    *working, last = [text] if cue("hedge").search(text) else cue("conclusion").split(text)
    is_enough = working and len(find_amounts(last)) >= n_wanted
    return _read_either_comma(last if is_enough else text, key, n_wanted)


def _with_remainder(text: str) -> Response | None:
    """7 r 2 or 37÷5=7……2, unless a sentence goes on to draw the answer from it."""
    last = find_amounts(text)[-2:]
    if len(last) == 2 and cue("remainder").fullmatch(text, last[0].start + len(last[0].written), last[1].start):
        return Response(last[:1], last[1])
    return None


def _parts(text: str) -> list[str]:
    """Splits at labels that count up from (1), 1. or a)."""
    if not (first := _FIRST_LABEL.match(text)):
        return [text]
    parts, label = [text[first.end() :]], ord(first[2]) + 1
    while found := re.search(r"(?<![\d(])" + re.escape(first[1] + chr(label) + first[3]), parts[-1]):
        parts[-1:], label = [parts[-1][: found.start()], parts[-1][found.end() :]], label + 1
    is_labelled = len(parts) > 1 or (first[3] == ")" and parts[0].strip(" ."))
    return [f"; {part.strip()}" for part in parts] if is_labelled else [text]


def _clean(answer: str) -> str:
    """The leading semicolon keeps 3、4 from being taken for an exercise number."""
    return normalise("; " + re.sub(r"[\r\n\t]+", "; ", answer.strip()))


def read_response(answer: str, key: Key) -> Response:
    if len(answer) > MAX_CHARACTERS:
        raise Unreadable("too_long")
    text = _clean(answer)
    if cue("date").match(text.lstrip("; ")):
        raise Unreadable("date")
    if cue("ratio").search(key.text):
        text = re.sub(r"(?<![\d.:])(\d+)(?: ?: ?| out of | to |比)(\d+)(?![\d:]|\.\d)", r"(\1/\2)", text)
    if "quarter" not in key.text:  # the reader takes "three quarters" for coins
        text = re.sub(r"(?i)\bquarter", "fourth", re.sub(r"(?i)\ba(?= quarter)", "one", text))
    if re.search(r"\d:\d", text):
        raise Unreadable("colon")
    parts = [tidy(part) for part in _parts(text) if part.strip(" ;,")]
    if len(parts) > 1:
        return Response([amount for part in parts for amount in _conclusion(part, key, 1)])
    text, n_wanted = "".join(parts), len(key.targets)
    return (n_wanted == 1 and _with_remainder(text)) or Response(_conclusion(text, key, n_wanted))
