"""Reads the unit of a quantity, and the units in which a question wants its answers."""

import re
from collections.abc import Sequence

from workings.text.lexicon import LEXICON, UNITS, ZH_UNIT, any_of, words

CURRENCY_SIGNS = "$£€¥"

_AFTER_NOUN = frozenset(words("en", "after_noun"))
_BEFORE_NOUN = frozenset(words("en", "before_noun"))
_IRREGULAR_PLURALS = frozenset(words("en", "irregular_plurals"))
_NEXT_WORDS = re.compile(r"(?:[- ]?[a-z]+\b(?!')){1,4}")
_EN_RATE = re.compile(
    r" ?(km|m|miles|kilometers|kilometres|meters|metres|feet)(?:/| per | an )(h|s|hour|minute|second)\b"
)
_ZH_SCALED_UNIT = re.compile(rf"(?:[万亿]|百万)?(?:个(?=小时|星期))?({ZH_UNIT}(?:/{ZH_UNIT}|/h|/s)?)(?![a-z])|[万亿]")
# In order of trust: a later cue is only read where no earlier one occurs.
_ASKS_COUNT = {
    "en": [
        re.compile(cue)
        for cue in (r"\bhow many\b", "____", r"^.*?\b(?:find|what|calculate|determine)\b.*?\bnumber of\b")
    ],
    "zh": [re.compile(cue) for cue in (r"多少|(?<![这那前好十着])几(?!分之|.就)", "____")],
}
_ASKS_PERCENT = {
    "en": re.compile(
        r"\b(?:what|which|how many|how much|find|calculate|determine)(?: \w+){0,4}? (?<!\d )(?<!one )"
        r"(?:percentage|percent(?= (?:increase|decrease|change))|(?:interest|tax|discount) rate|rate of interest)"
        r"|\b(?:what|which|many|much|the|a|in) (?:percent(?:age)?\b|per cent\b|%)|____ ?(?:%|percent)"
    ),
    "zh": re.compile(
        r"百分之(?:几|多少)|(?:多少|几|____)[%折成](?![人本活])|(?:(?<![效速频功概])率|浓度|百分比)[^,\d]{0,4}(?:多少|几|____|=|[.?]?$)"
    ),
}
_IN_UNIT = re.compile(rf"\bin ((?:square |cubic )?{any_of(UNITS['en'])})\b")
_ASKS = {
    language: {dimension: re.compile(pattern) for dimension, pattern in entries["asks"].items()}
    for language, entries in LEXICON.items()
}
_POWERS = {"en": {"area": "square ", "volume": "cubic "}, "zh": {"area": "平方", "volume": "立方"}}


def _en_unit(text: str, position: int) -> str | None:
    if rate := _EN_RATE.match(text, position):
        return f"{rate[1]}/{rate[2]}"
    if text.startswith("°", position):
        return "degrees"
    following = _NEXT_WORDS.match(text, position)
    phrase: list[str] = []
    for word in re.findall("[a-z]+", following[0]) if following else ():
        plural = LEXICON["en"]["singulars"].get(word, word + "s" if len(word) > 2 else word)
        if word in _BEFORE_NOUN and not phrase:
            continue
        if phrase in ([], ["square"], ["cubic"]) and (word in UNITS["en"] or plural in UNITS["en"]):
            return " ".join([*phrase, word if word in UNITS["en"] else plural]).replace("dollars", "$")
        if word in _AFTER_NOUN:
            break
        phrase.append(word)
        if word in _IRREGULAR_PLURALS or (word.endswith("s") and not word.endswith("ss")):
            return " ".join(phrase)
    return None


def unit_after(text: str, position: int, language: str) -> str | None:
    """The unit, or the thing counted, that is named at `position` of a lower-case text."""
    if language == "en":
        return _en_unit(text, position)
    match = _ZH_SCALED_UNIT.match(text, position)
    return re.sub("^个(?=小时|星期)", "", match[0]) if match else None


def dimension(unit: str, language: str) -> str | None:
    if unit in CURRENCY_SIGNS:
        return "money"
    if "/" in unit:
        return "speed" if dimension(unit.partition("/")[0], language) == "length" else None
    for name, prefix in _POWERS[language].items():
        if unit.startswith(prefix):
            return name
    return UNITS[language].get(unit.lstrip("万亿"))


def _implied_unit(question: str, given: Sequence[str], language: str) -> str | None:
    """For "how far" or 多少钱: the unit of that dimension in the text, provided there is only one."""

    def only(wanted: str | None) -> str | None:
        units = {unit for unit in given if (found := dimension(unit, language)) and wanted in (found, None)}
        return units.pop() if len(units) == 1 else None

    wanted = next((name for name, pattern in _ASKS[language].items() if pattern.search(question)), None)
    if wanted is None:
        return only(None) if "how much" in question else None
    if any(dimension(unit, language) == wanted for unit in given):
        return only(wanted)
    length, time = only("length"), only("time")
    if length and wanted in _POWERS[language]:
        return _POWERS[language][wanted] + length
    if length and time and wanted == "speed":
        return f"{length}/{time.removesuffix('s')}"
    rates = {unit for unit in given if dimension(unit, language) == "speed" and "/" in unit}
    return rates.pop().partition("/")[0] if wanted == "length" and len(rates) == 1 else None


def asked_units(question: str, given: Sequence[str], language: str) -> list[str | None]:
    """One unit for each "how many" or 多少 in the question, and at least one. `given` are the text's units."""
    if _ASKS_PERCENT[language].search(question):
        return ["%"]
    if re.search("几分之几|多少倍|几倍|what fraction|how many times (?:as|more)", question):
        return ["倍" if "倍" in question else None]
    cue = next((cue for cue in _ASKS_COUNT[language] if cue.search(question)), None)
    named = [unit_after(question, match.end(), language) for match in cue.finditer(question)] if cue else []
    if any(named):
        return named
    if language == "en" and (wanted := _IN_UNIT.search(question)):
        return [wanted[1].replace("dollars", "$")]
    return [_implied_unit(question, given, language)]
