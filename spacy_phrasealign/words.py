"""A Doc as the models read it: visible words, cut into sentences and segments."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from .forms import is_punctuation, plain_form
from .lang import ENGLISH, Lexicon

MAX_SEGMENT_WORDS = 120

_SENTENCE_END = re.compile(r"[.!?。।؟]+")
_CLOSERS = frozenset("\"')]}")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|\u2029")


class Segment(NamedTuple):
    """What is encoded and parsed at once: a sentence, or a window of a long one."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]

    def text_and_starts(self) -> tuple[str, list[int]]:
        parts: list[str] = []
        starts, length = [], 0
        for word, space, following in zip(
            self.words, self.spaces, (*self.words[1:], ""), strict=True
        ):
            starts.append(length)
            # BERT has read "don't", never a treebank's "do n't".
            parts.append(word + " " if space and following.lower() != "n't" else word)
            length += len(parts[-1])
        return "".join(parts).rstrip(), starts


@dataclass(frozen=True, eq=False)
class Words:
    """The words of a Doc. Bounds are word positions, from 0 to the number of words."""

    tokens: np.ndarray
    forms: tuple[str, ...]
    spaces: tuple[bool, ...]
    sentence_bounds: tuple[int, ...]
    segment_bounds: tuple[int, ...]
    lexicon: Lexicon = ENGLISH  # whatever the Doc's language: the weights were trained with it

    @classmethod
    def of(cls, doc: Doc) -> "Words":
        tokens: list[int] = []
        forms: list[str] = []
        gaps: list[str] = []
        for token in doc:
            if form := plain_form(token.text):
                tokens.append(token.i)
                forms.append(form)
                gaps.append(token.whitespace_)
            elif gaps:
                gaps[-1] += token.text_with_ws
        if doc.has_annotation("SENT_START"):
            marked = np.flatnonzero(doc.to_array("SENT_START") == 1)
            starts = np.searchsorted(tokens, marked).tolist()
        else:
            starts = list(_sentence_starts(forms, gaps))
        sentences = sorted({0, *starts, len(forms)})
        # A parser's sentence may run on from a heading, which is better compared by itself.
        paragraphs = (i for i, gap in enumerate(gaps, 1) if _BLANK_LINE.search(gap))
        parts = pairwise(sorted({*sentences, *paragraphs}))
        cuts = [cut for a, b in parts for cut in window_starts(forms, a, b)]
        return cls(
            np.array(tokens, dtype=np.int64),
            tuple(forms),
            tuple(map(bool, gaps)),
            tuple(sentences),
            (*cuts, len(forms)),
        )

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def folded(self) -> tuple[str, ...]:
        """The forms by which two words count as the same."""
        return tuple(form.casefold() for form in self.forms)

    def token_range(self, start: int, end: int) -> tuple[int, int]:
        return int(self.tokens[start]), int(self.tokens[end - 1]) + 1

    def word_range(self, start_token: int, end_token: int) -> tuple[int, int]:
        start, end = np.searchsorted(self.tokens, (start_token, end_token)).tolist()
        return start, end

    @cached_property
    def segments(self) -> list[Segment]:
        return [
            Segment(self.forms[a:b], self.spaces[a:b]) for a, b in pairwise(self.segment_bounds)
        ]


def _sentence_starts(forms: list[str], gaps: list[str]) -> Iterator[int]:
    """Split after final punctuation and its closing marks, and at blank lines."""
    ended = cased = quoted = False
    for i, form in enumerate(forms):
        closes = form in _CLOSERS and (form != '"' or quoted)
        if i and _BLANK_LINE.search(gaps[i - 1]):
            yield i
            ended = cased = quoted = False
        elif ended and not closes and not _SENTENCE_END.fullmatch(form):
            # In cased text a lower-case word goes on, as in '"Why?" he asked' and "approx. five",
            # unless the full stop stands apart, as in tokenized text.
            apart = i > 1 and forms[i - 1] == "." and bool(gaps[i - 2])
            if form not in ",;:" and (apart or not (cased and form.islower())):
                yield i
                cased = False
            ended = False
        ended = ended or bool(_SENTENCE_END.fullmatch(form))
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
