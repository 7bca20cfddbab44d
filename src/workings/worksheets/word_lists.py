"""Works out the numbers of Word's automatic lists, which are not stored in the text."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from workings.worksheets.word_text import setting

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_NUMERALS = {
    "lowerLetter": _LETTERS,
    "upperLetter": _LETTERS.upper(),
    "chineseCounting": "一二三四五六七八九十",
    "chineseCountingThousand": "一二三四五六七八九十",
    "japaneseCounting": "一二三四五六七八九十",
}
_LONGEST_STYLE_CHAIN = 10


class Item(NamedTuple):
    label: str  # "" for a bullet
    level: tuple[str, int]  # its list, and its depth in it
    may_be_a_part: bool  # indented, or written like (a) or (1)


def _by_id(parent: Any, tag: str, attribute: str) -> dict[str | None, Any]:
    return {child.get(qn(attribute)): child for child in parent.iter(qn(tag))}


class Lists:
    """Is given the document's paragraphs in order."""

    def __init__(self, document: Any) -> None:
        self._styles = _by_id(document.styles.element, "w:style", "w:styleId")
        has_lists = any(link.reltype == RELATIONSHIP_TYPE.NUMBERING for link in document.part.rels.values())
        numbering = document.part.numbering_part.element if has_lists else document.styles.element
        self._uses = _by_id(numbering, "w:num", "w:numId")
        self._lists = _by_id(numbering, "w:abstractNum", "w:abstractNumId")
        self._counts: dict[tuple[str, int], int] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def _with_styles(self, paragraph: Any) -> Iterator[Any]:
        yield paragraph
        name = setting(paragraph, "w:pPr/w:pStyle")
        for _ in range(_LONGEST_STYLE_CHAIN):
            if (style := self._styles.get(name)) is None:
                return
            yield style
            name = setting(style, "w:basedOn")

    def inherited(self, paragraph: Any, path: str) -> str | None:
        """A property of the paragraph, or else of its style."""
        return next(filter(None, (setting(element, path) for element in self._with_styles(paragraph))), None)

    def item(self, paragraph: Any) -> Item | None:
        use_id = self.inherited(paragraph, "w:pPr/w:numPr/w:numId")
        if (use := self._uses.get(use_id)) is None:
            return None
        depth = int(self.inherited(paragraph, "w:pPr/w:numPr/w:ilvl") or 0)
        list_id = setting(use, "w:abstractNumId") or ""
        level = list_id, depth
        form = _by_id(self._lists.get(list_id, use), "w:lvl", "w:ilvl").get(str(depth), use)
        override = _by_id(use, "w:lvlOverride", "w:ilvl").get(str(depth), use)
        restart = None if (use_id, depth) in self._begun else setting(override, "w:startOverride")
        self._begun.add((use_id, depth))
        count = int(restart or (self._counts[level] + 1 if level in self._counts else setting(form, "w:start") or 1))
        self._counts[level] = count
        for deeper in range(depth + 1, 9):
            self._counts.pop((list_id, deeper), None)
        kind = setting(form, "w:numFmt") or "decimal"
        label = "" if kind == "bullet" else _NUMERALS.get(kind, "")[count - 1 : count] or str(count)
        is_bracketed = (setting(form, "w:lvlText") or "").startswith(("(", "（"))
        return Item(label, level, depth > 0 or is_bracketed or kind not in ("decimal", "decimalFullWidth"))
