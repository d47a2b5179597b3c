"""`phrasealign convert`."""

from pathlib import Path
from typing import Annotated

import typer

from ..render.plain import one_line
from . import options


def convert(
    gold: Annotated[Path, typer.Argument(help="A file of labelled pairs.")],
    output: Annotated[Path, typer.Argument(help="The .spacy file to write.")],
    format: options.Format = None,
    links: options.Links = None,
    one_based: options.OneBased = False,
    encoding: options.Encoding = None,
    force: options.Force = False,
) -> None:
    """Turn labelled pairs into a corpus for `spacy train`."""
    output.parent.mkdir(parents=True, exist_ok=True)
    options.check_output(output, force, gold, links)
    from ..corpora.formats import read_pairs, write_docbin
    from ..corpora.pharaoh import Style

    pairs = read_pairs(gold, format, links, Style(encoding, int(one_based)))
    write_docbin(pairs, output)
    count = sum(len(pair.links) for pair in pairs)
    typer.echo(one_line(f"Wrote {len(pairs)} pairs with {count} links to {output}"))
