"""Recurrent layers over rows of different lengths."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from workings.models.cpu_gru import run_gru
from workings.models.layers import Dropout
from workings.models.network import to_device

# On a CPU, finished rows are dropped once these shares of them have ended. A GPU gains more from one long call.
_STAGES = {"cpu": (0.5, 0.75, 0.9, 0.97, 1)}


def recur(layer: nn.Module, inputs: Tensor, state: tuple[Tensor, ...] = ()) -> tuple[Tensor, tuple[Tensor, ...]]:
    """Runs a recurrent layer. The state has one part for a GRU and two for an LSTM.

    Under autocast, a CPU picks its kernel by the input's precision, and cuDNN would take fp16, which needs a scaler.
    """
    kind = inputs.device.type
    is_low = kind == "cpu" and torch.is_autocast_enabled(kind)
    inputs = inputs.to(torch.bfloat16 if is_low else torch.float32)
    state = tuple(part.to(inputs.dtype).contiguous() for part in state)
    with torch.autocast(kind, torch.bfloat16, enabled=is_low):
        outputs, last = layer(inputs, state[0] if len(state) == 1 else state or None)
    return outputs, last if isinstance(last, tuple) else (last,)


def _one_way(layer: nn.Module, inputs: Tensor, lengths: np.ndarray) -> Tensor:
    """The rows are in falling order of length."""
    if isinstance(layer, nn.GRU) and inputs.is_cpu:
        return run_gru(layer, inputs, lengths)
    ends = np.unique(np.quantile(lengths, _STAGES.get(inputs.device.type, (1,)), method="higher")).tolist()
    state: tuple[Tensor, ...] = ()
    stages = []
    for start, end in pairwise([0, *ends]):
        n_rows = int((lengths > start).sum())
        outputs, state = recur(layer, inputs[:n_rows, start:end], tuple(part[:, :n_rows] for part in state))
        stages.append(functional.pad(outputs, (0, 0, 0, 0, 0, len(lengths) - n_rows)))
    return torch.cat(stages, 1)


class Recurrent(nn.Module):
    """A GRU or an LSTM.

    Packed rows would be simpler, but on a CPU their backward pass clears a copy of the whole batch for every word.
    """

    def __init__(
        self, kind: type[nn.Module], width_in: int, width: int, n_layers: int, n_directions: int, dropout: float = 0
    ) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            nn.ModuleList(kind(own, width, batch_first=True) for _ in range(n_directions))
            for own in [width_in] + [n_directions * width] * (n_layers - 1)
        )

    def forward(self, inputs: Tensor, lengths: np.ndarray) -> tuple[Tensor, Tensor]:
        """The states [row, step, direction, width], which are zero for padding, and each direction's last."""

        def tensor(array: np.ndarray) -> Tensor:
            return to_device(array, inputs.device)

        order, rows, steps = np.argsort(-lengths), np.arange(len(lengths)), np.arange(inputs.shape[1])
        falling = lengths[order, None]
        mirrored = tensor((rows[:, None] * len(steps) + np.where(steps < falling, falling - 1 - steps, steps)).ravel())

        def turned(states: Tensor) -> Tensor:
            return states.flatten(0, 1).index_select(0, mirrored).view(states.shape)

        states = inputs.index_select(0, tensor(order))
        for depth, layer in enumerate(self.layers):
            states = self.dropout(states.flatten(2)) if depth else states
            ahead, *back = layer.children()
            both = [_one_way(ahead, states, lengths[order])]
            both += [turned(_one_way(one, turned(states), lengths[order])) for one in back]
            states = torch.stack(both, 2)
        states = states.index_select(0, tensor(order.argsort())) * tensor(steps < lengths[:, None])[..., None, None]
        return states, torch.cat([states[tensor(rows), tensor(lengths - 1), :1], states[:, 0, 1:]], 1)
