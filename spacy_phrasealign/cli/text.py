"""`phrasealign text`."""

import json
from typing import Annotated

import typer

from . import options


def text(
    source: Annotated[str, typer.Argument(help="The first text.")],
    target: Annotated[str, typer.Argument(help="The second text.")],
    show_all: Annotated[
        bool, typer.Option("--all", help="Also list the parts of identical phrases.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the alignment as JSON.")] = False,
    threshold: options.Threshold = None,
    preset: options.Preset = None,
    parser: options.Parser = None,
    model: options.Model = None,
    gpu_id: options.GpuId = -1,
) -> None:
    """Align two texts and print the phrase pairs."""
    from rich.console import Console

    from ..render.terminal import pairs_table, summary_lines

    aligner = options.load_aligner(model, preset, parser, gpu_id)
    alignment = aligner.align(source, target, threshold=threshold)
    if as_json:
        typer.echo(json.dumps(alignment.to_json()))
        return
    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # one line a pair, for grep
    lines = summary_lines(alignment)
    table = pairs_table(alignment, within_identical=show_all)
    console.print(table if alignment.pairs else "No phrases correspond.")
    if lines:
        console.print("", *lines, sep="\n")
