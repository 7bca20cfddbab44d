import math
from itertools import product
from random import Random

import numpy as np
import pytest

from workings.program import FUNCTIONS, Call, Rejected, parse
from workings.program.tree import statements, walk
from workings.solving.beam import Grammar, beam_search
from workings.solving.notation import Notation, default_tokens

NOTATION = Notation(default_tokens())


class Markov:
    """The next token depends on the problem and on the last token."""

    def __init__(self, tables):
        self.tables = tables

    def start(self):
        return np.arange(len(self.tables))

    def step(self, state, tokens):
        return np.log(self.tables[state, tokens]), state

    def reorder(self, state, rows):
        return state[rows]


def test_a_wide_beam_finds_the_likeliest_lawful_sequences():
    tables = np.random.default_rng(0).dirichlet([5, 5, 5], (4, 3))
    # Token 0 ends a sequence, and may only come after an odd number of others.
    grammar = Grammar(np.array([[-1, 1, 1], [0, 0, 0]]), end=0)
    for table, found in zip(tables, beam_search(Markov(tables), grammar, 4, width=50, max_length=4), strict=True):
        lawful = [list(tokens) for length in (1, 3) for tokens in product((1, 2), repeat=length)]
        chances = {tuple(tokens): math.prod(table[[0, *tokens], [*tokens, 0]]) for tokens in lawful}
        assert {tuple(tokens): chance for tokens, chance in found} == pytest.approx(chances)
        assert tuple(found[0][0]) == max(chances, key=chances.get)


def test_a_search_does_not_depend_on_the_other_problems():
    tables = np.random.default_rng(1).dirichlet([1] * 5, (6, 5))
    grammar = Grammar(np.zeros((1, 5), int), end=0)
    alone = [beam_search(Markov(table[None]), grammar, 1, 2, 8)[0] for table in tables]
    assert beam_search(Markov(tables), grammar, 6, 2, 8) == alone


def test_every_walk_through_the_grammar_is_a_well_formed_program():
    random, grammar = Random(0), NOTATION.grammar
    for _ in range(300):
        state, tokens = 0, []
        while not tokens or tokens[-1] != grammar.end:
            allowed = np.flatnonzero(grammar.transitions[state] >= 0).tolist()
            tokens.append(random.choices(allowed, [20 if token < len(FUNCTIONS) else 1 for token in allowed])[0])
            state = grammar.transitions[state, tokens[-1]]
        program = NOTATION.read(tokens[:-1])
        inner = [node for statement in statements(program) for node in list(walk(statement))[:-1]]
        assert all(FUNCTIONS[node.function].apply for node in inner if isinstance(node, Call))
        assert len(tokens) > 64 or NOTATION.write(program) == tokens


@pytest.mark.parametrize("text", ["n1 + 17", "n41", "n1 + (x = 2)", "n1; n2"])
def test_what_the_search_cannot_find_cannot_be_a_target(text):
    with pytest.raises(Rejected):
        NOTATION.write(parse(text))
