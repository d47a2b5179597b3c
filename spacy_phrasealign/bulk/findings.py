"""`phrasealign file --to findings`: only what needs a look, a line for each."""

from dataclasses import dataclass

from ..alignment import Alignment
from ..alignment.rows import Difference
from ..formats.pairs.reader import Row
from ..render.plain import one_line
from .outputs import Output

_MAX_ID = 60  # characters. A gettext id is the whole source text


@dataclass(frozen=True)
class Findings(Output):
    """Lines open as a compiler's do, so that an editor can jump to them."""

    name: str

    def encode(self, row: Row, alignment: Alignment) -> bytes:
        given = next((own for key, own in row.columns.items() if key.lower() == "id"), None)
        label = f"row {row.number}" if given is None else " ".join(str(given).split())
        if len(label) > _MAX_ID:  # its end may tell the plural form
            label = f"{label[: _MAX_ID - 10]}…{label[-9:]}"
        lines = (
            f"{self.name}:{row.line}: {label}: {_described(alignment, found)}"
            for found in alignment.relations.differences or ()
            # Without a check nearly all of a translation is a doubt.
            if found.is_change or alignment.verdict or found.kind in ("markup", "untranslated")
        )
        return "".join(one_line(line) + "\n" for line in lines).encode("utf-8", "replace")


def _described(alignment: Alignment, found: Difference) -> str:
    old, new = (
        f"“{' '.join(text.span(tokens).text.split())}”" if tokens[0] < tokens[1] else "nothing"
        for text, tokens in zip(alignment.texts, found.ranges, strict=True)
    )
    if old != new:
        says = f"{old} -> {new}"
    else:
        says = f"{new} is out of place" if found.kind == "markup" else new
    return f"{found.kind}{'?' * (not found.is_change)} {says}"
