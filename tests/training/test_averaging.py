import pytest
import torch

from workings.training.averaging import averaged, update_average


def test_the_average_trails_the_weights_and_only_stands_in_for_them():
    weight = torch.nn.Parameter(torch.zeros(1))
    optimiser = torch.optim.SGD([weight], lr=1, momentum=1e-9)
    for step in range(3):
        weight.grad = -torch.ones(1)
        optimiser.step()
        update_average(optimiser, 2, 1000 + step)
    with averaged(optimiser):
        assert weight.item() == pytest.approx(2.25)
    assert weight.item() == pytest.approx(3)
