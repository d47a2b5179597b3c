"""The redline, cut into sentences and cells, without the marks that only give a text its shape."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from ...alignment import Alignment
from ...text.analysed import AnalysedText
from ...text.notation import MERGED_LEFT, MERGED_UP
from ...text.ranges import Range
from ..marks import Mark, redline
from .clauses import Clause, Clauses
from .tangles import untangled


class Atom(NamedTuple):
    """The part of a mark in one sentence or cell.

    column: that cell's header. is_number: whether it is the number or the marks of its block.
    """

    mark: Mark
    side: int
    tokens: Range
    column: str | None = None
    is_number: bool = False

    @property
    def differs(self) -> bool:
        return self.mark.look != "kept" or bool(self.mark.move)


@dataclass(eq=False)
class Line:
    """A sentence of the new text with what it lost, or one that was dropped whole.

    `rank` sorts it: a dropped sentence comes after the one that it used to follow.
    """

    side: int
    sentence: int
    block: int
    clause: Clause
    rank: tuple[int, int]
    atoms: list[Atom] = field(default_factory=list)

    @property
    def moves(self) -> set[bool]:
        """Whether its words moved. Empty if it has no partner."""
        return {bool(a.mark.move) for a in self.atoms if a.mark.paired and not a.is_number}


def lines_of(alignment: Alignment, marks: Sequence[Mark], clauses: Clauses) -> list[Line]:
    texts, lines, latest = alignment.texts, dict[tuple[int, int], Line](), -1
    partners = {n: new for old, new in alignment.groups for n in old}
    for atom in _atoms(alignment, marks, clauses):
        side, sentence = atom.side, texts[atom.side].sentence_at(atom.tokens[0])
        if side:
            latest = sentence
        elif new := partners.get(sentence):
            side, sentence = 1, latest if latest in new else new[0]
        if (side, sentence) not in lines:
            rank = (sentence, -1) if side else (latest, sentence)
            block, clause = clauses.blocks[side][sentence], clauses.of(side, sentence)
            lines[side, sentence] = Line(side, sentence, block, clause, rank)
        lines[side, sentence].atoms.append(atom)
    return sorted(lines.values(), key=lambda line: line.rank)


def _atoms(alignment: Alignment, marks: Sequence[Mark], clauses: Clauses) -> Iterator[Atom]:
    cuts = list(map(_cuts, alignment.texts))
    for piece in (own for own in redline(untangled(alignment, marks)) if not own.left):
        side, (start, end) = piece.side, piece.mark.on(piece.side)
        inner = cuts[side][bisect_right(cuts[side], start) : bisect_left(cuts[side], end)]
        is_replacement = piece.mark.paired and piece.mark.look != "kept"
        for tokens in pairwise([start, *([] if is_replacement else inner), end]):
            if atom := _visible(clauses, Atom(piece.mark, side, tokens)):
                yield atom


def _cuts(text: AnalysedText) -> list[int]:
    cells = (cell for block in text.outline.blocks for cell in block.cells)
    edges = (edge for cell in cells for edge in text.tokens_at(cell))
    numbers = (text.words.token_range(*marker)[1] for marker in text.words.markers.items())
    return sorted({*edges, *numbers, *(start for start, _ in text.sentences)})


def _visible(clauses: Clauses, atom: Atom) -> Atom | None:
    """None for a table's bars and rules, and for the fences of code."""
    names = clauses.names[atom.side]
    text, (first, last) = names.text, names.text.words.word_range(*atom.tokens)
    if first == last:
        return None
    number, tokens = text.words.block_number(first), text.words.token_range(first, last)
    block, (start, end) = names.outline.blocks[number], text.characters(tokens)
    if block.kind in ("rule", "fence"):
        return None
    if not block.cells:
        is_number = last <= text.words.markers.get(text.words.block_starts[number], 0)
        return atom._replace(tokens=tokens, is_number=is_number)
    column = next((n for n, (a, b) in enumerate(block.cells) if a < end and start < b), None)
    is_merged = names.outline.text[start:end] in (MERGED_LEFT, MERGED_UP)
    if column is None or (is_merged and atom.mark.look == "kept"):
        return None
    return atom._replace(tokens=tokens, column=names.headers(number)[column])
