"""An alignment as lines for a terminal. Users' text never reaches it as control codes."""

from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from spacy.tokens import Span

from ..alignment import Alignment, PhrasePair
from .plain import one_line

_STYLES = {"identical": "", "paraphrase": "green", "related": "yellow"}
_MAX_INDENT = 10


def pairs_table(alignment: Alignment, *, within_identical: bool = False) -> Table:
    """The pairs, indented by nesting. The parts of an identical pair are left out by default."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in ("score", "relation", "source", "target"):
        table.add_column(heading, overflow="fold", no_wrap=heading in ("score", "relation"))
    around: list[PhrasePair] = []
    flat = alignment.optimal is not None and not within_identical
    for pair in _identical_runs_joined(alignment.pairs) if flat else alignment.pairs:
        while around and around[-1].source.end <= pair.source.start:
            around.pop()
        if within_identical or not any(outer.relation == "identical" for outer in around):
            depth = min(len(around), _MAX_INDENT)
            table.add_row(
                f"{pair.score:.2f}",
                pair.relation,
                *(
                    Padding(Text(one_line(s.text)), (0, 0, 0, depth))
                    for s in (pair.source, pair.target)
                ),
                style=_STYLES[pair.relation],
            )
        around.append(pair)
    return table


def _identical_runs_joined(pairs: list[PhrasePair]) -> list[PhrasePair]:
    joined: list[PhrasePair] = []
    for pair in pairs:
        last = joined[-1] if joined else None
        if (
            last
            and last.relation == pair.relation == "identical"
            and (last.source.end, last.target.end) == (pair.source.start, pair.target.start)
        ):
            source = pair.source.doc[last.source.start : pair.source.end]
            target = pair.target.doc[last.target.start : pair.target.end]
            joined[-1] = PhrasePair(source, target, min(last.score, pair.score), True, "identical")
        else:
            joined.append(pair)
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
