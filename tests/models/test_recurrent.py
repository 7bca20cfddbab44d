import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from workings.models.recurrent import Recurrent


@pytest.mark.parametrize("kind", [nn.GRU, nn.LSTM])
@pytest.mark.parametrize("n_directions", [1, 2])
def test_it_matches_torchs_packed_layer(kind, n_directions):
    torch.manual_seed(0)
    lengths = np.random.default_rng(0).integers(1, 20, 30)
    inputs = torch.randn(30, lengths.max(), 5, requires_grad=True)
    ours, theirs = Recurrent(kind, 5, 7, 2, n_directions), kind(5, 7, 2, bidirectional=n_directions == 2)
    nn.utils.vector_to_parameters(nn.utils.parameters_to_vector(theirs.parameters()), ours.parameters())

    states, summary = ours(inputs, lengths)
    packed, last = theirs(pack_padded_sequence(inputs, lengths, batch_first=True, enforce_sorted=False))
    expected = pad_packed_sequence(packed, batch_first=True)[0]
    torch.testing.assert_close(states.flatten(2), expected)
    torch.testing.assert_close(summary, (last[0] if kind is nn.LSTM else last)[-n_directions:].transpose(0, 1))
    torch.testing.assert_close(
        torch.autograd.grad(states.square().sum(), [inputs, *ours.parameters()]),
        torch.autograd.grad(expected.square().sum(), [inputs, *theirs.parameters()]),
        rtol=1e-4,
        atol=1e-4,
    )
