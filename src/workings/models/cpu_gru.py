"""torch's GRU for a CPU, over real words only, with the weights' gradient in one product instead of one a word."""

from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional


class _Steps(torch.autograd.Function):
    """Its rows are all first words, then all second words, and so on; `steps` says where each such run is."""

    @staticmethod
    def forward(context: Any, from_inputs: Tensor, weight: Tensor, bias: Tensor, steps: list[slice]) -> Tensor:
        gates, width = torch.empty_like(from_inputs), weight.shape[1]
        before, new, after = (from_inputs.new_zeros(len(gates), width) for _ in range(3))
        for step, following in zip(steps, [*steps[1:], slice(0, 0)], strict=True):
            own = torch.addmm(bias, before[step], weight.T, out=gates[step])
            reset, keep = own[:, :-width].add_(from_inputs[step, :-width]).sigmoid_().chunk(2, 1)
            torch.addcmul(from_inputs[step, -width:], reset, own[:, -width:], out=new[step]).tanh_()
            state = torch.lerp(new[step], before[step], keep, out=after[step])
            before[following] = state[: following.stop - following.start]
        context.save_for_backward(gates, before, new, weight)
        context.steps = steps
        return after

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        gates, before, new, weight = context.saved_tensors
        (reset, keep, proposed), to_states = gates.chunk(3, 1), gradient.clone()
        by_sigmoid, to_new = torch.ops.aten.sigmoid_backward, torch.ops.aten.tanh_backward(1 - keep, new)
        # How a state moves with each gate; the loop then scales these by the state's own gradient.
        to_gates = torch.stack(
            [by_sigmoid(to_new * proposed, reset), by_sigmoid(before - new, keep), to_new * reset], 1
        )
        for earlier, step in reversed([*pairwise([None, *context.steps])]):
            own = to_gates[step].mul_(to_states[step, None]).flatten(1)
            if earlier:
                to_states[earlier][: len(own)].addcmul_(to_states[step], keep[step]).addmm_(own, weight)
        to_weight, to_bias = to_gates.flatten(1).T @ before, to_gates.sum(0).flatten()
        torch.mul(to_new, to_states, out=to_gates[:, 2])
        return to_gates.flatten(1), to_weight, to_bias, None


def run_gru(layer: nn.Module, inputs: Tensor, lengths: np.ndarray) -> Tensor:
    """One layer, one way, over rows in falling order of length."""
    steps, rows = np.nonzero(np.arange(inputs.shape[1])[:, None] < lengths)
    places = torch.from_numpy(rows * inputs.shape[1] + steps)
    runs = [slice(*ends) for ends in pairwise([0, *np.bincount(steps).cumsum().tolist()])]
    input_weight, weight, input_bias, bias = layer.parameters()
    from_inputs = functional.linear(inputs.flatten(0, 1).index_select(0, places), input_weight, input_bias)
    states = _Steps.apply(from_inputs, weight.to(from_inputs.dtype), bias.to(from_inputs.dtype), runs)
    padded = states.new_zeros(inputs.shape[:2].numel(), states.shape[1])
    return padded.index_copy_(0, places, states).unflatten(0, inputs.shape[:2])
