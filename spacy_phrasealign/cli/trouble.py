"""The exit status of the commands that have `--exit-code`."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from ..errors import PhraseAlignError
from .options import say


@contextmanager
def trouble_exits_with_2(wanted: bool) -> Iterator[None]:
    """Any other failure exits with 1, which a script would take for a difference."""
    try:
        yield
    except Exception as error:
        if not wanted or isinstance(error, typer.BadParameter):
            raise
        if isinstance(error, PhraseAlignError | OSError):
            say(f"Error: {error}")
        else:
            traceback.print_exc()
        raise typer.Exit(2) from error


def print_result(text: str) -> None:
    """A reader that stops early, as `head` does, leaves the exit status as it would have been."""
    _write(text, to_errors=False)


def print_summary(text: str) -> None:
    """Likewise, on standard error."""
    _write(text + "\n", to_errors=True)


def _write(text: str, to_errors: bool) -> None:
    try:
        typer.echo(text, nl=False, err=to_errors, color=True)
    except BrokenPipeError:
        # Python flushes once more as it exits.
        stream = sys.stderr if to_errors else sys.stdout
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
