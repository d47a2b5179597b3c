"""The list as lines for a terminal."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.text import Text

from ...alignment import Alignment
from ..plain import one_line, with_invisibles
from ..terminal import headline_line
from ..word_diff import in_signs
from .entries import Entry, entries_of, heading_of
from .excerpts import Run

_MAX_UNFOLDED = 3
_INDENT = " " * 4


def review_lines(alignment: Alignment) -> list[Text]:
    """Of a checked alignment."""
    assert alignment.verdict is not None
    lines = [headline_line(alignment.verdict)]
    breaks = [[m.end() for m in re.finditer("\n", text.doc.text)] for text in alignment.texts]

    def line_of(entry: Entry) -> str:
        side, token = entry.at
        number = bisect_right(breaks[side], alignment.texts[side].offsets[token][0]) + 1
        return f"{'' if side else 'old '}line {number}"

    for state, run in groupby(entries_of(alignment), lambda entry: entry.state):
        entries = list(run)
        heading = Text(heading_of(entries), "bold underline")
        if state == "cleared" and len(entries) > _MAX_UNFOLDED:
            lines += [Text(), heading + Text(". --context 0 prints their lines.", "dim")]
            continue
        lines += [Text(), heading]
        for entry in entries:
            lines += [Text(), *_entry_lines(entry, line_of(entry))]
    return lines


def _entry_lines(entry: Entry, line: str) -> Iterator[Text]:
    place = (
        [(one_line(entry.place), "bold"), (f" ({line})", "dim")]
        if entry.place
        else [(line.capitalize(), "bold")]
    )
    kinds = f": {', '.join(entry.kinds)} ({entry.score:.2f})" * bool(entry.findings)
    yield Text.assemble(*place, kinds)
    for own in entry.details:
        yield Text.assemble(_INDENT, (f"{own.kind}: ", "bold"), one_line(own.says))
    if entry.places:
        yield Text(_INDENT + one_line(f"In: {'; '.join(entry.places)}"), "dim")
    yield from (Text(_INDENT) + _paragraph(runs) for runs in entry.text)


def _paragraph(runs: Sequence[Run]) -> Text:
    text = Text()
    for look, old, new, listed in runs:
        old, new = map(with_invisibles if look == "form" else one_line, (old, new))
        if look in ("kept", "label"):
            text.append(new, "dim" if look == "label" else "")
        elif look == "moved":
            text.append(f"{{<{new}<}}", "cyan")
        else:
            text.append_text(marked := in_signs(look, old, new))
            text.stylize("bold" if listed else "not bold", len(text) - len(marked))
    return text
