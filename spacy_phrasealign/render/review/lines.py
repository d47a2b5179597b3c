"""The redline, cut into sentences, without the marks that only give a text its shape."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ...alignment import Alignment
from ...text.analysed import AnalysedText
from ...text.notation import FINGERPRINT, MERGED_LEFT, MERGED_UP
from ...text.ranges import Range
from ..marks import Mark, redline
from .clauses import Clause, Clauses

_FINGERPRINT = re.compile(rf" ?{FINGERPRINT.pattern}")
_MIN_TANGLED_EDITS = 3
_MERGED = re.compile(f"[{MERGED_LEFT}{MERGED_UP}]")


class Atom(NamedTuple):
    """The part of a mark in one sentence or cell. `column`: that cell's header."""

    mark: Mark
    side: int
    tokens: Range
    column: str | None = None


@dataclass(eq=False)
class Line:
    """A sentence of the new text with what it lost, or one that was dropped whole."""

    side: int
    sentence: int
    block: int
    clause: Clause
    atoms: list[Atom] = field(default_factory=list)

    @property
    def has_moved(self) -> bool:
        moves = {bool(atom.mark.move) for atom in self.atoms if atom.mark.paired}
        return moves == {True}


def lines_of(alignment: Alignment, marks: Sequence[Mark], clauses: Clauses) -> list[Line]:
    """In the order of the redline."""
    texts, lines, latest = alignment.texts, dict[tuple[int, int], Line](), -1
    partners = {n: new for old, new in alignment.groups for n in old}
    cuts = list(map(_cuts, texts))
    for piece in (own for own in redline(marks) if not own.left):
        side, (start, end) = piece.side, piece.mark.on(piece.side)
        inner = cuts[side][bisect_right(cuts[side], start) : bisect_left(cuts[side], end)]
        is_replacement = piece.mark.paired and piece.mark.look != "kept"
        for tokens in pairwise([start, *([] if is_replacement else inner), end]):
            for atom in _visible(clauses, Atom(piece.mark, side, tokens)):
                key = side, texts[side].sentence_at(atom.tokens[0])
                if side:
                    latest = key[1]
                elif new := partners.get(key[1]):
                    key = 1, latest if latest in new else new[0]
                if key not in lines:
                    lines[key] = Line(*key, clauses.blocks[key[0]][key[1]], clauses.of(*key))
                lines[key].atoms.append(atom)
    _untangle(alignment, lines)
    return list(lines.values())


def _untangle(alignment: Alignment, lines: dict[tuple[int, int], Line]) -> None:
    """Where words both moved and changed, marks cannot be read. The sentences are shown whole."""
    old, new = (text.sentences for text in alignment.texts)
    for left, right in alignment.groups:
        own = [lines[1, n] for n in right if (1, n) in lines]
        atoms = [atom for line in own for atom in line.atoms]
        edits = {atom.mark for atom in atoms if atom.mark.look not in ("kept", "form")}
        moves = {bool(atom.mark.move) for atom in atoms if atom.mark.paired}
        if len(moves) > 1 and len(edits) >= _MIN_TANGLED_EDITS and atoms[0].column is None:
            for line in own:
                tokens = new[line.sentence]
                line.atoms = [Atom(Mark("added", (None, tokens)), 1, tokens)]
            own[0].atoms[:0] = [Atom(Mark("dropped", (old[n], None)), 0, old[n]) for n in left]


def wording(text: AnalysedText, tokens: Range) -> str:
    """On one line, and without a reader's own signs."""
    start, end = tokens
    block = text.outline.blocks[text.block_of(start)]
    written = re.sub(r"\s+", " ", text.span((start, end)).text).strip()
    if block.cells:
        written = re.sub(r"\s*(?<!\\)\|\s*", "; ", written).strip("; ").replace("\\|", "|")
        written = _MERGED.sub("(merged)", written)
    written = (
        written.lstrip("# ")
        if block.kind == "heading" and text.offsets[start][0] == block.start
        else written
    )
    return _FINGERPRINT.sub("", written)


def _cuts(text: AnalysedText) -> list[int]:
    cells = (cell for block in text.outline.blocks for cell in block.cells)
    edges = (edge for cell in cells for edge in text.tokens_at(cell))
    return sorted({*edges, *(start for start, _ in text.sentences)})


def _visible(clauses: Clauses, atom: Atom) -> Iterator[Atom]:
    names = clauses.names[atom.side]
    if not (words := names.text.words_in(atom.tokens)):
        return
    number, tokens = names.text.block_of(words[0]), (words[0], words[-1] + 1)
    block, (start, end) = names.outline.blocks[number], names.text.characters(tokens)
    if not block.cells:
        yield from [atom._replace(tokens=tokens)] * (block.kind not in ("rule", "fence"))
    elif columns := [n for n, (a, b) in enumerate(block.cells) if a < end and start < b]:
        is_idle = atom.mark.look == "kept" and _MERGED.fullmatch(names.outline.text, start, end)
        yield from [atom._replace(tokens=tokens, column=names.headers(number)[columns[0]])] * (
            not is_idle
        )
