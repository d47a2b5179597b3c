"""An alignment as lines for a terminal. Users' text never reaches it as control codes."""

from dataclasses import replace
from itertools import groupby

from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from spacy.tokens import Span

from ..alignment import Alignment, PhrasePair, Verdict
from .marks import chances, headline, kind_shown
from .plain import one_line

_STYLES = {"identical": "", "paraphrase": "green", "unsure": "blue", "related": "yellow"}
_MAX_INDENT = 10


def pairs_table(alignment: Alignment, *, within_identical: bool = False) -> Table:
    """The pairs, indented by nesting. The parts of an identical pair are left out by default."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in ("score", "relation", "source", "target"):
        table.add_column(heading, overflow="fold", no_wrap=heading in ("score", "relation"))
    around: list[PhrasePair] = []
    flat = alignment.optimal is not None and not within_identical
    for pair in _with_kept_stretches(alignment) if flat else alignment.pairs:
        while around and around[-1].source.end <= pair.source.start:
            around.pop()
        if within_identical or not any(outer.relation == "identical" for outer in around):
            depth = min(len(around), _MAX_INDENT)
            cells = [Text(one_line(span.text)) for span in (pair.source, pair.target)]
            indented = (Padding(cell, (0, 0, 0, depth)) for cell in cells)
            table.add_row(
                f"{pair.score:.2f}", pair.relation, *indented, style=_STYLES[pair.relation]
            )
        around.append(pair)
    return table


def _with_kept_stretches(alignment: Alignment) -> list[PhrasePair]:
    """Flat pairs, with those of an unchanged stretch as one."""
    kept = {t.i: e for e in alignment.edits() if e.op == "keep" for t in e.source or ()}
    joined: list[PhrasePair] = []
    for edit, run in groupby(alignment.pairs, lambda pair: kept.get(pair.source.start)):
        pairs = list(run)
        if edit and edit.source and edit.target:
            weakest = min(pairs, key=lambda pair: pair.score)
            pairs = [replace(weakest, source=edit.source, target=edit.target)]
        joined += pairs
    return joined


def summary_lines(alignment: Alignment) -> list[Text]:
    """What moved, and what has no counterpart."""
    moved = [edit.source for edit in alignment.edits() if edit.moved and edit.source]
    rows: list[tuple[str, list[Span], str]] = [
        ("moved", moved, "cyan"),
        ("dropped", alignment.unaligned_source, "red"),
        ("added", alignment.unaligned_target, "blue"),
    ]
    return [
        Text.assemble(
            (f"{name + ':':9}", "bold"), (" | ".join(one_line(s.text) for s in spans), style)
        )
        for name, spans, style in rows
        if spans
    ]


def headline_line(verdict: Verdict) -> Text:
    style = "bold magenta" if verdict.changes else "bold blue" if verdict.doubts else "bold green"
    return Text.assemble((headline(verdict), style), (f" ({chances(verdict)})", "dim"))


def verdict_lines(alignment: Alignment) -> list[Text]:
    """The verdict and what it lists, then an empty line. Nothing for an unchecked alignment."""
    if (verdict := alignment.verdict) is None:
        return []
    lines = [headline_line(verdict)]
    for change in verdict.listed:
        what = " -> ".join(one_line(span.text) for span in (change.source, change.target) if span)
        kind = f"{kind_shown(change):12}", "bold"
        lines.append(Text.assemble(f"{change.score:.2f}  ", kind, what))
    return [*lines, Text()]
