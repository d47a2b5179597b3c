"""`phrasealign text`."""

import json
from typing import Annotated

import typer

from .choice import Choice
from .options import Checking, Force, Html, check_output


def text(
    source: Annotated[str, typer.Argument(help="The first text.")],
    target: Annotated[str, typer.Argument(help="The second text.")],
    show_all: Annotated[
        bool, typer.Option("--all", help="Also list the parts of identical phrases.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the alignment as JSON.")] = False,
    html: Html = None,
    force: Force = False,
    *,
    checking: Checking,
    choice: Choice,
) -> None:
    """Align two texts and print the phrase pairs."""
    check_output(html, force)
    from rich.console import Console

    from ..render.html import write_page
    from ..render.terminal import pairs_table, summary_lines, verdict_lines

    alignment = choice.align((source, target), checking)
    if html is not None:
        write_page(html, alignment)
    if as_json:
        typer.echo(json.dumps(alignment.to_json(), allow_nan=False))
        return
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # one line a pair, for grep
    for line in verdict_lines(alignment):
        console.print(line)
    lines = summary_lines(alignment)
    table = pairs_table(alignment, within_identical=show_all)
    console.print(table if alignment.pairs else "No phrases correspond.")
    if lines:
        console.print("", *lines, sep="\n")
