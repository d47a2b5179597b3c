"""The `phrasealign` command. Commands import spaCy when they run, so that --help is quick."""

import atexit
import gc
import io
import logging
import os
import sys
import warnings

import typer

from ..errors import PhraseAlignError
from ..render.plain import one_line
from .batch_run import CommandWithRay
from .diff import diff
from .file import file
from .gold import convert, evaluate
from .mine import mine
from .options import say, with_option_groups
from .project import project
from .text import text
from .verify import verify

app = typer.Typer(
    help="Align the phrases of two texts that say much the same.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (text, diff, verify, project, file, mine, evaluate, convert):
    cls = CommandWithRay if command in (file, mine, project) else None
    app.command(cls=cls)(with_option_groups(command))


class _Notice(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return one_line(record.getMessage())


def main() -> None:
    """Messages name users' files and quote their text, so none is printed as it is."""
    warnings.formatwarning = lambda message, *_, **__: one_line(f"Warning: {message}") + "\n"
    notices = logging.StreamHandler()
    notices.setFormatter(_Notice())
    logging.getLogger("spacy_phrasealign").handlers = [notices]
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal may lack a character of the text
        sys.stdout.reconfigure(errors="backslashreplace")
    # The imports leave half a million objects that live on, for the collector to walk in vain.
    # The zeros keep full passes coming, since only those free the vectors of finished pairs.
    gc.set_threshold(700_000, 0, 0)
    gc.callbacks.append(lambda *_: gc.set_threshold(100_000, 0, 0))
    atexit.register(gc.freeze)
    # Texts seldom repeat a shape, so the 1,024 kernels that torch and oneDNN keep would lie idle.
    for capacity in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(capacity, "64")
    try:
        app()
    except (PhraseAlignError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
