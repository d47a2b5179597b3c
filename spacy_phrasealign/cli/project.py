"""`phrasealign project`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..render.plain import one_line
from .batch_run import Running, run_task
from .choice import Choice
from .options import Checking, Encoding, check_output

if TYPE_CHECKING:
    from ..bulk.projecting import Tally

_FATES = ("carried", "changed", "lost")


def project(
    labelled: Annotated[
        Path, typer.Argument(help="A .conll, .jsonl or .spacy file, or lines with inline tags.")
    ],
    targets: Annotated[
        Path,
        typer.Argument(help="The new texts, one a line; or with ids, as .tsv, .csv or .jsonl."),
    ],
    *,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .conll, .jsonl, .spacy or .txt file.")
    ],
    tokenized: Annotated[
        bool,
        typer.Option("--tokenized", help="Split texts that come without tokens at spaces only."),
    ] = False,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, help="A label that scores less is lost.")
    ] = 0.0,
    only_complete: Annotated[
        bool,
        typer.Option(
            "--only-complete/--keep-incomplete",
            help="Whether to leave out a text that lost a label.",
        ),
    ] = True,
    tags: Annotated[bool, typer.Option(help="Whether to carry inline tags, such as <b>.")] = True,
    report: Annotated[
        Path | None,
        typer.Option(help="Write the doubtful labels to this .tsv, .csv or .html file."),
    ] = None,
    encoding: Encoding = None,
    checking: Checking,
    choice: Choice,
    running: Running,
) -> None:
    """Carry the labels of a data set over to its paraphrases or translations."""
    if not running.has_work(output, labelled, targets):
        return
    check_output(report, running.force, labelled, targets)  # a run writes it only at its end
    from ..bulk.carrying import Carrying
    from ..bulk.projecting import Projected
    from ..formats.labelled.pairing import LabelledPairs

    pairs = LabelledPairs(labelled, targets, encoding)
    writer = Projected.to(output, pairs, min_score, only_complete, report, tags)
    task = Carrying(writer, choice.threshold, tokenized, checking.check, choice.languages)
    _, bad = run_task(pairs, output, task, choice, running, checking)
    for line in _summary(writer.tally, output, checking.check):
        typer.echo(line, err=True)
    if bad:
        typer.echo(
            f"{bad:,} text(s) had a fault, reported with its line when it was met.", err=True
        )
        raise typer.Exit(1)


def _summary(tally: "Tally", output: Path, checked: bool) -> list[str]:
    counts = {name: [tally.spans[name, fate] for fate in _FATES] for name, _ in sorted(tally.spans)}
    totals = [sum(own[n] for own in counts.values()) for n in range(len(_FATES))]
    labels = [(one_line(name), own) for name, own in counts.items()]
    rows = [("label", _FATES), *labels, ("total", totals)]
    width = max(len(name) for name, _ in rows)
    lines = [name.ljust(width) + "".join(f"{cell:>9}" for cell in cells) for name, cells in rows]
    if totals[1]:
        fate = "left out." if checked else "kept. --check leaves them out."
        lines.append(f"Changed labels were {fate}")
    left_out = f", and left out {tally.left_out:,} that lost a label" if tally.left_out else ""
    lines.append(one_line(f"Wrote {tally.written:,} text(s) to {output}{left_out}."))
    if tally.left_out:
        empty = "Their lines are empty. " * (output.suffix.lower() == ".txt")
        lines.append(
            f"{empty}--report lists the lost labels, and --keep-incomplete keeps the texts."
        )
    return lines
