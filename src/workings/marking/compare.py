"""Compares one amount with one thing that was asked for: first its unit, then its size."""

import re
from difflib import get_close_matches
from fractions import Fraction
from math import gcd

from workings.marking.amounts import Amount
from workings.marking.key import Key, Target
from workings.marking.result import Finding
from workings.marking.rounding import closeness
from workings.marking.words import cue, in_one_group, table
from workings.text import MARK
from workings.text.conversions import ratios
from workings.text.lexicon import words

_ONE = Fraction(1)
_MEASURE_WORDS = frozenset(words("zh", "measures"))
_BY_CLOSENESS = {
    "exact": Finding("right"),
    "rounded": Finding("right", "rounded"),
    "not_rounded": Finding("wrong", "not_rounded"),
    "bad_rounding": Finding("wrong", "bad_rounding"),
    "estimated": Finding("unsure", "estimated"),
    "far": Finding("wrong"),
}


def _is_broader(word: str, asked: str, key: Key) -> bool:
    """In "30 books, of which 12 are novels", the novels are books."""
    groups = map(str.split, table()["broader"])
    if any(asked in rest and (word == first or in_one_group("synonyms", word, first)) for first, *rest in groups):
        return True
    return f" {word}" in key.text and f"are {asked}" in key.text and f"are {word}" not in key.text


def _is_same_thing(amount: Amount, target: Target, key: Key) -> bool:
    """Allows for a misspelling, a synonym, a word such as "items", and "boys and girls" for pupils."""
    word, asked = ((name or "").lower().rpartition(" ")[2] for name in (amount.noun, target.answer.unit))
    named = [asked, *re.findall("[a-z]{3,}", target.question)]
    return bool(
        {word, asked} & set(table()["general_nouns"].split())
        or in_one_group("synonyms", word, asked)
        or get_close_matches(word, named, cutoff=0.8 if len(word) < 6 else 0.75)
        or _is_broader(word, asked, key)
        or f"{word} and " in amount.clause
    )


def _counts_another_thing(amount: Amount, target: Target, key: Key) -> Finding | None:
    """In Chinese the thing follows its measure word: 12个橘子 where 多少个苹果 was asked."""
    said = re.search(rf"{MARK}{amount.noun}(?![的了左吧呀没在给可是])(\w\w?)", amount.clause)
    asked = re.search(rf"(?:多少|几){target.answer.unit}\w", target.question)
    if not said or not asked or set(said[1]) & set(target.question) or said[1] in table()["general_nouns"].split():
        return None
    return Finding("wrong", "wrong_unit") if f"{amount.noun}{said[1]}" in key.text else Finding("unsure", "odd_unit")


def _as_percentage(amount: Amount, target: Target) -> dict[Fraction, Finding | None]:
    if amount.kind == "percent":
        return {Fraction(100): None}
    if amount.units:
        return {_ONE: Finding("wrong", "wrong_unit")}
    in_tenths = {Fraction(10): None} if cue("tenths").search(target.question) else {}
    return {_ONE: None, Fraction(100): Finding("right", "as_ratio")} | in_tenths


def _without_unit(target: Target, key: Key) -> dict[Fraction, Finding | None]:
    """Where the question names no unit, 250 may be meant as milliamps."""
    unit, ways = target.answer.unit or "", dict[Fraction, Finding | None]()
    if target.units and not re.search(rf"(?:many|\bin|多少|几) ?{re.escape(unit.lower())}", target.question):
        prefixed = [Fraction(1000), Fraction(1, 1000)] if key.problem.topic == "electricity" else []
        ways = dict.fromkeys(ratios(key.units_in_play, target.units[:1]) + prefixed, Finding("unsure", "which_unit"))
    ways.pop(_ONE, None)
    return {_ONE: Finding("right", "missing_unit") if target.units else None} | ways


