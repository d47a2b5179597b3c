"""The visible words of a Doc, and their bounds."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..forms import is_punctuation, plain_form
from ..lang import ENGLISH, Lexicon, lexicon_of
from .blocks import BLOCKS_KEY, Block
from .layout import LINE_BREAK, infer_blocks
from .ranges import Range
from .spelling import SOFT_HYPHEN
from .wrapping import wraps_in

MAX_SEGMENT_WORDS = 120

_SENTENCE_END = re.compile(r"[.!?。।؟۔։።]+")
# Where a stop also marks ordinals, tokenizers leave it on the number.
_YEAR_AND_STOP = re.compile(r"\d{4}\.")
_IDLE_SPACE = re.compile(r"(?<!\d) | (?!\d)")
_CLOSERS = frozenset("\"')]}」』⟧")


class Segment(NamedTuple):
    """What is encoded and parsed at once: a sentence, or a window of a long one."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]

    def text_and_starts(self) -> tuple[str, list[int]]:
        following = (*self.words[1:], "")
        # BERT has read "don't", never a treebank's "do n't".
        parts = [
            word + " " if space and after.lower() != "n't" else word
            for word, space, after in zip(self.words, self.spaces, following, strict=True)
        ]
        return "".join(parts).rstrip(), [0, *accumulate(map(len, parts[:-1]))]


@dataclass(frozen=True, eq=False)
class Words:
    """The words of a Doc. Bounds are word positions, from 0 to the number of words.

    block_starts: where each of the `blocks` starts.
    markers: where a block's number or heading marks start, and where they end.
    broken: the words that end in a hyphen at a line's end.
    wrapped: in Chinese and Japanese, the words that a line ends in or after, with no space meant.
    """

    tokens: np.ndarray
    forms: tuple[str, ...]
    spaces: tuple[bool, ...]
    sentence_bounds: tuple[int, ...]
    segment_bounds: tuple[int, ...]
    lexicon: Lexicon = ENGLISH
    blocks: tuple[Block, ...] = ()
    block_starts: tuple[int, ...] = ()
    markers: dict[int, int] = field(default_factory=dict)
    broken: frozenset[int] = frozenset()
    wrapped: frozenset[int] = frozenset()

    @classmethod
    def of(cls, doc: Doc, language: str = "en", blocks: Sequence[Block] = ()) -> "Words":
        """`language` need not be the Doc's: English models were trained with English lists."""
        lexicon, text = lexicon_of(language), doc.text
        tokens, forms, gaps, ends = _visible(doc)
        blocks = blocks or doc.user_data.get(BLOCKS_KEY) or infer_blocks(text, lexicon)
        opening = [bisect_right(ends, block.start) for block in blocks]
        wrapped = {bisect_left(ends, start) for start, _ in wraps_in(text)}
        wrapped -= {start - 1 for start in opening}
        gaps = ["" if n in wrapped else gap for n, gap in enumerate(gaps)]
        markers, unsplit = {}, set() if lexicon.is_english else set(_after_inner_stops(forms, gaps))
        for block, start in zip(blocks, opening, strict=True):
            end = bisect_right(ends, _end_of_marker(block, text))
            unsplit.update(
                range(start, bisect_left(ends, block.end) + 1 if block.cells else end + 1)
            )
            if start < end:
                markers[start] = end
        if doc.has_annotation("SENT_START"):
            marked = np.flatnonzero(doc.to_array("SENT_START") == 1)
            starts = np.searchsorted(tokens, marked).tolist()
        else:
            starts = list(_sentence_starts(forms, gaps, set(opening), unsplit, lexicon))
        # A parser's sentence may run on from a heading, or over the lines of a list.
        sentences = sorted({0, *starts, *opening, len(forms)})
        cuts = [cut for a, b in pairwise(sentences) for cut in window_starts(forms, a, b)]
        broken = {
            i
            for i, gap in enumerate(gaps[:-1])
            if LINE_BREAK.search(gap) and _is_hyphenated(doc[tokens[i]].text, forms, gaps, i)
        }
        return cls(
            np.array(tokens, dtype=np.int64),
            tuple(forms),
            tuple(map(bool, gaps)),
            tuple(sentences),
            (*cuts, len(forms)),
            lexicon,
            blocks=tuple(blocks),
            block_starts=tuple(opening),
            markers=markers,
            broken=frozenset(broken - {start - 1 for start in opening}),
            wrapped=frozenset(wrapped),
        )

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def folded(self) -> tuple[str, ...]:
        """The forms by which two words count as the same."""
        return tuple(form.casefold() for form in self.forms)

    @cached_property
    def _joins(self) -> frozenset[int]:
        """The words that a hyphen joins to the one before, and such hyphens."""
        forms, joins = self.forms, {i + 1 for i in self.broken}
        for i, form in enumerate(forms[:-1]):
            if form[-1] != "-" or not forms[i + 1][0].isalnum():
                continue
            if form[-2:-1].isalnum():
                joins.add(i + 1)
            elif form == "-" and i and forms[i - 1][-1].isalnum() and not self.spaces[i - 1]:
                joins.update((i, i + 1))
        return frozenset(joins.difference(self.block_starts))

    def term_bounds(self, start: int, end: int) -> list[int]:
        """A term is a word as people count them: "well-known" is one, however it is tokenized."""
        return [i for i in range(start, end) if i == start or i not in self._joins] + [end]

    def spelling(self, start: int, end: int) -> str:
        """These words, case aside, for `same_spelling`."""
        parts = []
        for i in range(start, end):
            if i + 1 == end or i in self.broken and self.folded[i + 1][0].isdigit():
                parts.append(self.folded[i])
            elif i in self.broken:
                parts.append(self.folded[i].removesuffix("-") + SOFT_HYPHEN)
            else:
                parts.append(self.folded[i] + " " * (self.spaces[i] or i + 1 not in self._joins))
        return "".join(parts)

    def unspaced(self, start: int, end: int) -> str:
        """These words however they were cut. Only a space between two digits says something."""
        spaced = (self.forms[n] + " " * self.spaces[n] for n in range(start, end))
        return _IDLE_SPACE.sub("", "".join(spaced))

    def unnumbered(self, own: Range) -> Range:
        """Without the number of an item, unless that is all."""
        start, end = own
        return (after if (after := self.markers.get(start, start)) < end else start), end

    def block_number(self, word: int) -> int:
        return max(bisect_right(self.block_starts, word) - 1, 0)

    def block_at(self, word: int) -> Block:
        return self.blocks[self.block_number(word)]

    def segments_in(self, ranges: Iterable[Range]) -> list[int]:
        bounds = self.segment_bounds
        found = (range(bisect_right(bounds, a) - 1, bisect_left(bounds, b)) for a, b in ranges)
        return sorted(set().union(*found))

    def token_range(self, start: int, end: int) -> Range:
        return int(self.tokens[start]), int(self.tokens[end - 1]) + 1

    def word_range(self, start_token: int, end_token: int) -> Range:
        tokens = self.tokens.data  # NumPy's own search takes longer to call than this to run
        return bisect_left(tokens, start_token), bisect_left(tokens, end_token)

    @cached_property
    def segments(self) -> list[Segment]:
        return [
            Segment(self.forms[a:b], self.spaces[a:b]) for a, b in pairwise(self.segment_bounds)
        ]


