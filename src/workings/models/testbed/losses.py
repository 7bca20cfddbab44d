"""Tasks that some solvers add in training."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.errors import InputError
from workings.models.decoders.depth_first import DepthFirstDecoder
from workings.models.decoders.tree import HEIGHT
from workings.models.layers import AdditiveScore, dot_attention, two_layers, weighted_mean
from workings.models.recurrent import Recurrent
from workings.models.testbed import pretraining
from workings.models.testbed.batch import Batch
from workings.models.testbed.cells import Encoded, Loss, register
from workings.models.testbed.settings import ComposedSettings
from workings.models.testbed.vocabulary import Vocabulary
from workings.solving.features import pad
from workings.solving.onnx_runtime import HIDDEN

register("pretraining")(pretraining.Pretraining)


@register("alignment")
class SemanticAlignment(Loss):
    """SAU-Solver (Qin et al. 2020): each subtree should mean what the words that it attends to mean."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        if settings.decoder != "depth_first":
            raise InputError("The alignment loss needs the subtrees of the depth_first decoder.")
        width = settings.hidden
        self.attention = AdditiveScore(width, width)
        self.from_tree, self.from_text = (two_layers(width, width, width, nn.Tanh) for _ in range(2))

    def forward(self, batch: Batch, encoded: Encoded, member: Any) -> Tensor:
        decoder: DepthFirstDecoder = member.decoder
        nodes, owners = decoder.table(batch)
        if not (is_function := nodes[:, HEIGHT] > 0).any():
            return encoded.summary.new_zeros(())
        bank, numbers = decoder.subtrees(batch, decoder.leaves(batch, encoded), nodes, owners, is_function)
        subtrees, whose = bank[batch.tensor(numbers[is_function])], batch.tensor(owners[is_function])
        scores = self.attention(subtrees, self.attention.keys(encoded.states).index_select(0, whose))
        attended = weighted_mean(scores, encoded.mask, encoded.states, whose)
        return functional.mse_loss(self.from_tree(subtrees).float(), self.from_text(attended).float())


@register("number_filling")
class NumberFilling(Loss):
    """The pseudo-dual task (Bin et al. 2023): given the expression with blanks, put the text's numbers back."""

    def __init__(self, settings: ComposedSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        width = settings.hidden
        self.embedding = nn.Embedding(len(vocabulary.notation.fixed) + 1, settings.embedding)  # the last is the blank
        self.reader = Recurrent(nn.GRU, settings.embedding, width // 2, 1, 2)
        self.query = nn.Linear(2 * width, width)

    def forward(self, batch: Batch, encoded: Encoded, member: Any) -> Tensor:
        targets = pad([example.target for example in batch.examples])
        owners, steps = np.nonzero(targets >= batch.n_fixed)
        if not len(owners):
            return encoded.summary.new_zeros(())
        lengths = np.array([len(example.target) for example in batch.examples])
        blanked = self.embedding(batch.tensor(targets.clip(max=batch.n_fixed)))
        blanks = self.reader(blanked, lengths)[0].flatten(2)
        queries = self.query(torch.cat([blanks, dot_attention(blanks, encoded.states, encoded.mask)], -1)).tanh()
        scores = (queries @ batch.at_quantities(encoded.states).transpose(1, 2)).float() * queries.shape[-1] ** -0.5
        whose = batch.tensor(owners)
        scores = (scores + batch.quantity_bias[:, None]).log_softmax(-1)[whose, batch.tensor(steps)]
        return batch.token_loss(
            functional.pad(scores, (batch.n_fixed, 0), value=HIDDEN), whose, batch.tensor(targets[owners, steps])
        )
