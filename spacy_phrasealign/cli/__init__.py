"""The `phrasealign` command. Commands import spaCy when they run, so that --help is quick."""

import io
import sys
import warnings

import typer

from ..errors import PhraseAlignError
from ..render.plain import spelt_out
from .batch_run import CommandWithRay
from .convert import convert
from .diff import diff
from .evaluate import evaluate
from .file import file
from .mine import mine
from .options import with_option_groups
from .text import text

app = typer.Typer(
    help="Align the phrases of two English texts that say much the same.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (text, file, diff, mine, evaluate, convert):
    cls = CommandWithRay if command in (file, mine) else None
    app.command(cls=cls)(with_option_groups(command))


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a character of the text
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (PhraseAlignError, OSError) as error:
        typer.echo(spelt_out(f"Error: {error}"), err=True)
        sys.exit(1)
