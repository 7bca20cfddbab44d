"""Finds the numbers in a normalised text. Each language has a table of forms; the first that matches wins."""

import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from text_to_num import text2num

from workings.text.lexicon import HANZI, LEXICON, UNITS, ZH_UNIT, any_of, words
from workings.text.normalise import MARK


class Reading(NamedTuple):
    """What a span means. A label such as "3rd" has no value, only the words that a network is shown for it."""

    value: Fraction | None
    kind: str = "plain"  # or fraction, percent, ordinal
    shown: str = MARK


class Span(NamedTuple):
    start: int
    end: int
    reading: Reading


Form = tuple[str, Callable[..., Reading | None]]

_ORDINALS = {word: position for position, word in enumerate(words("en", "ordinals"), 1)}
_PARTS = {"half": 2, "halve": 2, "quarter": 4, "hundredth": 100} | {w: n for w, n in _ORDINALS.items() if n > 2}
_SCALES: dict[str, int] = LEXICON["en"]["scales"] | LEXICON["zh"]["scales"]
_SMALL_HANZI = {character: value for value, character in enumerate("零一二三四五六七八九十")} | {"两": 2}
# "First" to "third" name things far more often than they count them, and are left as words.
_LAST_NAMING_ORDINAL = 3

_DECIMAL = r"(?:\d+(?:\.\d+)?|(?<![\w.)%])\.\d+)"
# Spaces, and in Chinese commas, also separate lists such as 120 150 180, so the groups must show that this is none.
_GROUPED = r"(?<!\d{0})(?:[1-9]\d?|[1-9]\d\d(?={0}0))(?:{0}\d{{3}})+(?!{0}?\d|[-/])(?:\.\d+)?"
_DIGITS = {
    "en": rf"(?:(?<!\d,)[1-9]\d{{0,2}}(?:,\d{{3}})+(?!,?\d)(?:\.\d+)?|{_GROUPED.format(' ')}|{_DECIMAL})",
    "zh": rf"(?:{_GROUPED.format(',')}|{_GROUPED.format(' ')}|{_DECIMAL})",
}
_ONES = any_of(words("en", "cardinals")[1:10])
_BELOW_100 = (
    rf"(?:{any_of(words('en', 'cardinals')[20:])}(?:-{_ONES}| {_ONES}(?!-))|{any_of(words('en', 'cardinals'))})\b"
)
_BELOW_1000 = rf"(?:(?:{_BELOW_100}|a)[- ]hundred\b(?:(?: and)? {_BELOW_100}(?![- ]hundred))?|{_BELOW_100})"
_EN_WORDS = (
    r"\b"
    # "Two thousand and five thousand" are two numbers.
    + "".join(
        rf"(?:(?:{_BELOW_1000}|a) {scale}(?:,| and)? (?={_BELOW_100})(?!{_BELOW_1000} (?:{scale}|million)))?"
        for scale in ("million", "thousand")
    )
    + rf"{_BELOW_1000}(?: point(?: (?:zero|{_ONES})\b)+)?"
)
_EN_COUNT = rf"(?:{_EN_WORDS}|\d+)"
_PART = any_of(_PARTS)
_NOT_METRIC = "(?![米克瓦卡焦帕赫伏欧斤])"
_ZH_DIGIT = "[一二两三四五六七八九]"
_ZH_WORDS = (
    rf"(?:(?:{_ZH_DIGIT}?十|{_ZH_DIGIT}(?:百|千{_NOT_METRIC})|{_ZH_DIGIT}?[万亿](?=零?[一二两三四五六七八九十]))零?){{0,12}}"
    rf"(?:{_ZH_DIGIT}|(?<=[十百千])|零(?=点))(?:点[零一二三四五六七八九]+(?![十分刻]))?"
)
_LAST_DIGIT = r"(?=[,.?;的]|$)"
_ZH_NUMBER = rf"(?:(?=[一二两三四五六七八九十零]){_ZH_WORDS}|{_DECIMAL})"


@lru_cache(maxsize=4096)
def _value(written: str) -> Fraction:
    if written[0] in "0123456789.":
        return Fraction(written.replace(",", "").replace(" ", ""))
    if written.isascii():
        whole, _, decimals = re.sub(r"\ban?\b", "one", re.sub(",|-(?=hundred)", " ", written)).partition(" point ")
        return Fraction(f"{text2num(whole, 'en')}.{''.join(str(text2num(digit, 'en')) for digit in decimals.split())}")
    if written in _SMALL_HANZI or written in _SCALES:
        return Fraction(_SMALL_HANZI.get(written) or _SCALES.get(written, 0))
    import cn2an  # slow to import, and most problems have no long numeral

    return Fraction(str(cn2an.cn2an(written, "normal")))


