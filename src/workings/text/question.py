"""Finds what a problem asks: one clause for each thing wanted, without the conditions around it."""

import re

from workings.text.lexicon import DIMENSION_CUES

_SENTENCE_END = re.compile(r"[?!;]+|(?<!\bmr)(?<!\bmrs)(?<!\bms)(?<!\bdr)\.(?!\d)")
_BLANK = r"____|= ?[.?]?$"

_EN_CUE = re.compile(
    r"\bhow (?!(?:do|did|does|can|would|to)\b)|\bwhats?\b(?! (?:operation|method|strategy|do you(?! get)))"
    r"|(?<!they )(?<!we )(?<!you )(?<!\bi )\b(?:find|calculate|compute|determine|work out|figure out|solve|evaluate)\b"
)
_EN_CLAUSE_START = re.compile(r"(?:^|[,:]|\band|\bthen|\bso) ?(?:(?:by|in|at|for|to|on|after|about|exactly|please) )?$")
_EN_CONDITION = re.compile(r"\b(?:if|when|after|given|assuming|since|because|which|who|whose|that)\b(?!\?| be\b)")
_ZH_CUE = re.compile(rf"多少|(?<![这那好十着])(?<!(?<!提)前)几(?![何乎]|.就)|什么数|多[长远重高久大宽深]|呢|{_BLANK}")
# These make a question only of a text that has no plainer one.
_WEAK_CUE = {
    "en": re.compile(
        r"\?|(?:^|[,:] ?|\bplease )"
        r"(?:estimate|predict|increase|decrease|simplify|give|state|express|convert|tell|write|add|subtract|multiply|divide)\b"
    ),
    "zh": re.compile(
        r"\?|(?<![要需请追])求|(?<![访慰学顾])问(?![题卷候])|计算(?![机器])|算[一出]|解方程|(?:[是为]|等于)\.?$"
    ),
}
_ZH_EACH = re.compile(r"各|分别|求")


def _en_clauses(sentence: str) -> list[str]:
    cues = [match.start() for match in _EN_CUE.finditer(sentence)]
    # "What" also joins clauses, as in "half of what he had".
    starts = [start for start in cues if _EN_CLAUSE_START.search(sentence, max(start - 20, 0), start)] or cues[-1:]
    clauses = [sentence[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
    if not clauses:
        clauses = [clause for clause in re.split(r",|\band\b", sentence) if re.search(_BLANK, clause)]
    return [clause if "____" in clause else _EN_CONDITION.split(clause)[0] for clause in clauses]


def _zh_clauses(sentence: str) -> list[str]:
    """Only the last run of asking clauses: in 有几个苹果，吃了3个，… the 几 means "several"."""
    clauses: list[str] = []
    for clause in reversed(sentence.split(",")):
        if _ZH_CUE.search(clause):
            clauses.insert(0, clause)
        elif clauses:
            break
    return clauses


def _one_for_each_thing(clause: str, language: str) -> list[str]:
    """ "Find its area and its perimeter" and 周长和面积各是多少 ask for two."""
    if language == "en":
        parts = re.split(r" and (?!what|how)", clause) if not re.search(r"how|sum|total|differ|ratio", clause) else []
    else:
        parts = re.split(r"[和与、]", clause) if _ZH_EACH.search(clause) else []
    named = [part for part in parts if any(cue.search(part) for cue in DIMENSION_CUES[language].values())]
    return parts if len(parts) == len(named) > 1 and not any(re.search(r"\d", part) for part in parts) else [clause]


def find_questions(text: str, language: str) -> list[str]:
    """The asking clauses of a normalised, lower-case text, in order."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    sentences = [text[start:end].strip() for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]
    asking = [(one, found) for one in sentences if (found := (_en_clauses if language == "en" else _zh_clauses)(one))]
    # "He forgot how many he had. How many are left?" asks one thing.
    clauses = [
        clause
        for sentence, found in asking
        if sentence is asking[-1][0] or re.search(r"\?|____|^(?:find|calculate)", sentence)
        for clause in found
    ]
    if not clauses:
        weak = [sentence for sentence in sentences if _WEAK_CUE[language].search(sentence)]
        clauses = [sentence.rpartition(",")[2] for sentence in weak[-1:]]
    return [part.strip() for clause in clauses for part in _one_for_each_thing(clause, language)]
