"""A moving average of the weights, which is validated and kept in place of the latest ones.

It lives in the optimiser's state, so a checkpoint holds it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@torch.no_grad()
def update_average(optimiser: torch.optim.Optimizer, n_steps: int, steps_done: int) -> None:
    """Over about the last `n_steps`, or the last tenth of a run that is still short."""
    for parameter, state in optimiser.state.items():
        if "average" not in state:
            state["average"] = parameter.detach().clone()
        state["average"].lerp_(parameter, 1 / min(n_steps, 1 + steps_done / 10))


@contextmanager
def averaged(optimiser: torch.optim.Optimizer) -> Iterator[None]:
    def swap() -> None:
        for parameter, state in optimiser.state.items():
            if "average" in state:
                parameter.data, state["average"] = state["average"], parameter.data

    swap()
    try:
        yield
    finally:
        swap()
