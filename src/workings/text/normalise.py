"""Brings the many ways of typing a problem to one, before anything is read from it."""

import html
import re
import unicodedata
from collections.abc import Callable

from workings.text.lexicon import HANZI

# Stands for a quantity in the text that a network reads, so it cannot be left in a user's text.
MARK = "\ue000"

Rule = tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]


def _rules(*pairs: tuple[str, str | Callable[[re.Match[str]], str]]) -> list[Rule]:
    return [(re.compile(pattern, re.IGNORECASE), replacement) for pattern, replacement in pairs]


def _plain(match: re.Match[str]) -> str:
    return unicodedata.normalize("NFKC", match[0])


# What a copy from a web page, a chat or a terminal leaves behind; its digits are no quantities.
_MARKUP = _rules(
    (r"<sup>([-\d]{1,4})</sup>", r"^\1"),
    (r"</?(?:b|i|u|em|strong|span|sub)>|\x1b\[[\d;]*m", ""),
    (r"</?(?:p|div|br ?/?)>", " "),
    (r"(?<![\w)])\*\*(\S[^*]*)\*\*(?![\d(])", r"\1"),
    (r"&#?\w{2,8};", lambda match: html.unescape(match[0])),
)
# NFKC alone would turn 1½ into 11/2, 10⁶ into 106, ① into 1, and the list 120，150 into one number.
_BEFORE_NFKC = _rules(
    (r"[¼-¾⅐-⅞]", lambda match: f"({_plain(match)})"),
    (r"⁻?[⁰¹²³⁴-⁹]+", lambda match: f"^{_plain(match)}"),
    (r"[①-⑳]", lambda match: f"({_plain(match)})"),
    (r"(?<=[０-９])，(?=[０-９]{3}(?![０-９]))", ","),
    (r"，", ", "),
    (r" ?¢", " cents"),
)
_SIGNS = str.maketrans(
    "⁄∕−–‐‑’‘“”✕。｡兩幾萬億" + MARK, "//----''\"\"×..两几万亿□", "\u200b\u200c\u200d\u2060\ufeff\u00ad"
)
_LATEX_SIGNS = {"times": "×", "cdot": "×", "div": "÷", "pi": "π", "%": "%", "$": "$", ",": "", " ": " "}
_LATEX = _rules(
    (r"(?<!\\)\$\$?([^$]*[\\^][^$]*?|[^$\s]*[\w})])(?<!\\)\$\$?(?!\d)", r"\1"),
    (r"\\[()\[\]]|\\left|\\right", ""),
    (r"\\(?:text|mathrm|mbox)\s*\{([^{}]*)\}", r"\1"),
    (r"\\[dt]?frac\s*(?:\{\s*([\d.]+)\s*\}|(\d))\s*(?:\{\s*([\d.]+)\s*\}|(\d))", r"(\1\2/\3\4)"),
    (r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}", r"((\1)/(\2))"),
    (r"\^\{(-?\d+)\}", r"^\1"),
    (r"\{,\}", ","),
    (r"\\(times|cdot|div|pi|[%$, ])", lambda match: _LATEX_SIGNS[match[1].lower()]),
)
_EXERCISE_NUMBER = (
    r"^(?:(?:(?:problem|question|exercise|example|no\.|q|#) ?\d{1,3}(?:\.\d+)?\b"
    r"|(?:例题?|练习|习题) ?\d{1,3}|第 ?\d{1,3} ?题)"
    r"[.:、)]?|\(\d{1,3}\)(?! ?[-+*/×÷^]|\()|\d{1,3}(?:\)|\.(?= |[^\d\s])|、(?! ?\d+ ?[、和与月年两]))) ?"
)
_TIDY = _rules(
    (r"(?<=[a-z])-[ \t]*\r?\n\s*(?=[a-z])", "-"),
    (r"[\s\x00-\x1f]+", " "),
    (r"^ | $", ""),
    (_EXERCISE_NUMBER, ""),
    (r"(?<=[.?;]) ?[(\[]\d\d? ?(?:分|marks?|points?|pts)[)\]]", ""),  # what a question is worth
    (rf"(?<=[{HANZI}、]) | (?=[{HANZI}、])", ""),
    (r" (?=[,?!;:%)]|\.(?!\d)|'s\b|n't\b)|(?<=[$£€¥(]) ", ""),
    (r"\(\(\(\)\)/\(\(\)\)\)", "几分之几"),  # an empty fraction to fill
    (
        rf"((?<![a-z])[a-z]|[ρηδ])_(?:\{{([^{{}}]{{1,8}})\}}|(?=[\da-z{HANZI}]))",
        lambda match: match[1] + (match[2] or ""),
    ),  # R_1
    (r"\(\)|_+|□", "____"),
)


def _apply(rules: list[Rule], text: str) -> str:
    for pattern, replacement in rules:
        text = pattern.sub(replacement, text)
    return text


def lower_case(text: str) -> str:
    return text.replace("İ", "I").lower()  # İ is the one letter that grows when lowered, which would shift offsets


def starts_an_exercise(line: str) -> bool:
    """Whether the line opens with a number such as "3." or 第3题. "(2)" may be part of one, so it does not count."""
    start = unicodedata.normalize("NFKC", line[:20])
    return not start.startswith("(") and re.match(_EXERCISE_NUMBER, start, re.IGNORECASE) is not None


def normalise(text: str) -> str:
    text = text.encode("utf-8", "replace").decode()  # a lone surrogate would crash the tokenizer
    # A full stop before a digit must not become a decimal point.
    text = re.sub(r"[。｡](?=\d)", ". ", _apply(_MARKUP + _BEFORE_NFKC, text))
    text = unicodedata.normalize("NFKC", text).translate(_SIGNS)
    if "\\" in text or "^{" in text or text.count("$") > 1:
        text = _apply(_LATEX, text)
    return _apply(_TIDY, text)
