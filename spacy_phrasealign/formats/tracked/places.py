"""Where in a Word file's body each word of the two texts stands.

The reader adds numbers, addresses and marks to the words, so the two are matched as sequences.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from docx.parts.document import DocumentPart
from rapidfuzz.distance import Levenshtein

from ...text.notation import OPEN, UNREAD
from ...text.outline import Outline
from ...text.ranges import Range
from ..documents.word.markup import MC, M, Node, R, W, by_id, tags
from .parts import ONLY_IN, parsed

TEXTS = tags(W, "t delText")

_EQUATIONS = tags(M, "oMath oMathPara")
_DRAWINGS = tags(W, "drawing object pict") | {MC + "AlternateContent"}
_NOTES = {W + kind + "Reference": kind for kind in ("footnote", "endnote", "comment")}
_SIGNS = dict.fromkeys(tags(W, "br cr ptab tab"), " ") | {W + "noBreakHyphen": "-"}
_SIGNS |= dict.fromkeys(_DRAWINGS, OPEN) | dict.fromkeys(
    [*_EQUATIONS, *_NOTES, W + "sym"], "\ufffc"
)
_WORD = re.compile(rf"{UNREAD.pattern}|https?://[^\s)]+|\d+(?:[.,]\d+)*|[^\W\d_²³¹⁰-₟]+|\S")
_END = "\n"  # of a paragraph or a cell


class _Word(NamedTuple):
    text: str
    start: int
    end: int


class Places:
    """A place counts the characters of the body, those of both versions alike.

    `leaves`: the nodes that hold them, and empty paragraphs. `starts` has the place of each.
    """

    def __init__(self, part: DocumentPart, outlines: Sequence[Outline]):
        self.leaves: list[Node] = []
        self.starts: list[int] = []
        self._part, self._size = part, 0
        self._paragraphs: list[range] = []
        for paragraph in part.element.body.iter(W + "p"):
            if next(paragraph.iterancestors(W + "p"), None) is None:
                first = len(self.leaves)
                for leaf in list(_leaves(paragraph)) or [paragraph]:
                    self.leaves.append(leaf)
                    self.starts.append(self._size)
                    self._size += len(_text(leaf))
                self._paragraphs.append(range(first, len(self.leaves)))
        self._read = [list(_words_read(own)) for own in outlines]
        self._held = [list(self._words_held(side)) for side in (0, 1)]
        self._matches = list(map(_matches, self._read, self._held))

    def of(self, characters: Sequence[Range | None]) -> Range:
        """That of the new words, with the old ones if they stand right there."""
        found = [self._on(side, own) for side, own in enumerate(characters) if own]
        if not found:
            return 0, 1
        starts, ends = zip(*found, strict=True)
        return (min(starts), max(ends)) if max(starts) <= min(ends) + 1 else found[-1]

    def _on(self, side: int, characters: Range) -> Range:
        (start, end), read, held = characters, self._read[side], self._held[side]
        matches = self._matches[side]
        first = bisect_right(matches, start, key=lambda own: read[own[0]].end)
        last = bisect_left(matches, end, key=lambda own: read[own[0]].start)
        if inner := [own for own in matches[first:last] if held[own[1]].text != _END]:
            parts = [_part_of(read[i], held[j], characters) for i, j in inner]
            return min(own[0] for own in parts), max(own[1] for own in parts)
        # What the body does not spell, such as an equation, lies between its neighbours.
        before = matches[first - 1][1] if first else -1
        after = matches[last][1] if last < len(matches) else len(held)
        opens = before < 0 or held[before].text == _END
        near = (
            held[before + 1 : after] or (held[after : after + 1] if opens else []) or held[before:]
        )
        return (near[0].start, near[0].end) if near else (0, 1)

    def _words_held(self, side: int) -> Iterator[_Word]:
        """In the reader's order. Word allows no comment outside the body, so what stands in a
        text box, a note or a header has the place that refers to it."""
        references: dict[str, list[int]] = {kind: [] for kind in _NOTES.values()}
        for paragraph in self._paragraphs:
            shown = [n for n in paragraph if _is_in(side, self.leaves[n])]
            yield from self._words_in_line(shown)
            for n in shown:
                if self.leaves[n].tag in _DRAWINGS:
                    yield from _words_aside(side, self.leaves[n], self._extent(n))
                elif self.leaves[n].tag in _NOTES:
                    references[_NOTES[self.leaves[n].tag]].append(n)
        for kind, leaves in references.items():
            notes = self._notes(kind) if leaves else {}
            for n in leaves:
                if (note := notes.get(self.leaves[n].get(W + "id"))) is not None:
                    yield from _words_aside(side, note, self._extent(n))
        yield from self._words_in_margins(side)

    def _words_in_line(self, leaves: Sequence[int]) -> Iterator[_Word]:
        """An address follows its link, as the reader has it, and has the link's place."""
        text, places = "", list[Range]()
        for link, run in groupby(leaves, lambda n: self._address(self.leaves[n])):
            own = list(run)
            text += "".join(_text(self.leaves[n]) for n in own) + link
            places += ((at, at + 1) for n in own for at in range(*self._extent(n)))
            places += [(self.starts[own[0]], places[-1][1])] * len(link)
        for word in _WORD.finditer(text):
            yield _Word(word[0], places[word.start()][0], places[word.end() - 1][1])
        if text.strip():
            yield _Word(_END, *places[-1])

    def _address(self, leaf: Node) -> str:
        links = (own.get(R + "id") for own in leaf.iterancestors(W + "hyperlink"))
        related = self._part.rels.get(next(links, None))
        return f" ({related.target_ref.removeprefix('mailto:')})" if related else ""

    def _words_in_margins(self, side: int) -> Iterator[_Word]:
        """A header goes with the start of its section, and a footer with the end."""
        numbers = {leaf: n for n, leaf in enumerate(self.leaves)}
        for kind in ("header", "footer"):
            first = 0
            for section in self._part.element.sectPr_lst:
                holder = section.getparent().getparent()
                own = [numbers[leaf] for leaf in holder.iter() if leaf in numbers] or [first]
                at = self._extent(first if kind == "header" else own[-1])
                for reference in section.iterchildren(f"{W}{kind}Reference"):
                    if margin := self._part.related_parts.get(reference.get(R + "id")):
                        yield from _words_aside(side, parsed(margin.blob), at)
                first = min(own[-1] + 1, len(self.leaves) - 1)

    def _notes(self, kind: str) -> dict[str | None, Node]:
        parts = (own for own in self._part.rels.values() if own.reltype.endswith(f"/{kind}s"))
        return next((by_id(parsed(own.target_part.blob), kind, "id") for own in parts), {})

    def _extent(self, leaf: int) -> Range:
        return self.starts[leaf], self.starts[leaf] + len(_text(self.leaves[leaf]))


