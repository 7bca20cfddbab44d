"""Each batched tree decoder against a plain reference that visits one node of one problem at a time."""

import math
from collections import deque

import pytest
import torch

from workings.data.rows import Row
from workings.models.testbed.composed import Composed
from workings.models.testbed.notations import LEVEL_END
from workings.text import read

DEEP = Row(
    "deep",
    "Find a value from 11, 13, 17, 19, 23 and 11 again?",
    "(11 + 13) * (17 - 19 / (23 + 11)) - max(13 * 17, 19 - 11)",
    (173.588235,),
)


def additive(scorer, query, items):
    return scorer.weights((scorer.query(query) + scorer.keys(items)).tanh())[:, 0]


def log_likelihood(scores, token, example, n_fixed):
    """Of quantities with the same value, the likeliest counts."""
    if token < n_fixed:
        return scores[token]
    return max(
        scores[n_fixed + slot] for slot, kin in enumerate(example.equals) if kin == example.equals[token - n_fixed]
    )


def leaf_scores(decoder, features, leaves):
    first = decoder.notation.first_leaf
    scores = torch.cat([decoder.function_scores(features)[1:], additive(decoder.leaf_scores, features, leaves[first:])])
    return torch.cat([torch.tensor([-math.inf]), scores.log_softmax(0)])


def depth_first(decoder, example, states, summary):
    leaves, tokens, logs = torch.cat([decoder.constants, states[example.places]]), iter(example.target), []

    def visit(seed, sibling):
        token = next(tokens)
        goal = decoder.first_goal(seed) if sibling is None else decoder.later_goal(sibling, seed)
        features = torch.cat([goal, additive(decoder.attention, goal, states).softmax(0) @ states])
        logs.append(log_likelihood(leaf_scores(decoder, features, leaves), token, example, len(decoder.constants)))
        if not (arity := decoder.notation.arities[token]):
            return leaves[token]
        function = decoder.tokens.weight[token]
        left, right = decoder.seeds(features, function).chunk(2)
        children = [visit(left, None)]
        while len(children) < arity:
            children.append(visit(right, children[-1]))
        subtree = decoder.subtree(function, children[0], children[min(1, arity - 1)])
        return decoder.subtree(function, subtree, children[2]) if arity == 3 else subtree

    visit(summary, None)
    return logs


def formula_tree(decoder, example, states, summary):
    leaves, logs, graph, n_fixed = (
        torch.cat([decoder.constants, states[example.places]]),
        [],
        decoder.graph(),
        len(decoder.constants),
    )

    def visit(state):
        token, previous = (
            example.target[len(logs)],
            decoder.tokens.weight[min(example.target[len(logs) - 1], n_fixed) if logs else 0],
        )
        context = additive(decoder.over_text, torch.cat([state, previous]), states).softmax(0) @ states
        features = torch.cat([state, context, previous, additive(decoder.over_graph, state, graph).softmax(0) @ graph])
        logs.append(log_likelihood(leaf_scores(decoder, features, leaves), token, example, n_fixed))
        for _ in range(decoder.notation.arities[token]):
            state = decoder.project(decoder.sibling(torch.cat([decoder.tokens.weight[token], context]), state)).relu()
            visit(state)

    visit(summary)
    return logs


def breadth_first(decoder, example, states, summary):
    n_fixed, logs, previous = len(decoder.vocabulary.notation.fixed), [], 0
    words, syntax = states[: example.length], states[example.length :]
    queue, last = deque([((summary, summary), None)]), (object(), None)
    while queue:
        state, origin = queue.popleft()
        parent, sibling, level = state[0], last[1] if last[0] is origin else torch.zeros_like(summary), object()
        while True:
            state = decoder.cell(torch.cat([decoder.embedding.weight[previous], parent, sibling]), state)
            contexts = [(nodes @ state[0]).softmax(0) @ nodes for nodes in (words, syntax)]
            scores = decoder.scores(decoder.combine(torch.cat([*contexts, state[0]])).tanh())[
                : n_fixed + len(example.places)
            ]
            previous = example.target[len(logs)]
            logs.append(log_likelihood(scores.log_softmax(0), previous, example, n_fixed))
            if decoder.names[previous].endswith("("):
                queue.append((state, level))
            elif decoder.names[previous] == LEVEL_END:
                last = origin, state[0]
                break
    return logs


CASES = [
    (depth_first, "gts", {"formulas": True}),
    (formula_tree, "seq2ft", {}),
    (breadth_first, "graph2tree-li", {"beam": 3}),
]


def reference_logs(network, reference, example):
    (member,) = network.members
    encoded = member.encode(network._batch([example]))
    return torch.stack(reference(member.decoder, example, encoded.states[0][encoded.mask[0]], encoded.summary[0]))


@pytest.mark.parametrize(("reference", "solver", "changes"), CASES)
def test_loss_and_gradients_match_the_reference(reference, solver, changes, tiny, rows):
    network = Composed.create(tiny(solver, **changes).model, [*rows, DEEP])
    examples = network.prepare([*rows, DEEP])
    batched = network.loss(examples)
    plain = -torch.cat([reference_logs(network, reference, example) for example in examples]).mean()
    assert batched.item() == pytest.approx(plain.item(), rel=1e-5)
    for ours, theirs in zip(
        *(torch.autograd.grad(loss, list(network.parameters())) for loss in (batched, plain)), strict=True
    ):
        torch.testing.assert_close(ours, theirs, atol=1e-6, rtol=1e-3)


@pytest.mark.parametrize(("reference", "solver", "changes"), CASES)
def test_the_search_gives_each_tree_the_reference_probability(reference, solver, changes, tiny, rows):
    torch.manual_seed(0)
    network = Composed.create(tiny(solver, **changes).model, [*rows, DEEP])
    examples, optimiser = network.prepare([*rows, DEEP]), torch.optim.Adam(network.parameters(), 0.02)
    for _ in range(25):
        optimiser.zero_grad()
        network.loss(examples).backward()
        optimiser.step()
    notation, compared, searched = network.vocabulary.notation, [], []

    def keep_tokens(tokens, read_tokens=notation.read):
        """Needless brackets give the same program, so it cannot be written back."""
        searched.append((read_tokens(tokens), list(tokens)))
        return searched[-1][0]

    notation.read = keep_tokens
    for example, proposal in zip(
        examples, network.eval().propose([read(row.text) for row in [*rows, DEEP]]), strict=True
    ):
        program, probability = proposal.candidates[0]
        spellings = [tokens for tree, tokens in searched if tree == program]
        written = [example._replace(target=tokens, equals=range(len(example.places))) for tokens in spellings]
        expected = [reference_logs(network, reference, one).sum().exp().item() for one in written]
        assert pytest.approx(probability, rel=1e-3) in expected
        compared.append(len(notation.write(program)))
    assert max(compared) >= 7
