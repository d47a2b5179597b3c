"""`phrasealign diff`."""

from pathlib import Path
from typing import Annotated

import typer

from .choice import Choice
from .options import Force, Html, check_output


def diff(
    old: Annotated[Path, typer.Argument(help="A text file.")],
    new: Annotated[Path, typer.Argument(help="Its new version.")],
    html: Html = None,
    force: Force = False,
    *,
    choice: Choice,
) -> None:
    """Show what was reworded, moved, added and dropped between two text files."""
    check_output(html, force, old, new)
    from rich.console import Console

    from ..corpora.files import read_text
    from ..render.html import page
    from ..render.word_diff import LEGEND, word_diff

    texts = read_text(old), read_text(new)
    alignment = choice.load().align(*texts, threshold=choice.threshold)
    if html is not None:
        title = f"{old.name} → {new.name}"
        html.write_text(page(alignment, title, (str(old), str(new))), "utf-8")
        return
    console = Console(soft_wrap=True)
    if console.is_terminal:
        console.print(LEGEND + "\n", style="dim", markup=False, highlight=False)
    console.print(word_diff(alignment))