def _leaves(parent: Node) -> Iterator[Node]:
    for node in parent:
        if node.tag in _SIGNS or (node.tag in TEXTS and node.text):
            yield node
        elif node.tag not in (W + "pPr", W + "rPr", W + "sdtPr"):
            yield from _leaves(node)


def _text(leaf: Node) -> str:
    return leaf.text if leaf.tag in TEXTS else _SIGNS.get(leaf.tag, " ")


def _is_in(side: int, node: Node) -> bool:
    return next(node.iterancestors(*ONLY_IN[1 - side], MC + "Fallback"), None) is None


def _words_aside(side: int, story: Node, place: Range) -> Iterator[_Word]:
    for paragraph in story.iter(W + "p"):
        text = "".join(_text(leaf) for leaf in _leaves(paragraph) if _is_in(side, leaf))
        if words := [word[0] for word in _WORD.finditer(text)]:
            yield from (_Word(word, *place) for word in [*words, _END])


def _words_read(outline: Outline) -> Iterator[_Word]:
    for block in outline.blocks:
        if block.kind not in ("rule", "fence"):
            for start, end in block.cells or [(block.start, block.end)]:
                for word in _WORD.finditer(outline.text, start, end):
                    yield _Word(OPEN if word[1] else word[0], *word.span())
                if start < end:
                    yield _Word(_END, end, end)


def _matches(read: Sequence[_Word], held: Sequence[_Word]) -> list[tuple[int, int]]:
    texts = [word.text for word in read], [word.text for word in held]
    blocks = Levenshtein.editops(*texts, score_hint=64).as_matching_blocks()
    return [(own.a + n, own.b + n) for own in blocks for n in range(own.size)]


def _part_of(read: _Word, held: _Word, characters: Range) -> Range:
    """Chinese, say, has many tokens in what is one word here."""
    if read.end - read.start != held.end - held.start:
        return held.start, held.end
    shift = held.start - read.start
    return max(read.start, characters[0]) + shift, min(read.end, characters[1]) + shift
