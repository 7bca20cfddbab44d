"""The one exception that means "fix your input": the command prints its message and no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A file, setting or name that the user gave cannot be used; the message says why."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps imports that a plain install lacks."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'This needs {error.name}. In the project\'s folder, run: pip install ".[{extra}]"') from None
