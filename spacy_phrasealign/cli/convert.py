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
    force: options.Force = False,
) -> None:
    """Turn labelled pairs into a corpus for `spacy train`."""
    output.parent.mkdir(parents=True, exist_ok=True)
    options.check_output(output, force, gold, links)
    from ..corpora.formats import read_pairs, write_docbin

    pairs = read_pairs(gold, format, links)
    write_docbin(pairs, output)
    typer.echo(
        f"Wrote {len(pairs)} pairs with {sum(len(p.links) for p in pairs)} links to {output}"
    )