def _after_the_point(written: str) -> Fraction:
    return Fraction("0." + "".join(str(_SMALL_HANZI.get(digit, digit)) for digit in written if digit not in ".点"))


def _plain(written: str) -> Reading:
    return Reading(_value(written))


def _fraction(above: str, below: str, whole: str | None = None) -> Reading | None:
    denominator = _PARTS.get(below) or _value(below)
    if not denominator or (whole and _value(above) >= denominator):
        return None
    return Reading(_value(above) / denominator + (_value(whole) if whole else 0), "fraction")


def _mixed(whole: str, above: str, below: str) -> Reading | None:
    return _fraction(above, below, whole)


def _and_a_half(whole: str, unit: str) -> Reading:
    return Reading(_value(whole) + Fraction(1, 2), "fraction", MARK + unit)


def _with_tenths(whole: str, unit: str, decimals: str) -> Reading:
    """一米二 is 1.2 米."""
    return Reading(_value(whole) + _after_the_point(decimals), shown=MARK + unit.replace("块", "元"))


def _two_scales(high: str, high_scale: str, low: str, low_scale: str) -> Reading:
    return Reading(_value(high) * _SCALES[high_scale] + _value(low) * _SCALES[low_scale])


def _slash(above: str, below: str) -> Reading | None:
    return None if int(above) > max(int(below), 24) else _fraction(above, below)


def _scientific(mantissa: str, exponent: str) -> Reading:
    return Reading(_value(mantissa) * Fraction(10) ** int(exponent.strip("()")))


def _ordinal(position: int, names: list[str], shown: str) -> Reading:
    if 0 < position <= _LAST_NAMING_ORDINAL:
        return Reading(None, shown=names[position - 1])
    return Reading(Fraction(position), "ordinal", shown)


def _en_ordinal(written: str) -> Reading:
    return _ordinal(_ORDINALS.get(written) or int(written), list(_ORDINALS), MARK + "th")


def _zh_ordinal(written: str) -> Reading:
    return _ordinal(int(_value(written)), ["第一", "第二", "第三"], "第" + MARK)


def _zh_part(whole: str | None, below: str, above: str) -> Reading | None:
    reading = _fraction(above, below, whole)
    return reading._replace(kind="percent") if reading and _value(below) in (100, 1000) else reading


def _discount(written: str) -> Reading:
    """八折 and 8折 are 80%; 八五折, 85折 and 8.5折 are 85%."""
    return Reading(_after_the_point(written), "percent", MARK + "折")


def _tenths(tenths: str, hundredths: str | None) -> Reading:
    extra = Fraction(5) if hundredths == "半" else _value(hundredths or "0")
    return Reading(_value(tenths) / 10 + extra / 100, "percent")


def _multiple(word: str) -> Reading:
    is_verb = word.endswith(("d", "s"))
    return Reading(Fraction(LEXICON["en"]["multiples"][word]), shown=f"{MARK} {word if is_verb else 'times'}")


def _label(written: str) -> Reading:
    return Reading(None, shown=written)