def _end_of_marker(block: Block, text: str) -> int:
    if block.number:
        return text.find(block.number, block.start) + len(block.number)
    marks = text[block.start : block.start + 6] if block.kind == "heading" else ""
    return block.start + len(marks) - len(marks.lstrip("#"))


def _visible(doc: Doc) -> tuple[list[int], list[str], list[str], list[int]]:
    """For each word: its token, its form, the gap after it, and where its characters end."""
    tokens, forms, gaps, ends = [], [], [], []
    for token in doc:
        if form := plain_form(token.text):
            tokens.append(token.i)
            forms.append(form)
            gaps.append(token.whitespace_)
            ends.append(token.idx + len(token))
        elif gaps:
            gaps[-1] += token.text_with_ws
    return tokens, forms, gaps, ends


def _is_hyphenated(written: str, forms: list[str], gaps: list[str], i: int) -> bool:
    stem = (forms[i - 1] if i and not gaps[i - 1] else "") + forms[i]
    hyphen = written.endswith(SOFT_HYPHEN) or (stem[-1] == "-" and stem[-2:-1].isalnum())
    is_range = stem[-3:-2].isdigit() and stem.endswith("--") and forms[i + 1][0].isdigit()
    return (hyphen and forms[i + 1][0].isalnum()) or is_range


def _after_inner_stops(forms: list[str], gaps: list[str]) -> Iterator[int]:
    """A tokenizer that splits into characters cuts "3.5" at its point."""
    for i in range(2, len(forms)):
        beside = forms[i - 2][-1] + forms[i][0]
        if (
            forms[i - 1] == "."
            and not any(gaps[i - 2 : i])
            and beside.isascii()
            and beside.isalnum()
        ):
            yield i


def _sentence_starts(
    forms: list[str], gaps: list[str], blocks: set[int], unsplit: set[int], lexicon: Lexicon
) -> Iterator[int]:
    """Split after final punctuation and its closing marks, but not after a number or in a row."""
    ended = cased = quoted = False
    for i, form in enumerate(forms):
        closes = (form in _CLOSERS and (form != '"' or quoted)) or form.startswith("</")
        if i in blocks:
            ended = cased = quoted = False
        elif i in unsplit:
            ended = False
        elif ended and not closes and not _SENTENCE_END.fullmatch(form):
            # In cased text a lower-case word goes on, as in '"Why?" he asked' and "approx. five",
            # unless the full stop stands apart, as in tokenized text. So does "Fig. 3".
            apart = i > 1 and forms[i - 1] == "." and bool(gaps[i - 2])
            cites = forms[max(i - 2, 0)].lower() in lexicon.citing and form[0] in "0123456789(["
            if form not in ",;:" and not cites and (apart or not (cased and form.islower())):
                yield i
                cased = False
            ended = False
        ended = ended or bool(_SENTENCE_END.fullmatch(form))
        ended = ended or (not lexicon.is_english and bool(_YEAR_AND_STOP.fullmatch(form)))
        cased = cased or form != form.lower()
        quoted ^= form == '"'


def window_starts(forms: Sequence[str], start: int, end: int) -> Iterator[int]:
    """Cut a long sentence into windows, after punctuation where there is some."""
    yield start
    while end - start > MAX_SEGMENT_WORDS:
        latest = min(start + MAX_SEGMENT_WORDS, end - MAX_SEGMENT_WORDS // 4)
        candidates = range(latest, start + MAX_SEGMENT_WORDS // 2, -1)
        start = next((i for i in candidates if is_punctuation(forms[i - 1])), latest)
        yield start
