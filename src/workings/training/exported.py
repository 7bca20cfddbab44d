"""Reads an exported model back into torch, so that it can be trained further."""

import json
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from workings.errors import InputError
from workings.models.pointer import Pointer, PointerSettings
from workings.solving.onnx_runtime import DECODER_FILE, ENCODER_FILE

SETTINGS_FILE = "settings.json"
TRANSPOSED = "_Transposed"  # ends the name of a weight held the other way round; the quantiser uses it too
# How the quantiser, `_pack_weights` and `_Int8Embedding` name whole numbers and their scales.
_PACKINGS = (("_quantized", "_scale"), ("_int8", "_scales"), (".rows", ".scales"))


def name_weights(model: onnx.ModelProto, weights: dict[str, torch.Tensor]) -> None:
    """The exporter renames what it transposes, so each stored tensor is recognised by its values."""
    names = {}
    for name, tensor in weights.items():
        if tensor.ndim == 2:
            names[tensor.T.contiguous().numpy().tobytes()] = name + TRANSPOSED
        names[tensor.numpy().tobytes()] = name
    renamed = {}
    for stored in model.graph.initializer:
        if name := names.pop(numpy_helper.to_array(stored).tobytes(), ""):
            renamed[stored.name] = name
            stored.name = name
    for node in model.graph.node:
        node.input[:] = [renamed.get(name, name) for name in node.input]


def load_exported(folder: Path) -> Pointer:
    if not (folder / SETTINGS_FILE).is_file():
        raise InputError(f"{folder} has no {SETTINGS_FILE}; export its run again, or give the run folder as init.")
    network = Pointer.restore(PointerSettings(**json.loads((folder / SETTINGS_FILE).read_text("utf-8"))), folder)
    graphs = (onnx.load(folder / name).graph for name in (ENCODER_FILE, DECODER_FILE))
    stored = {tensor.name: numpy_helper.to_array(tensor) for graph in graphs for tensor in graph.initializer}
    for whole, scales in _PACKINGS:
        for name in [name.removesuffix(whole) for name in stored if name.endswith(whole)]:
            stored[name + ".weight" * (whole == ".rows")] = stored[name + whole] * stored[name + scales]
    weights = {}
    for name, tensor in network.state_dict().items():
        array = stored[name] if name in stored else stored[name + TRANSPOSED].T
        weights[name] = torch.from_numpy(np.array(array, np.float32, order="C")).view(tensor.shape)
    network.load_state_dict(weights)
    return network.eval()
