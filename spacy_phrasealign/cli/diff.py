"""`phrasealign diff`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .choice import Choice
from .options import Checking, Encoding, Force, Html, check_output, say
from .trouble import print_result, print_summary, trouble_exits_with_2

if TYPE_CHECKING:
    from ..alignment import Alignment


def diff(
    old: Annotated[Path, typer.Argument(help="A .docx, .pdf, .md, .html or text file.")],
    new: Annotated[Path, typer.Argument(help="Its new version.")],
    context: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Print only the changes, with N lines around them."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one record, as `file` writes it.")
    ] = False,
    exit_code: Annotated[
        bool,
        typer.Option(
            "--exit-code",
            help="Exit with 1 if the texts differ (with --check: in meaning), and 2 on trouble.",
        ),
    ] = False,
    raw: Annotated[
        bool, typer.Option("--raw", help="Compare Markdown, HTML, CSV and TSV as they are written.")
    ] = False,
    encoding: Encoding = None,
    html: Html = None,
    docx: Annotated[
        Path | None, typer.Option(help="Write a Word file with tracked changes to this file.")
    ] = None,
    force: Force = False,
    *,
    checking: Checking,
    choice: Choice,
) -> None:
    """Show what was reworded, moved, added and dropped between two versions of a document."""
    with trouble_exits_with_2(exit_code):
        check_output(html, force, old, new)
        if docx is not None:
            _check_docx(docx, html, force, old, new)
        from ..formats.documents.reader import read_versions

        first, second = read_versions([old, new], encoding, raw)
        for note in dict.fromkeys(first.notes + second.notes):
            say(f"Note: {note}")
        texts = first.text, second.text
        alignment = choice.align(texts, checking, (first.blocks, second.blocks))
        if html is not None:
            from ..render.html import write_page

            write_page(html, alignment, f"{old.name} → {new.name}", (str(old), str(new)))
        if docx is not None:
            from ..formats.tracked.writer import write_tracked

            for note in write_tracked(docx, alignment, (old, new)):
                say(f"Note: {note}")
        if as_json:
            _print_record(alignment, texts)
        elif html is None and docx is None:
            _print_changes(alignment, context)
        differs = _print_count(alignment)
    if exit_code and differs:
        raise typer.Exit(1)


def _check_docx(docx: Path, html: Path | None, force: bool, *inputs: Path) -> None:
    from ..formats.tracked.writer import check_installed

    check_output(docx, force, *inputs)
    if html is not None and html.resolve() == docx.resolve():
        raise typer.BadParameter("--html names the same file.", param_hint="--docx")
    check_installed()


def _print_record(alignment: "Alignment", texts: tuple[str, str]) -> None:
    from ..bulk.outputs import JsonLines
    from ..formats.pairs.reader import Row

    print_result(JsonLines().encode(Row(1, 1, *texts, {}), alignment).decode())


def _print_changes(alignment: "Alignment", context: int | None) -> None:
    from rich.console import Console
    from rich.text import Text

    from ..render.review.terminal import review_lines
    from ..render.word_diff import LEGEND, word_diff

    console = Console(soft_wrap=True)
    lines = review_lines(alignment) if alignment.verdict else []
    if not lines or context is not None:
        marked = word_diff(alignment, context)
        lines += [Text()] * bool(lines and marked) + [marked] * bool(marked or context is None)
    with console.capture() as captured:
        if any(lines) and console.is_terminal:
            console.print(LEGEND + "\n", style="dim", markup=False, highlight=False)
        for line in lines:
            console.print(line)
    print_result(captured.get())


def _print_count(alignment: "Alignment") -> bool:
    """Says whether the texts differ. If that was checked: whether their meaning may."""
    from ..render.marks import headline, marks_of, tally
    from ..render.translation import count_of, marks_to_review

    verdict, count = alignment.verdict, count_of(alignment, marks_to_review(alignment))
    print_summary(count + (f" {headline(verdict)}" if verdict else ""))
    return bool(verdict.listed if verdict else tally(marks_of(alignment)))
