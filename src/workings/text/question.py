"""Finds the sentences that ask for something."""

import re

_SENTENCE_END = re.compile(r"[?!;]+|(?<!\bmr)(?<!\bmrs)(?<!\bms)(?<!\bdr)\.(?!\d)")
_BLANK = r"\?|____|= ?\.?$"
_ASKING = {
    "en": re.compile(
        _BLANK + r"|\bhow (?:many|much|long|far|old|fast|tall|high|wide|deep|heavy|big|large)\b|\bwhat\b"
        r"|(?<!they )(?<!we )(?<!you )(?<!\bi )"
        r"\b(?:find|calculate|compute|determine|work out|figure out|solve|evaluate)\b"
        r"|(?:^|[,:] ?|\bplease )(?:estimate|predict|increase|decrease|simplify"
        r"|give|state|express|convert|tell|write|add|subtract|multiply|divide)\b"
    ),
    "zh": re.compile(
        _BLANK + r"|多少|几(?![何乎])|什么数|多[长远重高久大宽深]"
        r"|(?<![要需请追])求|(?<![访慰学顾])问(?![题卷候])|计算(?![机器])|算[一出]|解方程|(?:[是为]|等于)\.?$"
    ),
}
# An instruction such as "Give your answer in metres" or "Can you help?" asks for no further value.
_ASKING_A_VALUE = {
    "en": re.compile(r"____|\bhow (?!do|did|can|would)|\bwhat\b|\bfind\b|\bcalculate\b"),
    "zh": re.compile(r"____|多少|几(?![何乎])|多[长远重高久]|求|呢"),
}


def find_questions(text: str, language: str) -> list[str]:
    """The questions of a normalised, lower-case text, in order."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    sentences = [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    asking = [sentence for sentence in sentences if _ASKING[language].search(sentence)]
    pointed = [sentence for sentence in asking if _ASKING_A_VALUE[language].search(sentence)]
    # "He forgot how many he had. How many are left?" asks one thing.
    marked = [sentence for sentence in pointed if "?" in sentence or "____" in sentence or sentence is pointed[-1]]
    return marked or asking[-1:]
