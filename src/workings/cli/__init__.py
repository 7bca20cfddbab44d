"""The `workings` command: a thin shell over the library. Commands import what they need when they run."""

import io
import os
import sys

import typer

from workings.cli import check, data, serve, solve, study, train
from workings.errors import InputError

app = typer.Typer(
    help="Solves school word problems in English and Chinese, offline, with exact steps.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# A problem may start with a minus sign.
app.command(context_settings={"ignore_unknown_options": True})(solve.solve)
app.command(context_settings={"ignore_unknown_options": True})(check.check)
app.command()(serve.serve)
app.command()(train.train)
app.command()(train.evaluate)
app.command()(train.export)
app.command()(study.study)
app.command()(study.report)
app.add_typer(data.app, name="data")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"workings {version('workings')}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Show the version."),
) -> None:
    pass


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        app(prog_name="workings")
    except (InputError, OSError) as error:
        cause = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else error
        print(f"Error: {cause}", file=sys.stderr)
        sys.exit(2)
