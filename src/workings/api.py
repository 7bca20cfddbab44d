"""The library's entry points, and the loading of a model by its folder."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from os import PathLike
from pathlib import Path

from workings.errors import InputError
from workings.solving.confidence import UNCALIBRATED
from workings.solving.proposer import Proposer
from workings.solving.solution import Solution
from workings.solving.solver import Solver
from workings.solving.stored import Manifest

SHIPPED = Path(__file__).parent / "solving" / "shipped"


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps imports that a plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}. In the project\'s folder, run: pip install ".[{extra}]"') from None


def _load_proposer(folder: Path, runtime: str) -> Proposer:
    if runtime == "onnx":
        from workings.solving.onnx_runtime import OnnxRuntime
        from workings.solving.pointer import PointerProposer, Vocabulary

        return PointerProposer(OnnxRuntime(folder), Vocabulary.load(folder))
    with needs_extra("train"):
        from workings.training.run_folder import RunFolder
    return RunFolder(folder).network().proposer()


def _no_model() -> Proposer:
    raise InputError("This version has no trained model in it. Train one (see docs/training.md) and pass --model.")


def load(model: str | PathLike[str] = SHIPPED) -> Solver:
    """The solver of a run folder or an exported model."""
    folder = Path(model).resolve()
    if model == SHIPPED and not folder.exists():
        return Solver("pointer", _no_model, UNCALIBRATED)
    manifest = Manifest.load(folder)
    return Solver(manifest.solver, lambda: _load_proposer(folder, manifest.runtime), manifest.calibration)


_shipped = cache(load)


def solve_many(texts: Iterable[str], *, guess: bool = False, model: Solver | None = None) -> list[Solution]:
    """One solution for each text, in order. With `guess`, a doubtful answer is given instead of refused."""
    return list((model or _shipped()).solve_each(texts, guess))


def solve(text: str, *, guess: bool = False, model: Solver | None = None) -> Solution:
    """Solves one problem with the shipped model, or with one from `load`."""
    return solve_many([text], guess=guess, model=model)[0]
