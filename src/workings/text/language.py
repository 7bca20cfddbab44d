"""Tells English and Chinese from each other and from everything else."""

import re

from workings.text.lexicon import HANZI, words

_FUNCTION_WORDS = frozenset(words("en", "function_words"))
_FOREIGN_WORDS = frozenset(words("en", "foreign_words"))
_KANA_OR_HANGUL = re.compile("[\u3041-\u30fa\uac00-\ud7a3]")
_HANZI = re.compile(f"[{HANZI}]")
_WORD = re.compile(rf"[^\W\d_{HANZI}]{{2,}}")


def detect_language(text: str) -> str | None:
    """`en`, `zh`, or None for another language. Bare arithmetic counts as English."""
    if len(_KANA_OR_HANGUL.findall(text)) > 1:
        return None
    spelt = _WORD.findall(text.lower())
    if len(_HANZI.findall(text)) > len(spelt):
        return "zh"
    if 2 * sum(word.isascii() for word in spelt) < len(spelt):
        return None
    common = sum(word in _FUNCTION_WORDS for word in spelt)
    foreign = sum(word in _FOREIGN_WORDS for word in spelt)
    return None if foreign > max(common, 1) or 20 * common < len(spelt) - 4 else "en"
