"""A run's settings, from defaults and `--set key=value`."""

import difflib
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, SerializeAsAny, ValidationError

from workings.errors import InputError
from workings.files import read_text
from workings.models import SOLVERS, ancestry, network_type
from workings.models.network import Settings


class Config(Settings):
    solver: str
    data: str
    init: str = ""  # a run folder, an exported model, or shipped
    epochs: int = Field(20, gt=0)
    seed: int = Field(0, ge=0, lt=2**31)
    batch_size: int = Field(32, gt=0)
    optimiser: Literal["adamw", "adam"] = "adamw"
    learning_rate: float = Field(5e-4, gt=0)
    pretrained_rate: float = Field(1e-4, ge=0)
    warmup: float = Field(0.05, ge=0, lt=1)  # the share of all steps over which the rates rise
    halve_every: int = Field(0, ge=0)  # epochs; without it, the rates fall evenly to 0
    weight_decay: float = Field(0.01, ge=0)
    max_gradient_norm: float = Field(1.0, ge=0)  # 0 is no clipping
    averaged_steps: int = Field(0, ge=0)
    validate_every: int = Field(1, gt=0)  # epochs
    checkpoint_seconds: float = Field(240, ge=0, le=300)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    model: SerializeAsAny[Settings]


# These do not change what is learnt, so a run may resume with others.
MACHINE_KEYS = ("device", "precision", "checkpoint_seconds", "data")
_NOT_SETTINGS = ("base", "network", "laptop", "preset")


def parse_overrides(assignments: Iterable[str]) -> dict[str, Any]:
    """A value is read as TOML where it is TOML, and otherwise as a bare string."""
    overrides = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes key=value, not {assignment!r}.")
        try:
            overrides[key.strip()] = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            overrides[key.strip()] = text.strip()
    return overrides


def flatten(config: Config) -> dict[str, Any]:
    values = config.model_dump()
    model = values.pop("model")
    return values | model


def _own_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def _with_defaults(values: Mapping[str, Any]) -> dict[str, Any]:
    """The solver's published settings, then its own file's, the preset's, and last those given."""
    solver, own = str(values["solver"]), {}
    if solver.lower().endswith(".toml"):
        own = _own_file(Path(solver))
        solver = str(own.get("base", "composed"))
    if solver not in SOLVERS:
        raise InputError(f"No solver is called {solver!r}. The solvers are: {', '.join(SOLVERS)}, or a .toml file.")
    preset, entries = values.get("preset", own.get("preset")), [*ancestry(solver), own]
    if preset not in (None, "laptop"):
        raise InputError(f"There is no preset {preset!r}; the only one is laptop.")
    shrunk = [entry.get("laptop", {}) for entry in entries if preset]
    layers = [*entries, *shrunk, *([own] if "preset" in own else []), values, {"solver": solver}]
    return {key: value for layer in layers for key, value in layer.items() if key not in _NOT_SETTINGS}


def describe_faults(error: ValidationError) -> str:
    return "; ".join(": ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())


def make_config(given: Mapping[str, Any]) -> Config:
    """From one flat table, in which the solver's own settings stand beside the loop's."""
    values = _with_defaults(given)
    settings_type = network_type(values["solver"]).settings_type
    known = [key for key in (*Config.model_fields, *settings_type.model_fields, "preset") if key != "model"]
    for key in values:
        if key not in known:
            close = difflib.get_close_matches(key, known, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(known)}."
            raise InputError(f"There is no setting {key!r}. {hint}")
    try:
        model = settings_type(**{key: value for key, value in values.items() if key in settings_type.model_fields})
        return Config(model=model, **{key: value for key, value in values.items() if key in Config.model_fields})
    except ValidationError as error:
        raise InputError(f"A setting is not valid. {describe_faults(error)}.") from None
