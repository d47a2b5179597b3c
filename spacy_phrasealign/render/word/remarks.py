"""What the comments in a Word file say."""

from collections.abc import Iterator
from typing import NamedTuple

from ...alignment import Alignment
from ...text.ranges import Range
from ..review.clauses import Clauses
from ..review.entries import entries_of
from ..review.findings import Finding
from ..review.wording import wording

_MAX_QUOTED, _OPENING = 80, 40  # characters


class Remark(NamedTuple):
    """`characters`: where it belongs in the old and in the new text."""

    title: str
    lines: list[str]
    characters: tuple[Range | None, Range | None]


def remarks_of(alignment: Alignment) -> Iterator[Remark]:
    """One for each change and each doubt."""
    if alignment.verdict is None:
        return
    texts, clauses = alignment.texts, Clauses(alignment)
    for entry in entries_of(alignment):
        for finding in entry.findings:
            ranges = finding.difference.ranges
            old, new = (
                text.characters(own) if own[0] < own[1] else None
                for text, own in zip(texts, ranges, strict=True)
            )
            place, lines = entry.place, [_statement(alignment, finding)]
            if entry.times > 1:  # the entry is named after the edit, and not after a clause
                side = int(new is not None)
                place = clauses.place(clauses.of(side, texts[side].sentence_at(ranges[side][0])))
                lines.append(f"The same edit is made {entry.times:,} times.")
            yield Remark(place, lines, (old, new))


def _statement(alignment: Alignment, finding: Finding) -> str:
    found = finding.difference
    opening = f"{'Changed' if found.is_change else 'May have changed'} ({found.kind})"
    sides = zip(alignment.texts, found.ranges, strict=True)
    quoted = [wording(text, own) for text, own in sides if own[0] < own[1]]
    says = finding.says
    for own in sorted(quoted, key=len, reverse=True):
        if len(own) > _MAX_QUOTED:  # it stands right beside the comment
            start = own[:_OPENING].rpartition(" ")[0] or own[:_OPENING]
            says = says.replace(own, f"{start} …")
    return f"{opening}: {says.replace(' -> ', ' → ')}" if says else opening