_HALF = Reading(Fraction(1, 2), "fraction")
_NOT_IN_CHAIN = r"(?![\d/^]|\.\d)"  # 12/3/2 and 3/4^2 hold no fraction
_SHARED_FORMS: list[Form] = [
    (r"(?<![-+*/×÷^=])(?<![-+*/×÷^=] )(\([1-9]\))(?! ?[-+*/×÷^])", _label),
    (r"(?<![a-z])((?!(?:x|rs|rm)\d)[a-z]{1,3}\d+(?![.,/]?\d)|(?:[cdkm]?m|ft|in)\^[23])", _label),  # R1, cm^2
    (rf"({_DECIMAL}) ?[x×*] ?10 ?\^ ?([-+]?\d{{1,2}}(?!\d)|\([-+]?\d{{1,2}}\))", _scientific),
    (rf"({_DECIMAL})e([-+]?\d{{1,2}})\b", _scientific),
    (r"(\d+)[ 又]?\((\d+)/(\d+)\)", _mixed),
    (rf"(\d+)[ 又](\d+)/(\d+){_NOT_IN_CHAIN}", _mixed),
    (r"\((\d+) ?/ ?(\d+)\)", _fraction),
    # In a Chinese sentence, 912/19 with no unit after it is a division of two numbers.
    (rf"(?<![/^])(\d+)/(\d+)(?=[{HANZI}])(?!{ZH_UNIT})", _slash),
    (rf"(?<![/^])(\d+)/(\d+){_NOT_IN_CHAIN}(?:(?![{HANZI}])|(?={ZH_UNIT}))(?:(?:st|nd|rd|th)s?\b)?", _fraction),
]
_FORMS: dict[str, list[Form]] = {
    "en": [
        *_SHARED_FORMS,
        (r"(?:(?<=class )|(?<=year )|(?<=form )|(?<=room ))(\d\d?[a-f])\b", _label),
        (r"(?<!of )(?<!between )(\d+)(?: and |-)(\d+)/(\d+)(?= [a-z]{2})", _mixed),
        (rf"(?<!\d,)(\d+),(\d\d?)(?= ?{any_of(UNITS['en'])}\b)", lambda whole, part: _plain(f"{whole}.{part}")),
        (r"\b(an?) (hour|day|week|month|year|mile|cup|pound) and a half\b",
         lambda one, unit: _and_a_half(one, f" {unit}s")),
        (r"\btime[- ]and[- ]a[- ]half\b", lambda: _and_a_half("1", " times the rate")),
        (r"\bhalved\b", lambda: Reading(Fraction(1, 2), "fraction", f"cut to {MARK}")),
        (rf"({_EN_COUNT})[- ]and[- ](an?|{_ONES})[- ]({_PART})s?\b", _mixed),
        (rf"({_EN_COUNT})[- ](quarter)s?(?= (?:of|as|the|full)\b)", _fraction),
        (rf"({_EN_WORDS})-({_PART})s?\b(?![- ]grade)", _fraction),
        (rf"({_EN_COUNT}) (?!quarter|halve)({_PART})s\b", _fraction),
        (rf"\b(one) (?!quarter)({_PART})\b(?![- ]grade)", _fraction),
        (rf"\b(an?) ({_PART})(?=[,.?]|[- ]{any_of(words('en', 'after_fraction'))}\b)", _fraction),
        (r"\bhalf[- ](?:a[- ])?dozen\b|\ba half[- ]dozen\b", lambda: Reading(Fraction(6))),
        (r"\b(?:a )?half\b(?<!first half)(?<!second half)(?![- ]time)", lambda: _HALF),
        (rf"\b({any_of(LEXICON['en']['multiples'])})\b", _multiple),
        (r"(\d{1,6})(?:st|nd|rd|th)\b", _en_ordinal),
        (rf"\b({any_of(_ORDINALS)})\b", _en_ordinal),
        (rf"({_DIGITS['en']})", _plain),
        (r"\b((?:each|every|no|any|this|that|which|the other) one)\b(?![- ](?:hundred|thousand))", _label),
        (rf"({_EN_WORDS})", _plain),
        (rf"\b(a)(?= {any_of(LEXICON['en']['scales'])}\b)", _plain),
    ],
    "zh": [
        *_SHARED_FORMS,
        (rf"(?:({_ZH_NUMBER})又)?({_ZH_NUMBER}|[百千万])分之({_ZH_NUMBER}|百)", _zh_part),
        (r"([一二三四五六七八九]点?[一二三四五六七八九]?|(?<![\d.])[1-9]\.?\d?)折(?![叠痕线])", _discount),
        (r"(?<=打)对折|半价", lambda: Reading(Fraction(1, 2), "percent", MARK + "折")),
        (rf"({_ZH_DIGIT}|(?<![\d.])\d)成(?![人年员本绩功活为立语长熟])([一二三四五六七八九半])?", _tenths),
        (rf"第({_ZH_NUMBER})", _zh_ordinal),
        (r"([1-9])(?=年级)", lambda digit: _label("一二三四五六七八九"[int(digit) - 1])),
        (r"((?:星期|礼拜|(?<![一每两\d])周)[一二三四五六](?![十百千万]))", _label),
        (r"((?<=[一二三四五六七八九级])\d(?=班)|[这那哪每另同某任唯统]一(?![十百千万]))", _label),
        (rf"({_ZH_NUMBER})(个|小时|天|年|倍|米|斤|岁|吨)半(?![圆径球成])", _and_a_half),
        (rf"一半|(?<![上下前后])半(?={ZH_UNIT})", lambda: _HALF),
        (rf"(\d+)([万亿])(\d+)(万|千{_NOT_METRIC})", _two_scales),
        (rf"(\d+)万([1-9]){_LAST_DIGIT}", lambda high, low: _two_scales(high, "万", low, "千")),
        (rf"({_ZH_NUMBER})(米|块|元)([一二三四五六七八九]{{1,2}}){_LAST_DIGIT}", _with_tenths),
        (rf"({_ZH_WORDS}亿零?{_ZH_WORDS}万)(?![零一二三四五六七八九十])", _plain),
        (rf"({_DIGITS['zh']})", _plain),
        (rf"(?<![一二两三四五六七八九十])(?=[一二两三四五六七八九十零])({_ZH_WORDS})"
         rf"(?!年级|班|角[形板尺]|分之|[一二三四五六七八九月号])"
         rf"(?:(?=[万亿%]|[大小]?{ZH_UNIT})|(?<=[十百千].)|(?<=.[十百千])|(?<=点.)|(?=[加减乘除])"
         r"|(?<=[是为加减乘以去上于多少和与比之的下负].)(?=[,.?;的是等得和与多少大小]|$))", _plain),
    ],
}  # fmt: skip

