"""`phrasealign file`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..formats.pairs.reader import PairFile
from .batch_run import Pairs, Reading, Running, Targets, run_file
from .choice import Choice
from .options import Checking, Html

if TYPE_CHECKING:
    from ..bulk.outputs import Output

_BY_SUFFIX = {f".{kind}": kind for kind in ("jsonl", "tsv", "csv", "pharaoh", "html")}
_BY_SUFFIX |= {".ndjson": "jsonl", ".align": "pharaoh", ".spacy": "docbin", ".txt": "findings"}


def file(
    pairs: Pairs,
    targets: Targets = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Default: standard output.")
    ] = None,
    to: Annotated[
        Literal["jsonl", "tsv", "csv", "pharaoh", "docbin", "html", "findings"] | None,
        typer.Option(help="The output's format. Default: by its suffix."),
    ] = None,
    html: Html = None,
    *,
    checking: Checking,
    choice: Choice,
    reading: Reading,
    running: Running,
) -> None:
    """Align every pair in a file."""
    if html and (output or to):
        raise typer.BadParameter("it takes the place of --output and --to.", param_hint="--html")
    path = html or (None if str(output) == "-" else output)
    kind = "html" if html else to or (_BY_SUFFIX.get(path.suffix.lower()) if path else "jsonl")
    if kind is None:
        raise typer.BadParameter(
            f"end it in one of {list(_BY_SUFFIX)}, or give --to.", param_hint="-o"
        )
    if kind == "docbin" and path is None:
        raise typer.BadParameter("a DocBin needs a file: give --output.", param_hint="--to")

    def make_output(source: PairFile) -> "Output":
        from ..bulk.findings import Findings
        from ..bulk.outputs import Docs, JsonLines, Page, Pharaoh, Table

        columns = None if source.columns is None else tuple(source.columns)
        return {
            "jsonl": JsonLines(),
            "tsv": Table("\t", columns, checking.check),
            "csv": Table(",", columns, checking.check),
            "pharaoh": Pharaoh(reading.tokenized),
            "docbin": Docs(),
            "findings": Findings(source.name),
            "html": Page(Path(source.name).name),
        }[kind]

    paths, keep_empty = (pairs, targets), kind == "pharaoh"
    run_file(paths, path, make_output, choice, reading, running, checking, keep_empty)
