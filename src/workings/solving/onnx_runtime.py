"""Runs an exported pointer model with ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime

from workings.errors import InputError
from workings.parallel import usable_cores
from workings.solving.features import Features, pad
from workings.solving.pointer import Memory

ENCODER_FILE = "encoder.onnx"
DECODER_FILE = "decoder.onnx"
HIDDEN = -1e9  # added to a score to hide padding
_MAX_THREADS = 8
_SLOWER_FUSIONS = ["SkipLayerNormFusion"]  # several times slower than the two operations that it replaces


def _session(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length of text
    try:
        return onnxruntime.InferenceSession(
            path, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOWER_FUSIONS
        )
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise InputError(f"{path} cannot be loaded: {error}") from None


class OnnxRuntime:
    """Encodes problems one by one, and only decodes them in batches.

    Int8 products scale their inputs by the largest value in the batch, so in a padded batch an answer would depend on
    the other problems.
    """

    pieces_per_batch = 600
    n_threads = min(usable_cores(), _MAX_THREADS)

    def __init__(self, folder: Path) -> None:
        # The encoder loads in the background, while the decoder and the vocabulary do.
        loader = ThreadPoolExecutor(1)
        self._encoder = loader.submit(_session, folder / ENCODER_FILE)
        loader.shutdown(wait=False)
        self._decoder = _session(folder / DECODER_FILE)
        self._cache_width = self._decoder.get_inputs()[-1].shape[-1]

    def _encode_one(self, one: Features) -> list[np.ndarray]:
        return self._encoder.result().run(
            None, {"pieces": one.pieces.T[None].astype(np.int64), "places": one.places[None]}
        )

    def encode(self, batch: Sequence[Features]) -> tuple[Memory, np.ndarray]:
        outputs = map(self._encode_one, batch)
        text, quantities, answerable = ([array[0] for array in arrays] for arrays in zip(*outputs, strict=True))
        text = [array.swapaxes(0, 2) for array in text]  # pieces first, for padding
        text_bias, quantity_bias = (
            pad([np.zeros(len(row), np.float32) for row in rows], HIDDEN) for rows in (text, quantities)
        )
        return Memory(pad(text).swapaxes(1, 3).copy(), text_bias, pad(quantities), quantity_bias), np.array(answerable)

    def step(
        self, memory: Memory, owners: np.ndarray, tokens: np.ndarray, past: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        if past is None:
            past = np.zeros((len(owners), 0, self._cache_width), np.float32)
        inputs = memory._asdict() | {"owners": owners, "tokens": np.ascontiguousarray(tokens), "past": past}
        scores, past = self._decoder.run(None, inputs)
        return scores, past
