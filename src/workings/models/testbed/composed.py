"""A solver composed of cells, or an ensemble of such."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from workings.data.accuracy import is_right
from workings.data.rows import Row
from workings.errors import InputError
from workings.models.network import Network, to_device
from workings.models.testbed.batch import Batch, Example
from workings.models.testbed.cells import Cell, Decoder, Encoded, Encoder, GraphLayer, Loss, find_cell
from workings.models.testbed.dns import Retrieval, SignificantNumbers
from workings.models.testbed.examples import Text, make_example, windows, with_graphs
from workings.models.testbed.lessons import Lesson, lessons, read_text
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary
from workings.program import Given, Node, Rejected, evaluate
from workings.program.tree import rewrite, walk
from workings.solving.beam import beam_search
from workings.solving.notation import MAX_LENGTH
from workings.solving.proposer import Candidate, Proposal
from workings.text import Problem, read

_DECODED_AT_ONCE = 64


def _renumber(program: Node, numbers: Any) -> Node:
    return rewrite(program, lambda node: Given(numbers[node.index]) if isinstance(node, Given) else node)


class _Search:
    def __init__(self, decoder: Decoder, batch: Batch, encoded: Encoded) -> None:
        self.decoder, self.batch, self.encoded, self.reorder = decoder, batch, encoded, decoder.reorder

    def start(self) -> Any:
        return self.decoder.start(self.batch, self.encoded)

    def step(self, state: Any, tokens: np.ndarray) -> tuple[np.ndarray, Any]:
        scores, state = self.decoder.step(state, np.ascontiguousarray(tokens))
        return scores.float().cpu().numpy(), state


class Member(nn.Module):
    """One network."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings = settings
        self.encoder: Encoder = find_cell(Encoder, settings.encoder)(settings, vocabulary)
        self.graph_layer = (
            find_cell(GraphLayer, settings.graph_layer)(settings, vocabulary) if settings.graph_layer else None
        )
        self.decoder: Decoder = find_cell(Decoder, settings.decoder)(settings, vocabulary)
        names = ["pretraining"] if settings.pretraining else settings.losses
        self.losses = nn.ModuleDict({name: find_cell(Loss, name)(settings, vocabulary) for name in names})

    def encode(self, batch: Batch) -> Encoded:
        encoded = self.encoder(batch)
        return self.graph_layer(batch, encoded) if self.graph_layer else encoded

    def forward(self, batch: Batch) -> Tensor:
        encoded = self.encode(batch)
        if self.settings.pretraining:
            return self.losses["pretraining"](batch, encoded, self)
        further = (weight * self.losses[name](batch, encoded, self) for name, weight in self.settings.losses.items())
        return self.decoder(batch, encoded) + sum(further)


