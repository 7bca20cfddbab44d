"""The one exception that means "fix your input": the command prints its message and no traceback."""


class InputError(ValueError):
    """A file, setting or name that the user gave cannot be used; the message says why."""