_PERCENT = re.compile(r"%|[- ]?per ?cent\b|‰")
_SCALE = re.compile(rf"[- ]({any_of(LEXICON['en']['scales'])})s?\b|(百万|千万|万|亿|百(?!分)|千{_NOT_METRIC})")
_SCALE_ASKED = re.compile(rf"(?:many|in|per|each|多少|几|____) ?({any_of(_SCALES)}){_NOT_METRIC}")
_MINUS = re.compile(r"(?:(?<![a-z\d)%\]-])(?<![\d)%\]] )(?<!\b[b-z] )-[$£€¥]?|\bnegative |零下|(?<![胜正])负)$")
_MINUS_DEGREES = re.compile(r"(?<=[a-z] )(?<!degrees )minus $")
# Cheap to test at every position, unlike the forms themselves.
_MAY_START = {
    "en": re.compile(
        r"[(.]?\d|(?<![a-z])(?:[a-z]+\^?\d|(?:an?|half|halved|time|each|every|no|any|this|that|which|the other)\b|"
        + any_of([*words("en", "cardinals"), *_ORDINALS, *LEXICON["en"]["multiples"]])
        + r"\b)"
    ),
    "zh": re.compile(r"[(.]?\d|[a-z]+\^?\d|[一二两三四五六七八九十百千万零半对第星礼周这那哪每另同某任唯统]"),
}


@cache
def _forms(language: str) -> list[tuple[re.Pattern[str], Callable[..., Reading | None]]]:
    return [(re.compile(pattern), read) for pattern, read in _FORMS[language]]


def _match(text: str, start: int, language: str) -> Span | None:
    for pattern, read in _forms(language):
        if (match := pattern.match(text, start)) and match.end() > start:
            try:
                reading = read(*match.groups())
            except ValueError:  # shaped like a numeral, but not one
                continue
            if reading:
                return Span(start, match.end(), reading)
    return None


def _widen(text: str, span: Span, floor: int, units: set[str]) -> Span:
    """Takes in a scale word or percent sign after the number, and a minus sign before it."""
    start, end, (value, kind, shown) = span
    assert value is not None
    while (scale := _SCALE.match(text, end)) and (word := scale[1] or scale[2]) not in units:
        # In "two million five | thousand", the scale only belongs to the last group.
        scaled = value % 10**6 if "million" in text[start : span.end] else value
        value, end, kind = value + scaled * (_SCALES[word] - 1), scale.end(), "plain"
    if end > span.end and len(units) == 1 and _SCALES[asked := min(units)] >= 1000:  # 1.2亿元 … 多少万元
        value, shown = value / _SCALES[asked], shown + (" " if asked.isascii() else "") + asked
    if percent := _PERCENT.match(text, end):
        value, end, kind = value / (1000 if percent[0] == "‰" else 100), percent.end(), "percent"
    signs = [_MINUS, _MINUS_DEGREES] if text.startswith((" degree", "°"), end) else [_MINUS]
    for sign in signs:
        if (minus := sign.search(text, max(floor, start - 9), start)) and not text.startswith("^", end):
            value, start = -value, minus.start()
    return Span(start, end, Reading(value, kind, shown))


def find_numbers(text: str, language: str) -> Iterator[Span]:
    """`text` is normalised and in lower case."""
    # In "3万元 … 多少万元" or "2 dozen … how many dozen" the scale is the unit, and the answer is counted in it.
    units = set(_SCALE_ASKED.findall(text))
    position = floor = 0
    while candidate := _MAY_START[language].search(text, position):
        position = candidate.start() + 1
        if span := _match(text, candidate.start(), language):
            span = span if span.reading.value is None else _widen(text, span, floor, units)
            position = floor = span.end
            yield span
