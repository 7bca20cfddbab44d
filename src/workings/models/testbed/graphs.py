"""The graphs over a problem's words. An edge (i, j) lets node i gather from node j."""

from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from workings.models.testbed.parsing import Parse
from workings.models.testbed.words import Words
from workings.program import Value

Edges = list[tuple[int, int]]
NEED_A_PARSE = frozenset(["quantity_cell", "dependency", "constituency"])

_DESCRIBING = ("NOUN", "PROPN", "ADJ", "VERB")
_PHRASES = {"NOUN": "NP", "PROPN": "NP", "PRON": "NP", "NUM": "QP", "VERB": "S", "AUX": "S", "ADP": "PP", "ADJ": "ADJP"}


class _Text(NamedTuple):
    words: Words
    values: Sequence[Value]
    parse: Parse
    labels: list[str]  # of the nodes that come after the words; a builder may add some

    def new_node(self, label: str) -> int:
        self.labels.append(label)
        return len(self.words.words) + len(self.labels) - 1


def _both_ways(edges: Edges) -> Edges:
    return edges + [(second, first) for first, second in edges]


def _word_order(text: _Text) -> Edges:
    return _both_ways(list(pairwise(range(len(text.words.words)))))


def _comparison(text: _Text) -> Edges:
    quantities = list(zip(text.words.places, text.values, strict=True))
    return [(place, other) for place, value in quantities for other, smaller in quantities if value >= smaller]


def _quantity_cell(text: _Text) -> Edges:
    """Zhang et al. 2020: each number with its noun, that noun's modifiers and rate, and its verb."""
    heads, _, kinds = text.parse
    children: list[list[int]] = [[] for _ in heads]
    for word, head in enumerate(heads):
        children[head] += [word] * (word != head)
    edges: Edges = []
    for place in text.words.places:
        related, word = list(children[place]), place
        while heads[word] != word and kinds[word] != "VERB":
            word = heads[word]
            related.append(word)
            if kinds[word] != "VERB":
                related += [inner for child in children[word] for inner in (child, *children[child])]
            else:
                related += [child for child in children[word] if "subj" in text.parse.relations[child]]
        edges += [(place, word) for word in related if kinds[word] in _DESCRIBING]
    # The same word elsewhere, above all in the question, joins the cell.
    listed = {text.words.words[word] for _, word in edges}
    alike = [place for place, word in enumerate(text.words.words) if word in listed]
    return _both_ways(
        edges + [pair for pair in combinations(alike, 2) if len({text.words.words[word] for word in pair}) == 1]
    )


def _dependency(text: _Text) -> Edges:
    """Li et al. 2020: the chain of words, and a labelled node between each head and its dependant."""
    edges = _word_order(text)
    for word, (head, relation) in enumerate(zip(text.parse.heads, text.parse.relations, strict=True)):
        if head != word:
            node = text.new_node(f"<{relation}>")
            edges += [(word, node), (node, head)]
    return edges


def _constituency(text: _Text) -> Edges:
    """Phrases are derived from the dependency parse: a word that has dependants heads one."""
    heads, _, kinds = text.parse
    with_dependants = dict.fromkeys(head for word, head in enumerate(heads) if head != word)
    phrases = {head: text.new_node(f"<{_PHRASES.get(kinds[head], 'XP')}>") for head in with_dependants}
    edges = _word_order(text) + [(phrase, head) for head, phrase in phrases.items()]
    return edges + [(phrases[head], phrases.get(word, word)) for word, head in enumerate(heads) if head != word]


_BUILDERS: dict[str, Callable[[_Text], Edges]] = {
    "quantity_cell": _quantity_cell,
    "comparison": _comparison,
    "word_order": _word_order,
    "dependency": _dependency,
    "constituency": _constituency,
}


def build_graphs(
    names: Sequence[str], words: Words, values: Sequence[Value], parse: Parse | None
) -> tuple[list[Edges], list[str]]:
    """The edges of each graph, and the labels of the nodes that they add after the words."""
    text = _Text(words, values, parse or Parse([], [], []), [])
    return [_BUILDERS[name](text) for name in names], text.labels