class Composed(Network):
    settings_type = ComposedSettings

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary, retrieval: Retrieval | None) -> None:
        super().__init__()
        self.settings, self.vocabulary, self.retrieval = settings, vocabulary, retrieval
        self.members = nn.ModuleList(Member(one, vocabulary) for one in settings.of_members())
        self.significant = SignificantNumbers(len(vocabulary.words)) if settings.significant_numbers else None

    def _cells(self) -> list[Cell]:
        return [module for module in self.modules() if isinstance(module, Cell)]

    @classmethod
    def create(cls, settings: ComposedSettings, rows: Sequence[Row], start: Network | None = None) -> Self:
        orders = {find_cell(Decoder, one.decoder).order or one.order for one in settings.of_members()}
        if len(orders) > 1:
            raise InputError("The decoders of an ensemble must write programs in the same order.")
        usable = [one for one in lessons(rows, settings) if isinstance(one, Lesson)]
        if not usable:
            raise InputError("No training row can be learnt from; `workings data audit` says why.")
        language = Counter(one.text.language for one in usable).most_common(1)[0][0]
        words = (word for one in usable for word in one.text.all_words())
        vocabulary = Vocabulary.collect(
            language, words, orders.pop(), [one.program for one in usable], settings.min_count
        )
        if any(one.encoder == "bert" for one in settings.of_members()):
            from workings.models.encoders.bert import BertVocabulary

            vocabulary.bert = BertVocabulary.fetch(settings.bert, language, [one.text.words.words for one in usable])
        entries = [
            Retrieval.entry(vocabulary.encode(one.text.words.words), len(one.text.values), one.program)
            for one in usable
            if settings.retrieval
        ]
        network = cls(settings, vocabulary, Retrieval(len(vocabulary.words), entries) if entries else None)
        for cell in network._cells():
            cell.load_pretrained()
        if start:
            network._take_encoder(start)
        return network

    def _take_encoder(self, start: Network) -> None:
        """Other cells depend on the vocabulary, which belongs to the data."""
        if not (
            isinstance(start, Composed)
            and start.settings.encoder == self.settings.encoder == "bert"
            and (start.settings.bert, start.vocabulary.language) == (self.settings.bert, self.vocabulary.language)
        ):
            raise InputError("For a composed solver, init takes a run with the same bert encoder and language.")
        self.members[0].get_submodule("encoder.bert").load_state_dict(
            start.members[0].get_submodule("encoder.bert").state_dict()
        )

    @classmethod
    def restore(cls, settings: ComposedSettings, folder: Path) -> Self:
        vocabulary = Vocabulary.load(folder)
        if any(one.encoder == "bert" for one in settings.of_members()):
            from workings.models.encoders.bert import BertVocabulary

            vocabulary.bert = BertVocabulary.load(folder)
        return cls(settings, vocabulary, Retrieval.load(len(vocabulary.words), folder) if settings.retrieval else None)

    def save_vocabulary(self, folder: Path) -> None:
        for part in filter(None, (self.vocabulary, self.vocabulary.bert, self.retrieval)):
            part.save(folder)

    def pretrained_parameters(self) -> list[nn.Parameter]:
        return [parameter for cell in self._cells() for parameter in cell.pretrained_parameters()]

    def _example(self, lesson: Lesson) -> Example | str:
        used = {node.index for node in walk(lesson.program) if isinstance(node, Given)}
        slots = sorted(used) if self.significant and used else list(range(len(lesson.text.values)))
        try:
            target = self.vocabulary.notation.write(
                _renumber(lesson.program, {index: slot for slot, index in enumerate(slots)})
            )
            example = make_example(lesson.text, slots, self.settings, self.vocabulary)
        except Rejected:
            return "it or its program is too long, or it needs a rare constant"
        return example._replace(target=np.array(target), answer=lesson.answer)

    def prepare(self, rows: Sequence[Row]) -> list[Example | str]:
        return [one if isinstance(one, str) else self._example(one) for one in lessons(rows, self.settings)]

    def _batch(self, examples: Sequence[Example]) -> Batch:
        return Batch(examples, len(self.vocabulary.notation.fixed), next(self.parameters()).device)

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """The members share no weights, so the sum trains each as if alone."""
        batch = self._batch(examples)
        return torch.stack([member(batch) for member in self.members]).sum() + (
            self.significant.loss(batch) if self.significant else 0
        )

    def _slots(self, texts: Sequence[Text]) -> list[list[int]]:
        everything = [list(range(len(text.values))) for text in texts]
        if not self.significant or not texts:
            return everything
        around = np.concatenate([windows(text, self.vocabulary) for text in texts])
        matters = iter((self.significant(to_device(around, next(self.parameters()).device)) > 0).tolist())
        return [[index for index in indices if next(matters)] or indices for indices in everything]

    def _decode(self, examples: Sequence[Example]) -> list[list[Candidate]]:
        """Of an ensemble's outputs, the one with the highest probability comes first."""
        batch, notation = self._batch(examples), self.vocabulary.notation
        found: list[list[Candidate]] = [[] for _ in examples]
        for member in self.members:
            assert isinstance(member, Member)
            search = _Search(member.decoder, batch, member.encode(batch))
            beams = beam_search(search, notation.grammar, len(batch), self.settings.beam, MAX_LENGTH)
            for candidates, example, beam in zip(found, examples, beams, strict=True):
                for tokens, probability in beam:
                    with suppress(Rejected):  # infix can give a function too few arguments
                        candidates.append(
                            Candidate(_renumber(notation.read(tokens), example.slots), probability / len(self.members))
                        )
        return [sorted(candidates, key=lambda candidate: -candidate.probability) for candidates in found]

    @torch.no_grad()
    def _search(self, problems: Sequence[Problem]) -> tuple[list[Proposal], dict[int, tuple[Node, float]]]:
        """The network's proposals, and for each readable problem the nearest training template."""
        texts = [read_text(problem, self.settings.relations) for problem in problems]
        proposals = [Proposal([], too_long=text.limit_passed(), as_published=True) for text in texts]
        readable = [place for place, text in enumerate(texts) if text.values and not proposals[place].too_long]
        texts = with_graphs([texts[place] for place in readable], self.settings, keep=False)
        examples = {}
        for place, text, slots in zip(readable, texts, self._slots(texts), strict=True):
            with suppress(Rejected):
                examples[place] = make_example(text, slots, self.settings, self.vocabulary)
        order = sorted(examples, key=lambda place: examples[place].length)
        for start in range(0, len(order), _DECODED_AT_ONCE):
            places = order[start : start + _DECODED_AT_ONCE]
            for place, candidates in zip(places, self._decode([examples[place] for place in places]), strict=True):
                proposals[place] = proposals[place]._replace(candidates=candidates)
        if not self.retrieval:
            return proposals, {}
        words, counts = (
            [self.vocabulary.encode(text.words.words) for text in texts],
            [len(text.values) for text in texts],
        )
        return proposals, dict(zip(readable, self.retrieval.nearest(words, counts), strict=True))

    def propose(self, problems: Sequence[Problem]) -> list[Proposal]:
        if self.settings.pretraining:  # its decoder is untrained, so every epoch ties and the last is kept
            return [Proposal([], as_published=True) for _ in problems]
        proposals, nearest = self._search(problems)
        for place, (template, similarity) in nearest.items():
            if self.retrieval and similarity >= float(self.retrieval.threshold) - 1e-6:
                proposals[place] = proposals[place]._replace(candidates=[Candidate(template, min(similarity, 1))])
        return proposals

    def tune(self, rows: Sequence[Row]) -> None:
        if not self.retrieval:
            return
        problems = [read(row.text) for row in rows]
        proposals, nearest = self._search(problems)

        def solves(program: Node, place: int) -> bool:
            with suppress(Rejected):
                return is_right(evaluate(program, problems[place].values), rows[place].answers or (), problems[place])
            return False

        gains = [
            solves(template, place) - any(solves(one.program, place) for one in proposals[place].candidates[:1])
            for place, (template, _) in nearest.items()
        ]
        self.retrieval.tune([similarity for _, similarity in nearest.values()], gains)

    def proposer(self) -> Self:
        return self
