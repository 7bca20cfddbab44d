"""Splits running text into exercises, which may wrap over lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from workings.files import Source
from workings.program.tree import statements, unknowns
from workings.solving.solution import MAX_CHARACTERS
from workings.solving.written import written_program
from workings.text import read
from workings.text.normalise import starts_an_exercise
from workings.worksheets.sheet import QUESTION, Exercise, Replay, Sheet, damage

_HEADING = re.compile(
    r"(?i:(?:\w+ )?(?:worksheet|homework|quiz|grade|page|unit|lesson|chapter|week|section|part|name|date)\b.{0,40}$)"
    r"|[一二三四五六七八九十]、|第.{1,3}(?:单元|章|课)"
)
_SENTENCE_END = re.compile(r"[.?!。？！．=＝_)）]['\"”]?$")
_PART_LABEL = re.compile(r"^(?:[(（](?:\d|[a-h])[)）]|[a-h]\)|[①-⑨])", re.MULTILINE)


def sets_a_scene(text: str) -> bool:
    """Whether the text states numbers that parts (a) and (b) below it could ask about."""
    if len(text) > MAX_CHARACTERS or _PART_LABEL.match(text) or _HEADING.match(text):
        return False
    return text.rstrip().endswith(tuple(".。:：,，;；")) and bool(read(text).quantities)


def is_a_part(text: str, stem: str) -> bool:
    """Whether an item of a list needs the text above the list. A calculation stands by itself."""
    return sets_a_scene(stem) and written_program(read(text[:MAX_CHARACTERS])) is None


def _goes_on(so_far: str, line: str) -> bool:
    """Whether `line` belongs to the same problem. In doubt it does: half a problem could get a wrong answer."""
    if starts_an_exercise(line) or len(so_far) > MAX_CHARACTERS or len(line) > MAX_CHARACTERS:
        return False
    if _PART_LABEL.match(line) and is_a_part(line, _PART_LABEL.split(so_far)[0]):
        return True
    before, after = read(so_far), read(line)
    if formula := written_program(before):  # the first line of a system
        return len(unknowns(formula)) > len(statements(formula)) and written_program(after) is not None
    if re.match("[a-z]{2}", line) and not _SENTENCE_END.search(so_far) and not after.questions:
        return True
    if _HEADING.match(so_far) and not so_far.endswith((".", "。")):
        return False
    finished = _SENTENCE_END.search(so_far)
    if before.questions:
        only_ends_it = line.endswith(("?", "？")) and not read(line[:-1]).questions
        return not finished and (only_ends_it or not after.quantities)
    return bool(before.quantities or starts_an_exercise(so_far) or (not finished and not line[0].isupper()))


def split_exercises(lines: Iterable[tuple[int, str]]) -> Iterator[Exercise]:
    """Each gets the number of the line on which it starts."""
    first, so_far = 0, ""
    for number, written in chain(lines, [(0, "")]):
        line = written.strip()
        if so_far and line and _goes_on(so_far, line):
            so_far += "\n" + line
            continue
        if so_far:
            yield Exercise(first, so_far, damage(so_far), (so_far,))
        first, so_far = number, line


def read_plain(source: Source) -> Sheet:
    # Not counted first: finding where exercises end is a fair part of the cost of solving them.
    return Sheet([QUESTION], Replay(lambda: split_exercises(enumerate(source.lines(), 1))), None)
