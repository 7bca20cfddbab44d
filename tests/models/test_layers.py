import pytest
import torch

from workings.models.layers import Dropout


@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_dropout_hides_its_share_of_every_column_and_keeps_the_mean(share):
    torch.manual_seed(0)
    ones = torch.ones(20_001, 4, requires_grad=True)
    dropped = Dropout(share)(ones)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([share] * 4, abs=0.015)
    assert dropped.unique().tolist() == pytest.approx([0, 1 / (1 - share)])
    dropped.sum().backward()
    assert torch.equal(ones.grad, dropped)


def test_dropout_follows_the_seed_and_rests_in_evaluation():
    dropout, values = Dropout(0.5), torch.randn(7, 3).T
    first, second = (torch.manual_seed(1) and dropout(values) for _ in range(2))
    assert torch.equal(first, second) and not torch.equal(first, dropout(values))
    assert torch.equal(dropout.eval()(values), values)
