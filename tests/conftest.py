import sys

import pytest

from workings.cli import main


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `workings` in this process, and gives its exit status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["workings", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
