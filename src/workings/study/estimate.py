"""Estimates how long a run trains on this machine, by timing a few of its steps."""

import time
from random import Random
from typing import Any

import torch

from workings.data.rows import Parts
from workings.errors import InputError
from workings.models import network_type
from workings.training.config import make_config
from workings.training.hardware import choose_device, choose_precision

_SAMPLE = 256


def training_minutes(settings: dict[str, Any], parts: Parts) -> float:
    """Without preparation and validation."""
    config = make_config(settings | {"data": ""})
    rows = Random(0).sample(parts["train"], min(_SAMPLE, len(parts["train"])))
    network = network_type(config.solver).create(config.model, rows).to(device := choose_device(config.device))
    examples = sorted((one for one in network.prepare(rows) if not isinstance(one, str)), key=lambda one: one.length)
    if not examples:
        raise InputError("None of a sample of its rows can be learnt from.")
    middle = examples[max(0, (len(examples) - config.batch_size) // 2) :][: config.batch_size]
    for _ in range(2):  # the first step also warms up
        start = time.perf_counter()
        with torch.autocast(device.type, torch.bfloat16, enabled=choose_precision(config.precision, device) == "bf16"):
            loss = network.loss(middle)
        loss.backward()
        loss.item()
    return (time.perf_counter() - start) / len(middle) * sum(row.weight for row in parts["train"]) * config.epochs / 60
