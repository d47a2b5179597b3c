"""References to a text's own sections and notes, and whether they still point where they did."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ..alignment.rows import Difference
from ..lang.lexicon import WORDS
from ..text.analysed import AnalysedText
from ..text.numbers import LABEL, LABELS, parts_of
from ..text.ranges import Range, Ranges, runs_of
from .counterparts import Counterparts

_BRACKETED = r"\((?:[a-zA-Z]|[ivxl]+|\d{1,2})\)"
_NUMBER = rf"(?:(?:\d{{1,3}}|[A-Z]|[IVXL]+)(?:\.\d+)*(?!\w|[,.]\d)|{_BRACKETED})(?:{_BRACKETED})*"
_STOP = r"(?:(?<!\w{5})(?<!part|item|step)\.)?"  # of an abbreviation
_OF_ROWS = "item", "step", "row", "line"
_FIRST = re.compile(
    rf"(?<!\w)(?P<label>(?i:{LABEL}|rows?|lines?)){_STOP}\s*(?<![A-Za-z])(?P<number>{_NUMBER})"
)
_NEXT = re.compile(
    rf"(?:\s*\([^()]{{3,80}}\))?(?:,?\s+(?:and/or|and|or|to|through)\s+|,\s*|\s?[-–]\s?)"
    rf"(?P<number>{_NUMBER})(?!\s*(?:%|(?:business\s)?(?:day|week|month|year|hour)s?\b))"
)
_LAWS = "|".join(WORDS["references"]["laws"].split())
_OF_A_LAW = re.compile(
    r"\s+(?:of\s+(?:the\s+)?(?:\(?[A-Z][\w'’)-]*\s+(?:(?:and|of|for|on)\s+)?){0,9})?"
    rf"(?=[A-Z])(?i:{_LAWS})\b"
)
_OF_A_TABLE = re.compile(r"\s+(?:of|in)\s+(?:\w+\s+){0,2}(?i:table|schedule|list)\b")
# After a short word or a number, a raised one is a power.
_NOTE_MARK = re.compile(r"(?:(?<=[^\W\d_]{4})|(?<=\D[.,;:)”\"]))[⁰¹²³⁴-⁹]+")
_CAPTIONED = frozenset("schedule annex appendix exhibit table figure".split())


class Reference(NamedTuple):
    """`targets`: the blocks that it may name. `rest`: what else its tokens say."""

    tokens: Range
    number: tuple[str, ...]
    targets: tuple[int, ...]
    rest: str


class Traced(NamedTuple):
    """`settled`: the tokens of each couple of references that needs no more judging."""

    settled: list[Ranges]
    differences: list[Difference]


def trace_references(parts: Counterparts) -> Traced:
    old, new = (_Index(text).by_sentence() for text in parts.draft.texts)
    traced = Traced([], [])
    for left, right in parts.draft.groups if old and new else ():
        before = [own for n in left for own in old.get(n, ())]
        after = [own for n in right for own in new.get(n, ())]
        for a, b in _couples(parts, before, after):
            if not a.targets or (a.rest != b.rest and b.targets):
                continue
            traced.settled.append((a.tokens, b.tokens))
            if not _follows(parts, a, b):
                traced.differences.append(Difference((a.tokens, b.tokens), "reference", 1.0))
    return traced


def _follows(parts: Counterparts, old: Reference, new: Reference) -> bool:
    """A section that was written anew under its number is listed by itself."""
    if any(parts.are_same(a, b) for a in old.targets for b in new.targets):
        return True
    known = old.targets[0] in parts.partners[0] or not new.targets
    return old.number == new.number and not (known or new.targets[0] in parts.partners[1])


def _couples(
    parts: Counterparts, old: Sequence[Reference], new: Sequence[Reference]
) -> Iterator[tuple[Reference, Reference]]:
    """In a list that gained or lost one, those that name one section, and then one number."""
    if [own.number for own in old] == [own.number for own in new]:
        yield from zip(old, new, strict=True)
        return
    left = [parts.partners[0].get(own.targets[0], "") if own.targets else "" for own in old]
    right = [own.targets[0] if own.targets else None for own in new]
    steps = Indel.opcodes(left, right)
    for run in runs_of(steps, lambda run, step: "equal" not in (run[-1].tag, step.tag)):
        before, after = (
            old[run[0].src_start : run[-1].src_end],
            new[run[0].dest_start : run[-1].dest_end],
        )
        if run[0].tag == "equal" or len(before) == len(after) == 1:
            yield from zip(before, after, strict=True)
        else:
            waiting = {own.number: own for own in after}
            yield from ((own, waiting.pop(own.number)) for own in before if own.number in waiting)


class _Index:
    """A text's numbered blocks, by the last part of their numbers."""

    def __init__(self, text: AnalysedText):
        self.text, self.outline = text, text.outline
        self._ending_in: dict[str, list[int]] = {}
        for block, address in self.outline.addresses.items():
            self._ending_in.setdefault(address[-1], []).append(block)
        self._rows: dict[tuple[str, ...], list[int]] = {}
        for block, own in enumerate(self.outline.blocks):
            if (
                own.cells
                and (first := self.outline.text[slice(*own.cells[0])].rstrip(".)")).isdecimal()
            ):
                self._rows.setdefault((first,), []).append(block)

    def by_sentence(self) -> dict[int, list[Reference]]:
        found: dict[int, list[Reference]] = {}
        for own in sorted([*self._to_sections(), *self._to_notes()]):
            found.setdefault(self.text.sentence_at(own.tokens[0]), []).append(own)
        return found

    def _to_sections(self) -> Iterator[Reference]:
        string = self.outline.text
        for first in _FIRST.finditer(string):
            home = self.text.block_of(self.text.tokens_at(first.span())[0])
            block, matches = self.outline.blocks[home], [first]
            if block.number and first.start() == string.find(block.number, block.start):
                continue  # its own number
            if first.end() > block.end:
                continue
            while following := _NEXT.match(string, matches[-1].end(), block.end):
                matches.append(following)
            if _OF_A_LAW.match(string, matches[-1].end()):
                continue
            for match in matches:
                number = parts_of(match["number"])
                label = first["label"].lower()
                targets, inner = (
                    self._named(LABELS[label], number, home) if label in LABELS else ((), "")
                )
                if label.removesuffix("s") in _OF_ROWS and number in self._rows:
                    targets = self._rows_or(targets, number, string[match.end() : block.end])
                yield self._reference(match.span("number"), number, targets, inner)

    def _rows_or(
        self, blocks: tuple[int, ...], number: tuple[str, ...], after: str
    ) -> tuple[int, ...]:
        """The rows with this number, unless it is rather that of an item in a list."""
        has_item = any(self.outline.blocks[n].kind == "item" for n in blocks)
        return blocks if has_item and not _OF_A_TABLE.match(after) else tuple(self._rows[number])

    def _to_notes(self) -> Iterator[Reference]:
        for match in _NOTE_MARK.finditer(self.outline.text):
            number = unicodedata.normalize("NFKC", match[0])
            blocks = self._ending_in.get(number, ())
            if notes := tuple(n for n in blocks if self.outline.blocks[n].kind == "note"):
                yield self._reference(match.span(), (number,), notes, "")

    def _reference(
        self, characters: Range, number: tuple[str, ...], targets: tuple[int, ...], inner: str
    ) -> Reference:
        tokens = self.text.tokens_at(characters)
        (start, end), string = self.text.characters(tokens), self.outline.text
        # The other end of "2–4" is a reference of its own.
        beside = re.sub(r"[\W\d]", "", string[start : characters[0]] + string[characters[1] : end])
        return Reference(tokens, number, targets, inner + beside)

    def _named(self, label: str, number: tuple[str, ...], home: int) -> tuple[tuple[int, ...], str]:
        """The likeliest blocks, and the part of the number that lies within their text."""
        outline, around = self.outline, {*self.outline.ancestors(home)}

        def rank(block: int, wanted: tuple[str, ...]) -> tuple[bool, bool, bool, int]:
            own, is_heading = outline.numbers[block], outline.blocks[block].kind == "heading"
            nearness = len(around.intersection(outline.ancestors(outline.parents[block])))
            is_whole = outline.addresses[block] == wanted or label == "step"
            is_title = is_heading and label != "step"
            return bool(own and own.label == label), is_whole, is_title, nearness

        for size in range(len(number), 0, -1):
            wanted = number[:size]
            ranks = {
                block: rank(block, wanted)
                for block in self._ending_in.get(wanted[-1], ())
                if outline.addresses[block][-size:] == wanted and self._can_be(label, block)
            }
            if ranks:
                best = max(ranks.values())
                return tuple(n for n in ranks if ranks[n] == best), ".".join(number[size:])
            if wanted[-1].isdecimal() and size <= 2:  # no 2.3 is found within the text of 2
                break
        return (), ""

    def _can_be(self, label: str, block: int) -> bool:
        own = self.outline.numbers[block]
        is_apt = own is not None and (
            own.label == label or _CAPTIONED.isdisjoint({own.label, label})
        )
        return is_apt and self.outline.blocks[block].kind != "note"
