"""Exports a pointer run to int8 ONNX: one file for the encoder, and one for a step of the decoder."""

import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from workings.data.registry import load
from workings.data.rows import with_validation
from workings.data.scoring import answer_accuracy, calibrate_on, predict
from workings.errors import InputError
from workings.models.pointer import Pointer
from workings.models.pointer_decoder import PointerDecoder
from workings.solving.features import MAX_PIECES
from workings.solving.onnx_runtime import DECODER_FILE, ENCODER_FILE, OnnxRuntime
from workings.solving.pointer import Memory, PointerProposer
from workings.solving.stored import Manifest
from workings.training.exported import SETTINGS_FILE, name_weights
from workings.training.run_folder import RunFolder

_SMALLEST_PACKED = 20_000  # weights


class _Int8Embedding(nn.Module):
    """With a scale for each row; the quantiser would give the whole table one."""

    rows: Tensor
    scales: Tensor

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        scales = table.abs().amax(1, keepdim=True).clamp(min=1e-8) / 127
        self.register_buffer("rows", (table / scales).round().to(torch.int8))
        self.register_buffer("scales", scales)

    def forward(self, words: Tensor) -> Tensor:
        return nn.functional.embedding(words, self.rows).float() * nn.functional.embedding(words, self.scales)


class _Encoder(nn.Module):
    def __init__(self, network: Pointer) -> None:
        super().__init__()
        self.network = network

    def forward(self, pieces: Tensor, places: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        text, quantities, answerable = self.network(pieces, places)
        return text, quantities, answerable.sigmoid()


class _Step(nn.Module):
    def __init__(self, decoder: PointerDecoder) -> None:
        super().__init__()
        self.decoder = decoder

    def forward(self, *inputs: Tensor) -> tuple[Tensor, Tensor]:
        *memory, owners, tokens, past = inputs
        return self.decoder.step(Memory(*memory), owners, tokens, past)


def _trace(
    module: nn.Module, inputs: dict[str, tuple[Tensor, dict[int, Any]]], as_one_argument: bool = False
) -> onnx.ModelProto:
    """`inputs` gives each input's name, a sample, and its axes that vary."""
    samples, axes = zip(*inputs.values(), strict=True)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            samples,
            input_names=list(inputs),
            dynamic_shapes=(axes,) if as_one_argument else axes,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    del model.graph.value_info[:]
    # The exporter records stack traces, which hold paths of the machine.
    for holder in (
        model,
        model.graph,
        *model.graph.node,
        *model.graph.initializer,
        *model.graph.input,
        *model.graph.output,
    ):
        holder.ClearField("metadata_props")  # type: ignore[attr-defined]
    return model


def _export_encoder(network: Pointer, path: Path) -> None:
    network.encoder.set_attn_implementation("eager")
    table = network.encoder.get_input_embeddings().get_parameter("weight")
    network.encoder.set_input_embeddings(_Int8Embedding(table.detach()))
    length, count = torch.export.Dim("piece", max=MAX_PIECES), torch.export.Dim("quantity")
    inputs = {"pieces": (torch.ones(1, 9, 3).long(), {1: length}), "places": (torch.ones(1, 4).long(), {1: count})}
    model = _trace(_Encoder(network), inputs)
    name_weights(model, network.state_dict())
    # Seven-bit weights, since eight overflow the 16-bit sums of processors without VNNI.
    quantize_dynamic(model, path, ["MatMul"], True, True, QuantType.QInt8)


def _pack_weights(model: onnx.ModelProto) -> None:
    """Stores weights as int8, to be unpacked once on loading. Products stay fp32, so batching cannot change them."""
    graph = model.graph
    for stored in [tensor for tensor in graph.initializer if np.prod(tensor.dims) >= _SMALLEST_PACKED]:
        name, weights = stored.name, numpy_helper.to_array(stored)
        scales = np.maximum(np.abs(weights).max(axis=0), 1e-8) / 127
        stored.CopyFrom(numpy_helper.from_array(np.round(weights / scales).astype(np.int8), f"{name}_int8"))
        graph.initializer.append(numpy_helper.from_array(scales.astype(np.float32), f"{name}_scales"))
        graph.node.insert(0, helper.make_node("Mul", [f"{name}_float", f"{name}_scales"], [name]))
        graph.node.insert(0, helper.make_node("Cast", [f"{name}_int8"], [f"{name}_float"], to=onnx.TensorProto.FLOAT))


def _export_decoder(decoder: PointerDecoder, path: Path) -> None:
    problem, piece, quantity, row, step = ("problem", "piece", "quantity", "row", "step")
    with torch.no_grad():
        text, quantities = decoder.remember(torch.zeros(2, 9, decoder.from_text.in_features), torch.zeros(2, 4).long())
    inputs = {
        "text": (text.contiguous(), {0: problem, 3: piece}),
        "text_bias": (torch.zeros(2, 9), {0: problem, 1: piece}),
        "quantities": (quantities, {0: problem, 1: quantity}),
        "quantity_bias": (torch.zeros(2, 4), {0: problem, 1: quantity}),
        "owners": (torch.zeros(5).long(), {0: row}),
        "tokens": (torch.zeros(5).long(), {0: row}),
        "past": (torch.zeros(5, 3, decoder.cache_width), {0: row, 1: step}),
    }
    model = _trace(_Step(decoder), inputs, as_one_argument=True)
    name_weights(model, decoder.state_dict(prefix="decoder."))
    _pack_weights(model)
    onnx.save(model, path)


def export(run_path: Path, out: Path, data: str | None = None) -> dict[str, Any]:
    """Returns the validation accuracy before and after, the size, and the threshold."""
    run = RunFolder(run_path)
    network = run.network("cpu")
    if not isinstance(network, Pointer):
        raise InputError("Only a run of the pointer solver can be exported.")
    if out.exists():
        raise InputError(f"{out} already exists; choose another --out.")
    valid = with_validation(load(data or run.config().data))["valid"]
    before = answer_accuracy(predict(network.proposer(), valid))

    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent) as temporary:
        folder = Path(temporary, "model")
        folder.mkdir()
        logging.disable(logging.WARNING)  # the exporter and the quantiser give advice that does not apply
        try:
            _export_encoder(network, folder / ENCODER_FILE)
            _export_decoder(network.decoder, folder / DECODER_FILE)
        finally:
            logging.disable(logging.NOTSET)
        network.save_vocabulary(folder)
        (folder / SETTINGS_FILE).write_text(network.settings.model_dump_json(), "utf-8")
        predictions = predict(PointerProposer(OnnxRuntime(folder), network.vocabulary), valid)
        calibration = calibrate_on(predictions)
        Manifest("pointer", "onnx", calibration).save(folder)
        folder.rename(out)
    megabytes = sum(path.stat().st_size for path in out.iterdir()) / 1e6
    after = answer_accuracy(predictions)
    return {"fp32_accuracy": before, "int8_accuracy": after, "megabytes": megabytes, "threshold": calibration.threshold}
