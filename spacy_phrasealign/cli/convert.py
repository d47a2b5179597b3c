"""`phrasealign convert`."""

from pathlib import Path
from typing import Annotated

import typer

from . import options


def convert(
    gold: Annotated[Path, typer.Argument(help="A file of labelled pairs.")],
    output: Annotated[Path, typer.Argument(help="The .spacy file to write.")],
    format: options.Format = None,
    links: options.Links = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite the output.")] = False,
) -> None:
    """Turn labelled pairs into a corpus for `spacy train`."""
    if output.exists() and not force:
        raise typer.BadParameter(f"{output} exists. Give --force to overwrite it.")
    from ..corpora.formats import read_pairs, write_docbin

    pairs = read_pairs(gold, format, links)
    write_docbin(pairs, output)
    typer.echo(
        f"Wrote {len(pairs)} pairs with {sum(len(p.links) for p in pairs)} links to {output}"
    )
