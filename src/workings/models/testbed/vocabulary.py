"""A composed solver's input words and output tokens."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from workings.models.testbed.notations import ORDERS, Notation
from workings.models.testbed.words import NUMBER, RELATION_END, RELATION_START
from workings.program import Constant, Given, Node
from workings.program.printers import token
from workings.program.tree import walk
from workings.solving.notation import MAX_QUANTITIES

VOCABULARY_FILE = "vocabulary.json"
PADDING, UNKNOWN = 0, 1
SLOTS = [token(Given(index)).upper() for index in range(MAX_QUANTITIES)]
_SPECIAL = ["<padding>", "<unknown>", NUMBER, RELATION_START, RELATION_END, *SLOTS]


class Vocabulary:
    def __init__(self, language: str, words: Sequence[str], order: str, outputs: Sequence[str]) -> None:
        self.language, self.words, self.order = language, list(words), order
        self.notation = Notation(order, outputs)
        self.bert: Any = None  # a `BertVocabulary`, for that encoder
        self._numbers = {word: number for number, word in enumerate(words)}

    @staticmethod
    def collect(
        language: str, words: Iterable[str], order: str, programs: Sequence[Node], min_count: int
    ) -> "Vocabulary":
        """Words and constants need `min_count` occurrences."""
        common = [word for word, count in sorted(Counter(words).items()) if count >= min_count and word not in _SPECIAL]
        constants = Counter(token(node) for program in programs for node in walk(program) if isinstance(node, Constant))
        names = {name for program in set(programs) for name in ORDERS[order].write(program)}
        outputs = [name for name in names if name.upper() not in SLOTS and constants.get(name, min_count) >= min_count]
        return Vocabulary(language, _SPECIAL + common, order, outputs)

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self._numbers.get(word, UNKNOWN) for word in words]

    def save(self, folder: Path) -> None:
        stored = {"language": self.language, "words": self.words, "order": self.order, "outputs": self.notation.fixed}
        (folder / VOCABULARY_FILE).write_text(json.dumps(stored, ensure_ascii=False), "utf-8")

    @staticmethod
    def load(folder: Path) -> "Vocabulary":
        return Vocabulary(**json.loads((folder / VOCABULARY_FILE).read_text("utf-8")))
