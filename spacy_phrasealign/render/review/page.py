"""The list as plain data for the page's script."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from ...alignment import Alignment
from ..marks import Mark
from ..plain import spelt_out
from .entries import Entry, entries_of, heading_of


def list_data(alignment: Alignment, marks: Sequence[Mark]) -> list[dict[str, Any]]:
    """The entries of each state. A finding is named by its number in `Verdict.listed`."""
    found = alignment.relations.differences if alignment.verdict else None
    listed = sorted(found or (), key=lambda own: not own.is_change)
    numbers = {own: n for n, own in enumerate(listed)}

    def plain(entry: Entry) -> dict[str, Any]:
        return {
            "place": _shown(entry.place),
            "places": list(map(_shown, entry.places)),
            "kinds": entry.kinds,
            "score": round(entry.score, 2),
            "details": [(own.kind, _shown(own.says)) for own in entry.details],
            "text": [
                [(look, spelt_out(old), spelt_out(new), flag) for look, old, new, flag in runs]
                for runs in entry.text
            ],
            "finding": next((numbers.get(own.difference) for own in entry.findings), None),
            "mark": entry.first_edit,
        }

    runs = groupby(entries_of(alignment, marks), lambda entry: entry.state)
    return [
        {
            "heading": heading_of(entries),
            "folded": state in ("cleared", "unchecked"),
            "entries": list(map(plain, entries)),
        }
        for state, entries in ((state, list(own)) for state, own in runs)
    ]


def _shown(text: str) -> str:
    return spelt_out(text).replace(" -> ", " → ")
