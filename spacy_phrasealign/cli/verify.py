"""`phrasealign verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..errors import FormatError
from .choice import Choice
from .options import Checking, Encoding, Force, Html, check_output, say
from .trouble import print_result, print_summary, trouble_exits_with_2

if TYPE_CHECKING:
    from ..alignment import Alignment


def verify(
    source: Annotated[Path, typer.Argument(help="A .docx, .pdf, .md, .html or text file.")],
    text: Annotated[Path, typer.Argument(help="A summary of it, or an answer drawn from it.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one record, as `file --check` writes it.")
    ] = False,
    exit_code: Annotated[
        bool,
        typer.Option(
            "--exit-code", help="Exit with 1 if a sentence is not backed, and 2 on trouble."
        ),
    ] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Read Markdown, HTML, CSV and TSV as they are written.")
    ] = False,
    encoding: Encoding = None,
    html: Html = None,
    force: Force = False,
    checker: Annotated[
        str | None, typer.Option(help="An NLI cross-encoder, by name or folder, to use untuned.")
    ] = None,
    *,
    choice: Choice,
) -> None:
    """Show which sentences of a text its source backs, by what, and which words it does not."""
    with trouble_exits_with_2(exit_code):
        check_output(html, force, source, text)
        from ..formats.documents.reader import read_versions

        # Each by itself: the summary of a table or a program is not a version of it.
        first, second = (read_versions([own], encoding, raw)[0] for own in (source, text))
        if not second.text.strip():
            raise FormatError(f"{text} is empty, so there is nothing to verify. Give the summary.")
        for note in dict.fromkeys(first.notes + second.notes):
            say(f"Note: {note}")
        from ..render.claims.page import write_claims_page
        from ..render.claims.phrases import couples_of
        from ..render.claims.terminal import claims_headline

        aligner, texts = choice.load(checker), (first.text, second.text)
        alignment = choice.align(texts, Checking(True), (first.blocks, second.blocks), aligner)
        verdict = alignment.verdict
        assert verdict is not None
        if html is not None:
            couples = aligner.align_pairs(couples_of(verdict.claims), annotate=False)
            write_claims_page(html, alignment, couples, (source.name, text.name))
        if as_json:
            _print_record(alignment, texts)
        elif html is None:
            _print_claims(alignment)
        print_summary(claims_headline(verdict))
    if exit_code and any(claim.supported < 0.5 for claim in verdict.claims):
        raise typer.Exit(1)


def _print_record(alignment: "Alignment", texts: tuple[str, str]) -> None:
    from ..bulk.outputs import JsonLines
    from ..formats.pairs.reader import Row

    alignment.parse_rest = None  # or all of a long source would be encoded, just for its trees
    print_result(JsonLines().encode(Row(1, 1, *texts, {}), alignment).decode())


def _print_claims(alignment: "Alignment") -> None:
    from rich.console import Console

    from ..render.claims.terminal import claims_table

    console = Console()
    if not console.is_terminal:
        console.width = 10_000  # one line a sentence, for grep
    with console.capture() as captured:
        console.print(claims_table(alignment))
    print_result("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))
