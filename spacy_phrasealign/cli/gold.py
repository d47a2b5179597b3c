"""`phrasealign evaluate` and `phrasealign convert`: the commands for labelled pairs."""

import json
from pathlib import Path
from typing import Annotated

import typer

from ..files import replacing
from ..render.plain import one_line
from . import options
from .choice import Choice

Format = Annotated[
    str | None,
    typer.Option(help="pharaoh, multimwa, jacana, ists, enju or docbin. Default: by suffix."),
]
Links = Annotated[
    Path | None, typer.Option(help="Gold links in a file of their own (pharaoh, jacana).")
]
OneBased = Annotated[
    bool, typer.Option("--one-based", help="The gold links count tokens from 1, not from 0.")
]


def evaluate(
    gold: Annotated[Path, typer.Argument(help="A file of labelled pairs.")],
    predictions: Annotated[
        Path | None,
        typer.Option(help="Score another aligner: one line of i-j links for each pair."),
    ] = None,
    one_based_predictions: Annotated[
        bool, typer.Option("--one-based-predictions", help="Its links count tokens from 1.")
    ] = False,
    format: Format = None,
    links: Links = None,
    one_based: OneBased = False,
    encoding: options.Encoding = None,
    output: Annotated[
        Path | None, typer.Option(help="Also write the scores here, as JSON.")
    ] = None,
    force: options.Force = False,
    *,
    choice: Choice,
) -> None:
    """Score an aligner on labelled pairs, with 95% bootstrap intervals."""
    options.check_output(output, force, gold, predictions, links)
    from ..corpora.formats import read_pairs, read_predictions
    from ..corpora.gold import in_languages
    from ..corpora.metrics import report
    from ..corpora.pharaoh import Style
    from ..pipeline.gold import count_aligner, count_links

    pairs = read_pairs(gold, format, links, Style(encoding, int(one_based)))
    if any(choice.languages):
        pairs = [in_languages(pair, *(own or "" for own in choice.languages)) for pair in pairs]
    first = int(one_based_predictions)
    given = None if predictions is None else read_predictions(predictions, pairs, first)
    aligner = choice.load()
    if given is None:
        scores = report(count_aligner(aligner, pairs, choice.threshold))
    else:
        scores = report(count_links(aligner, pairs, given))
    typer.echo(f"{len(pairs)} pairs\n{'':25} score  95% interval")
    for name, score in scores.items():
        value, low, high = (100 * score[key] for key in ("value", "low", "high"))
        typer.echo(f"{name:25} {value:5.1f}  {low:5.1f} to {high:5.1f}")
    if "phrase_f" in scores:
        typer.echo("The gold of phrase_* is derived from the word links, and depends on the trees.")
    if output is not None:
        record = {"format_version": 1, "pairs": len(pairs), "scores": scores}
        with replacing(output) as new:
            new.write_text(json.dumps(record, indent=2, allow_nan=False))


def convert(
    gold: Annotated[Path, typer.Argument(help="A file of labelled pairs.")],
    output: Annotated[Path, typer.Argument(help="The .spacy file to write.")],
    format: Format = None,
    links: Links = None,
    one_based: OneBased = False,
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
