"""Turns problems into a composed solver's examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from workings.models.testbed.batch import Example
from workings.models.testbed.graphs import NEED_A_PARSE, Edges, build_graphs
from workings.models.testbed.parsing import MODELS, Parse, parse_all
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import PADDING, SLOTS, Vocabulary
from workings.models.testbed.words import NUMBER, RELATION_END, RELATION_START, Words
from workings.program import Value
from workings.solving.notation import MAX_QUANTITIES

MAX_WORDS = 400
WINDOW = 3  # words on either side that say whether a number matters


class Text(NamedTuple):
    """What a composed solver reads of a problem, before any vocabulary."""

    language: str
    words: Words
    values: list[Value]
    equals: list[int]  # for each quantity, the first one that can stand in for it
    edges: Sequence[Edges] = ()
    labels: Sequence[str] = ()

    def limit_passed(self) -> tuple[str, int, int] | None:
        if len(self.values) > MAX_QUANTITIES:
            return "too_many_numbers", len(self.values), MAX_QUANTITIES
        return ("too_many_pieces", len(self.words.words), MAX_WORDS) if len(self.words.words) > MAX_WORDS else None

    def all_words(self) -> list[str]:
        return [
            *self.words.words,
            *self.labels,
            *(word for one in self.words.relations for word in one if isinstance(word, str)),
        ]


def with_graphs(texts: Sequence[Text], settings: ComposedSettings, keep: bool) -> list[Text]:
    parses: dict[int, Parse] = {}
    for language in {text.language for text in texts} if NEED_A_PARSE & set(settings.graphs) else ():
        own = [place for place, text in enumerate(texts) if text.language == language]
        sentences = [texts[place].words.words for place in own]
        parses |= dict(zip(own, parse_all(settings.parser or MODELS[language], sentences, keep), strict=True))
    graphs = (
        build_graphs(settings.graphs, text.words, text.values, parses.get(place)) for place, text in enumerate(texts)
    )
    return [text._replace(edges=edges, labels=labels) for text, (edges, labels) in zip(texts, graphs, strict=True)]


def windows(text: Text, vocabulary: Vocabulary) -> np.ndarray:
    padded = np.pad(vocabulary.encode(text.words.words), WINDOW, constant_values=PADDING)
    return np.array([padded[place : place + 2 * WINDOW + 1] for place in text.words.places])


def make_example(text: Text, slots: list[int], settings: ComposedSettings, vocabulary: Vocabulary) -> Example:
    """`slots` are the quantities that the decoder may use."""
    names = {index: SLOTS[slot] if settings.numbers == "indexed" else NUMBER for slot, index in enumerate(slots)}
    words, spans = list(text.words.words), []
    for index, name in names.items():
        words[text.words.places[index]] = name
    for relation in text.words.relations:
        spans.append((len(words), len(words) + len(relation) + 1))
        words += [
            RELATION_START,
            *(names.get(word, NUMBER) if isinstance(word, int) else word for word in relation),
            RELATION_END,
        ]
    kin = [text.equals[index] for index in slots]

    def array(values: Sequence) -> np.ndarray:
        return np.array(values, np.int64)

    return Example(
        array(vocabulary.encode(words)),
        array(text.words.tags + [0] * (len(words) - len(text.words.tags))),
        len(text.words.words),
        array([text.words.places[index] for index in slots]),
        slots,
        [text.values[index] for index in slots],
        array([kin.index(one) for one in kin]),
        array(spans).reshape(-1, 2),
        [array(edges).reshape(-1, 2) for edges in text.edges],
        array(vocabulary.encode(text.labels)),
        vocabulary.bert and vocabulary.bert.pieces(words),
        windows=windows(text, vocabulary) if settings.significant_numbers else None,
    )
