"""`phrasealign mine`."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .batch_run import Pairs, Reading, Running, Targets, run_file
from .choice import Choice
from .options import Checking

if TYPE_CHECKING:
    from ..bulk.outputs import Output

_filter = partial(typer.Option, rich_help_panel="Filters")
_DELIMITERS = {".parquet": None, ".tsv": "\t", ".csv": ","}


@dataclass(frozen=True)
class Filters:
    min_count: Annotated[int, _filter(min=1, help="Times that a pair must be seen.")] = 1
    min_score: Annotated[float, _filter(min=0, max=1, help="The lowest score that counts.")] = 0.8
    min_words: Annotated[int, _filter(min=1, help="Words on the longer side, at least.")] = 1
    max_words: Annotated[int, _filter(min=1, help="Words on the longer side, at most.")] = 8
    label: Annotated[
        list[str] | None,
        _filter(help="Keep pairs with this label on a side, such as NP. Repeatable."),
    ] = None
    related: Annotated[bool, _filter("--related", help="Keep pairs that differ or may.")] = False
    trivial: Annotated[
        bool,
        _filter("--trivial", help="Keep pairs that differ only in function words or inflection."),
    ] = False
    symmetric: Annotated[
        bool, _filter("--symmetric", help="Count a pair and its reverse as one.")
    ] = False


def mine(
    pairs: Pairs,
    targets: Targets = None,
    *,
    output: Annotated[Path, typer.Option("--output", "-o", help="A .parquet, .tsv or .csv file.")],
    filters: Filters,
    checking: Checking,
    choice: Choice,
    reading: Reading,
    running: Running,
) -> None:
    """Build a table of paraphrases from a file of pairs, the commonest first."""
    if output.suffix.lower() not in _DELIMITERS:
        raise typer.BadParameter(f"end it in one of {list(_DELIMITERS)}.", param_hint="-o")
    if filters.min_words > filters.max_words:
        raise typer.BadParameter("it is above --max-words.", param_hint="--min-words")
    if filters.related and checking.check:
        raise typer.BadParameter(
            "--check leaves out all that it would keep.", param_hint="--related"
        )

    def make_output(_: object) -> "Output":
        from ..bulk.mining import ParaphraseTable

        settings = asdict(filters)
        labels = tuple(label.upper() for label in settings.pop("label") or ())
        return ParaphraseTable(_DELIMITERS[output.suffix.lower()], labels=labels, **settings)

    run_file((pairs, targets), output, make_output, choice, reading, running, checking)
