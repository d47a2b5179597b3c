"""Whether a paragraph without a label belongs to the item above it."""

from ..details import Detail, nesting
from .markup import Node, W, bare_text, integer
from .numbering import Label

_TOLERANCE = 120  # in twentieths of a point


class Indents:
    """Must be given each paragraph of a story, in order."""

    def __init__(self) -> None:
        self._labels: list[int] = []  # where those of the open items start

    def pass_over(self, chain: list[Node], label: Label) -> list[Detail]:
        """`chain` is the paragraph and its styles."""
        paragraph, *styles = chain
        sources = [paragraph, *([] if label.rule is None else [label.rule]), *styles]
        left = _indent(sources, "left", "start")
        if label.text.strip():
            self._labels = [*self._labels[: label.depth - 1], left - _indent(sources, "hanging")]
            return []
        if not self._labels or not (text := bare_text(paragraph).strip()):
            return []
        self._labels = [own for own in self._labels if own + _TOLERANCE < left]
        return [nesting(text, len(self._labels))]


def _indent(sources: list[Node], *names: str) -> int:
    indents = (own for source in sources for own in source.iterfind(f"{W}pPr/{W}ind"))
    return integer(next(filter(None, (own.get(W + n) for own in indents for n in names)), None))
