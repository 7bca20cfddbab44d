"""Reads the unit of a quantity, and the units in which a question wants its answers."""

import re
from collections.abc import Sequence

from workings.text.lexicon import DIMENSION_CUES, LEXICON, UNITS, ZH_UNIT, any_of, words

CURRENCY_SIGNS = "$£€¥"

_AFTER_NOUN = frozenset(words("en", "after_noun"))
_BEFORE_NOUN = frozenset(words("en", "before_noun"))
_IRREGULAR_PLURALS = frozenset(words("en", "irregular_plurals"))
_NEXT_WORDS = re.compile(r"(?:[- ]?[a-z]+\b(?!')){1,4}")
_EN_RATE = re.compile(
    r" ?(km|m|miles|kilometers|kilometres|meters|metres|feet)(?:/| per | an )(h|s|hour|minute|second)\b"
)
_EN_POWER = re.compile(r" ?([cdkm]?m|ft)\^?([23])\b")
_ZH_SCALED_UNIT = re.compile(rf"(?:[万亿]|百万)?(?:个(?=小时|星期))?({ZH_UNIT}(?:/{ZH_UNIT}|/h|/s)?)(?![a-z])|[万亿]")
_ASKS_COUNT = {
    "en": re.compile(r"\bhow many\b|____|^(?:\w+ ){1,5}?number of\b"),
    "zh": re.compile(r".*(?:多少|几(?!分之)|____)"),
}
_PERCENT = r"(?:percent(?:age)?\b|per cent\b|%)"
_ASKS_PERCENT = {
    "en": re.compile(
        rf"\b(?:what|which|how many|how much|as an?|to an?|in|in what) {_PERCENT}|____ ?{_PERCENT}"
        rf"|^(?:what(?: \w+|'s)(?: be)?|find|calculate|determine|compute|work out) (?:the|his|her|its|their|\w+'s)"
        rf"(?: (?!of |in |on |for )[a-z']+){{0,3}}? (?:{_PERCENT}|(?:interest|tax|discount) rate|rate of interest)"
    ),
    "zh": re.compile(
        r"百分之(?:几|多少)|(?:多少|几|____)[%折成](?![人本活])"
        r"|(?:(?<![效速频功概])率|浓度|百分比)[是为约大达到各应变了成=]*(?:多少|几|____)?[.?]?$"
    ),
}
_ASKS_RATIO = re.compile(r"几分之几|比值|的比是|what fraction|\bratio\b|probability|how many times (?:as|more)")
_IN_UNIT = re.compile(rf"\bin(?= (?:square |cubic )?{any_of(UNITS['en'])}\b)")
_HOURS_AND_SECONDS = {
    "h": "hours",
    "hour": "hours",
    "minute": "minutes",
    "s": "seconds",
    "second": "seconds",
    "时": "小时",
}
_POWERS = {"en": {"area": "square ", "volume": "cubic "}, "zh": {"area": "平方", "volume": "立方"}}


def _en_unit(text: str, position: int) -> str | None:
    if rate := _EN_RATE.match(text, position):
        return f"{rate[1]}/{rate[2]}"
    if power := _EN_POWER.match(text, position):
        return _POWERS["en"]["area" if power[2] == "2" else "volume"] + power[1]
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


def _dimension_asked(question: str, language: str) -> str | None:
    """English names the thing asked first ("the cost of this length"), and Chinese last (这段长度的价钱)."""
    places = {
        (match.start() if language == "en" else -match.end()): name
        for name, cue in reversed(DIMENSION_CUES[language].items())
        for match in cue.finditer(question)
    }
    return places[min(places)] if places else None


def _implied_unit(question: str, given: Sequence[str], language: str) -> str | None:
    """For "how far" or 多少钱: the unit of that dimension in the text, provided there is only one."""
    rates = [unit.split("/") for unit in given if "/" in unit]
    units = {*given, *(_HOURS_AND_SECONDS.get(part, part) for rate in rates for part in rate)}

    def only(*wanted: str) -> str | None:
        fitting = [unit for unit in units if dimension(unit, language) in wanted]
        return fitting[0] if len(fitting) == 1 else None

    wanted = _dimension_asked(question, language)
    if wanted is None:
        return only("money", "mass", "volume", "length") if "how much" in question else None
    if wanted == "age":
        return "years" if only("time") == "years" else "岁" if "岁" in units else None
    if any(dimension(unit, language) == wanted for unit in units):
        return only(wanted)
    length, time = only("length"), only("time")
    if length and wanted in _POWERS[language]:
        return _POWERS[language][wanted] + length
    return f"{length}/{time.removesuffix('s')}" if length and time and wanted == "speed" else None


def asked_unit(question: str, given: Sequence[str], language: str) -> str | None:
    """The unit in which an asking clause wants its answer. `given` are the units of the text's quantities."""
    if _ASKS_PERCENT[language].search(question):
        return "%"
    if _ASKS_RATIO.search(question):
        return None
    for cue in (_ASKS_COUNT[language], _IN_UNIT):
        if (match := cue.search(question)) and (unit := unit_after(question, match.end(), language)):
            return unit
    return _implied_unit(question, given, language)
