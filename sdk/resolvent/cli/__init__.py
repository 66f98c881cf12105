"""The `resolvent` command. Each command imports what it needs when it runs, so help is quick."""

import atexit
import gc
import io
import sys
import warnings
from importlib.metadata import entry_points

import typer

from resolvent.cli.commands import compare, estimate, generate, memory, solve, train
from resolvent.errors import EXPECTED_FAULTS, NoSolutionError, in_words

NO_SOLUTION = 1
BAD_INPUT = 2


def build_app() -> typer.Typer:
    """The SDK's commands, with those that installed apps add."""
    app = typer.Typer(
        help="Learn from past MILPs to solve the next one faster, with the same proof.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in (solve, estimate, train, compare, memory, generate):
        app.command()(command)
    for entry in entry_points(group="resolvent.commands"):
        app.add_typer(entry.load(), name=entry.name)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run a command. An expected fault ends it with a one-line message and its exit status."""
    # Imports make many lasting objects. Collecting them, now and at exit, only takes time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a name must not fail a finished solve
    warnings.formatwarning = lambda message, *place, **line: f"warning: {message}\n"
    try:
        build_app()(arguments, prog_name="resolvent")
    except EXPECTED_FAULTS as error:
        print(f"error: {in_words(error)}", file=sys.stderr)
        sys.exit(NO_SOLUTION if isinstance(error, NoSolutionError) else BAD_INPUT)
