"""The networks. Everything here needs torch."""

import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

from workings.models.network import Network

SOLVERS: dict[str, dict[str, Any]] = tomllib.loads(Path(__file__).with_name("solvers.toml").read_text("utf-8"))
# Imported on demand, since transformers takes seconds to load.
_NETWORKS = {
    "pointer": ("pointer", "Pointer"),
    "composed": ("testbed.composed", "Composed"),
    "language_model": ("language_model", "LanguageModel"),
}


def ancestry(solver: str) -> list[dict[str, Any]]:
    """The solver's entry, after those that it is based on."""
    entry = SOLVERS[solver]
    return [*(ancestry(entry["base"]) if "base" in entry else ()), entry]


def network_type(solver: str) -> type[Network]:
    module, name = _NETWORKS[ancestry(solver)[0]["network"]]
    return getattr(import_module(f"{__name__}.{module}"), name)
