"""The `phrasealign` command. Commands import spaCy when they run, so that --help is quick."""

import sys
import warnings

import typer

from ..errors import PhraseAlignError
from .convert import convert
from .evaluate import evaluate
from .text import text

app = typer.Typer(
    help="Align the phrases of two English texts that say much the same.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (text, evaluate, convert):
    app.command()(command)


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app()
    except (PhraseAlignError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