def _with_unknown_unit(amount: Amount, target: Target, key: Key) -> dict[Fraction, Finding | None]:
    """The solver could not name the unit. It is taken to be the problem's own, if that has just one of this kind."""
    fitting = set(ratios(amount.units, key.given_units) or ratios(amount.units, key.derived_units))
    if len(fitting) == 1:
        return dict.fromkeys(fitting)
    return dict.fromkeys([_ONE, *fitting], Finding("unsure", "unchecked_unit"))


def conversions(amount: Amount, target: Target, key: Key) -> dict[Fraction, Finding | None]:
    """The factors that may take an amount to the target's unit, each with what to say if the number then fits."""
    unit, wrong_unit = target.answer.unit, Finding("wrong", "wrong_unit")
    if unit == "%":
        return _as_percentage(amount, target)
    if amount.kind == "percent":
        if unit or cue("count").search(target.question):
            return dict.fromkeys([_ONE, Fraction(100)], wrong_unit)
        is_possible = cue("percent").search(key.text) and not key.in_symbols
        return {_ONE: None, Fraction(100): Finding("unsure", "unchecked_unit") if is_possible else wrong_unit}
    whole = Fraction(1, target.scale)
    if not amount.noun:
        return _without_unit(target, key) | ({whole: None} if whole != 1 else {})
    if fitting := ratios(amount.units, target.units):
        return {_ONE: wrong_unit} | {fitting[0] * whole: None}
    if not unit:
        return _with_unknown_unit(amount, target, key) if amount.units and not key.in_symbols else {whole: None}
    is_measured = bool(target.units) or (bool(amount.units) and amount.noun not in {unit, *_MEASURE_WORDS})
    if is_measured and not in_one_group("synonyms", amount.noun, unit):
        if not amount.units and get_close_matches(amount.noun, [unit], cutoff=0.75):
            return {whole: None}
        return {_ONE: wrong_unit if amount.units or amount.noun in key.text else Finding("unsure", "odd_unit")}
    if target.scale == 1 and not _is_same_thing(amount, target, key):
        return {_ONE: wrong_unit}
    return {whole: _counts_another_thing(amount, target, key)}


def _in_wrong_form(amount: Amount, target: Target, key: Key) -> Finding | None:
    terms = re.search(r"(\d+) ?/ ?(\d+)", amount.written)
    is_fraction = amount.kind == "fraction" or amount.value.denominator == 1
    fits = {
        "decimal": amount.kind == "plain",
        "fraction": is_fraction,
        "percent": amount.kind == "percent" or amount.value == target.value,
        "simplest": is_fraction and not (terms and gcd(int(terms[1]), int(terms[2])) > 1),
    }
    asked = [form for form, pattern in table()["forms"].items() if re.search(pattern, key.text)]
    if asked and len(key.targets) == 1 and not all(fits[form] for form in asked):
        return Finding("wrong", "wrong_form")
    if terms and amount.value.denominator == 1 and int(terms[2]) > 1 and not cue("ratio").search(key.text):
        return Finding("unsure", "unfinished")  # 24/2
    return None


def compare(amount: Amount, target: Target, key: Key) -> Finding:
    if amount.name and target.name and amount.name != target.name and len(key.targets) > 1:
        return Finding("wrong")
    ways = conversions(amount, target, key)
    tried = [(_BY_CLOSENESS[closeness(amount, factor, target, key)], remark) for factor, remark in ways.items()]
    fitting = [remark or size for size, remark in tried if size.verdict == "right"]
    if fitting:
        best = min(fitting, key=lambda finding: finding.severity)
        return _in_wrong_form(amount, target, key) or best if best.verdict == "right" else best
    if amount.value == -target.value > 0 and cue("negative").search(amount.clause):
        return Finding("unsure", "sign")
    if re.fullmatch(r"\d+,\d{3}", amount.written) and amount.value / 1000 == target.value:
        return Finding("unsure", "separator")
    return next((size for size, remark in tried if not remark or remark.verdict == "right"), Finding("wrong"))
