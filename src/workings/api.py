"""The library's entry points, and the loading of a model by its folder."""

from collections.abc import Iterable
from functools import cache
from os import PathLike
from pathlib import Path

from workings.errors import needs_extra
from workings.solving.proposer import Proposer
from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.solving.stored import SHIPPED, Manifest


def _load_proposer(folder: Path, runtime: str) -> Proposer:
    if runtime == "onnx":
        from workings.solving.onnx_runtime import OnnxRuntime
        from workings.solving.pointer import PointerProposer, Vocabulary

        return PointerProposer(OnnxRuntime(folder), Vocabulary.load(folder))
    with needs_extra("train"):
        from workings.training.run_folder import RunFolder
    return RunFolder(folder).network().proposer()


def load(model: str | PathLike[str] = SHIPPED) -> Solver:
    """The solver of a run folder or an exported model."""
    folder = Path(model).resolve()
    manifest = Manifest.load(folder)
    return Solver(manifest.solver, lambda: _load_proposer(folder, manifest.runtime), manifest.calibration)


_shipped = cache(load)


def solve_many(texts: Iterable[str], *, guess: bool = False, model: Solver | None = None) -> list[Solution]:
    """One solution for each text, in order. With `guess`, a doubtful answer is given instead of refused."""
    return list((model or _shipped()).solve_each(texts, guess))


def solve(text: str, *, guess: bool = False, model: Solver | None = None) -> Solution:
    """Solves one problem with the shipped model, or with one from `load`."""
    return solve_many([text], guess=guess, model=model)[0]
