"""Reads a Word document's paragraphs, lists, text boxes and tables, in order."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import docx
from docx.oxml.ns import qn

from workings.errors import InputError
from workings.files import Source
from workings.solving.solution import MAX_CHARACTERS
from workings.solving.written import written_program
from workings.text import read
from workings.worksheets.columns import check_width
from workings.worksheets.plain import is_a_part, sets_a_scene, split_exercises
from workings.worksheets.sheet import QUESTION, UNREADABLE, Exercise, Sheet
from workings.worksheets.table import Row, find_header, join, read_table, top_rows
from workings.worksheets.word_lists import Lists
from workings.worksheets.word_text import name_of, paragraph_text, setting

_OPENER = "1. "  # put before a list item while the text is split, so that it opens an exercise
_LABEL_ALONE = re.compile(r"[(（]?(\d{1,3})[.．、)）]?")


def _within(element: Any, *names: str) -> Iterator[Any]:
    """The outermost elements with one of these names, whatever wraps them."""
    for child in element:
        if name_of(child) in names:
            yield child
        elif name_of(child) not in ("Fallback", "del", "moveFrom"):
            yield from _within(child, *names)


def _is_a_problem(text: str) -> bool:
    problem = read(text[:MAX_CHARACTERS])
    return bool(problem.quantities and (problem.questions or written_program(problem)))


class _Reader:
    """Gathers running text as lines. A table that has a header becomes a part of its own, between such runs."""

    def __init__(self, document: Any, column: str | None) -> None:
        self._lists, self._column = Lists(document), column
        self._items = {paragraph: self._lists.item(paragraph) for paragraph in _all_paragraphs(document.element.body)}
        self._lines: list[tuple[int, str]] = []
        self._labels: dict[int, str] = {}
        self._count = 0
        self._stem = ""  # the last paragraph that was no part of another
        self._stem_level: tuple[str, int] | None = None
        self.parts: list[Sheet] = []
        self.headings: list[str] = []
        self.has_header = False

    def _add(self, text: str, label: str | None = None) -> None:
        for place, line in enumerate(text.split("\n")):
            self._count += 1
            if label is not None and not place:
                self._labels[self._count], line = label, _OPENER + line
            self._lines.append((self._count, line))

    def _is_heading(self, paragraph: Any, text: str) -> bool:
        style = (self._lists.inherited(paragraph, "w:name") or "").lower()
        return style.startswith(("title", "subtitle", "heading")) and not (_is_a_problem(text) or sets_a_scene(text))

    def _paragraph(self, paragraph: Any, label: str | None = None) -> None:
        text, item = paragraph_text(paragraph), self._items.get(paragraph)
        if not text:
            self._add("")
        elif self._is_heading(paragraph, text):
            self.headings.append(text.replace(UNREADABLE, "").strip())
            self._add("")
        elif item and not item.label.isascii():
            self._add(f"{item.label}、{text}")  # a section of a Chinese paper
        elif item and item.may_be_a_part and item.level != self._stem_level and is_a_part(text, self._stem):
            self._add_to_last(f"({item.label}) {text}" if item.label else text)
        else:
            self._add(text, item.label if item else label)
            self._stem, self._stem_level = text, item.level if item else None
        for box in _within(paragraph, "txbxContent"):
            self._add("")
            self.read(box)

    def _add_to_last(self, text: str) -> None:
        while self._lines and not self._lines[-1][1]:
            self._lines.pop()
        if self._lines and len(self._lines[-1][1]) <= MAX_CHARACTERS:
            number, line = self._lines.pop()
            self._lines.append((number, f"{line}\n{text}"))
        else:
            self._add(text)

    def _cell_text(self, cell: Any) -> str:
        """A cell that holds only an automatic number reads as that number."""
        paragraphs = list(_within(cell, "p"))
        labels = (item.label for item in map(self._items.get, paragraphs) if item)
        return "\n".join(filter(None, map(paragraph_text, paragraphs))) or next(labels, "")

    def _row(self, number: int, row: Any) -> Row:
        cells: list[str | None] = []
        spans = [("", 1 + int(setting(row, "w:trPr/w:gridBefore") or 0))]
        spans += [(self._cell_text(cell), int(setting(cell, "w:tcPr/w:gridSpan") or 1)) for cell in _within(row, "tc")]
        for text, span in spans:
            check_width(len(cells) + span)
            cells += [text, *[None] * (span - 1)]
        return Row(number, cells[1:])

    def _table(self, table: Any) -> None:
        rows = [self._row(number, row) for number, row in enumerate(_within(table, "tr"), 1)]
        texts = [text for row in rows for text in row.texts if text]
        if find_header(top_rows(rows), self._column):
            self.end_run()
            self.parts.append(read_table(rows, self._column))
            self.has_header = True
        elif any(map(_is_a_problem, texts)) or not re.search(r"\d", "".join(texts)):
            for row in _within(table, "tr"):
                self._layout_row(list(_within(row, "tc")))
        else:  # figures that the problem above refers to
            self._add_to_last(f"{UNREADABLE} {' | '.join(texts)}")

    def _layout_row(self, cells: list[Any]) -> None:
        """Each cell holds problems of its own, or only the number of the one beside it."""
        texts, label = list(map(self._cell_text, cells)), None
        for cell, text, beside in zip(cells, texts, [*texts[1:], ""], strict=False):
            if (alone := _LABEL_ALONE.fullmatch(text)) and _is_a_problem(beside):
                label = alone[1]
                continue
            self._add("")
            self._stem = ""
            self.read(cell, label)
            label = None
        self._add("")

    def read(self, container: Any, label: str | None = None) -> None:
        for place, block in enumerate(_within(container, "p", "tbl")):
            if name_of(block) == "tbl":
                self._table(block)
            else:
                self._paragraph(block, None if place else label)

    def _labelled(self, exercise: Exercise) -> Exercise:
        label = self._labels.get(exercise.id)
        text = exercise.text if label is None else exercise.text.removeprefix(_OPENER)
        return Exercise(label or exercise.id, text, exercise.fault, (label or None, text))

    def end_run(self) -> None:
        if exercises := list(map(self._labelled, split_exercises(self._lines))):
            if any(exercise.cells[0] for exercise in exercises):
                self.parts.append(Sheet(["No.", QUESTION], exercises, len(exercises), problem_column=1))
            else:
                self.parts.append(
                    Sheet([QUESTION], [row._replace(cells=(row.text,)) for row in exercises], len(exercises))
                )
        self._lines = []


def _all_paragraphs(container: Any) -> Iterator[Any]:
    for paragraph in _within(container, "p"):
        yield paragraph
        yield from _all_paragraphs(paragraph)


def read_document(source: Source, column: str | None) -> Sheet:
    with source.path.open("rb") as file:
        document = docx.Document(file)
    reader = _Reader(document, column)
    reader.read(document.element.body)
    reader.end_run()
    if column and not reader.has_header:
        raise InputError(f"No table in {source.name} has a column called {column!r}.")
    notes = [note for part in reader.parts for note in part.notes]
    if reader.headings:
        notes.append(f"Headings were left out: {len(reader.headings)}, from {reader.headings[0][:40]!r} on.")
    if next(document.element.body.iter(qn("w:drawing"), qn("w:pict")), None) is not None:
        notes.append("Pictures are not read; check any problem that depends on one.")
    return replace(join(reader.parts), title=next(iter(reader.headings), None), notes=tuple(notes))
