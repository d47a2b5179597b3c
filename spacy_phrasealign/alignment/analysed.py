"""The analysed text: what every stage, and the result, knows of a Doc."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from spacy.tokens import Doc, Span

from ..errors import StaleAlignmentError, TreeError
from ..tree import Bracket, Tree, find_crossing, with_roots
from ..words import Words
from .rows import Range
from .zones import lasting_span

if TYPE_CHECKING:
    import torch


def token_offsets(doc: Doc) -> np.ndarray:
    """(tokens, 2): where each token starts and ends, in characters."""
    return doc.to_array(["IDX", "LENGTH"]).astype(np.int64).reshape(-1, 2).cumsum(1)


def tree_from_spans(
    doc: Doc, words: Words, spans: Iterable[Span], *, keep_unary: bool = False
) -> Tree:
    """The tree that these spans give. Sentences that they leave open get a root "S"."""
    # By characters: a span's token offsets go stale when its Doc is retokenized.
    starts, ends = token_offsets(doc)[words.tokens].T
    try:
        given = [(span.start_char, span.end_char, span.label_) for span in spans]
    except IndexError as error:
        raise TreeError(
            f"The Doc {doc.text[:40]!r} was retokenized after its tree was made. Set the spans "
            "again, or delete the span group to have the Doc parsed."
        ) from error
    firsts = np.searchsorted(ends, [span[0] for span in given], side="right").tolist()
    lasts = np.searchsorted(starts, [span[1] for span in given], side="left").tolist()
    brackets = [(a, b, span[2]) for a, b, span in zip(firsts, lasts, given, strict=True) if a < b]
    if crossing := find_crossing(brackets):
        first, second = (doc[slice(*words.token_range(a, b))] for a, b, _ in crossing)
        raise TreeError(
            f"The spans {first.text!r} (tokens {first.start}:{first.end}) and {second.text!r} "
            f"(tokens {second.start}:{second.end}) cross, so they do not form a tree. Remove "
            "one of them, or delete the span group to have the Doc parsed."
        )
    return Tree.from_brackets(
        len(words), with_roots(words.segment_bounds, brackets), keep_unary=keep_unary
    )


@dataclass(frozen=True, eq=False)
class AnalysedText:
    """`extent` is the part of the Doc that is aligned, in tokens.

    `vectors` are (words, layers, width). They are never stored, so a loaded text has none.
    """

    doc: Doc
    words: Words
    tree: Tree
    offsets: np.ndarray
    extent: Range
    vectors: "torch.Tensor | None" = None

    @classmethod
    def of(cls, text: Doc | Span, spans_key: str = "phrases") -> "AnalysedText":
        doc = text if isinstance(text, Doc) else text.doc
        words = Words.of(doc, doc.lang_)
        tree = tree_from_spans(doc, words, doc.spans.get(spans_key, ()))
        return cls(doc, words, tree, token_offsets(doc), extent_of(text))

    def __reduce__(self) -> tuple[type, tuple]:
        # Not `__dict__`, which grows while the Doc's own copy of the alignment is pickled.
        return AnalysedText, (self.doc, self.words, self.tree, self.offsets, self.extent)

    def check_tokens(self) -> None:
        if len(self.doc) != len(self.offsets):
            raise StaleAlignmentError(
                f"The Doc {self.doc.text[:40]!r} was retokenized after it was aligned, so the "
                "alignment's token offsets no longer hold. Align it again."
            )

    def span(self, tokens: Range, label: str = "") -> Span:
        self.check_tokens()
        return lasting_span(self.doc, tokens, label)

    def vectors_of(self, ranges: Sequence[Range]) -> "torch.Tensor":
        """The vectors of these ranges of words, one after another."""
        assert self.vectors is not None
        if len(ranges) == 1:
            return self.vectors[slice(*ranges[0])]
        return self.vectors[np.concatenate([np.arange(*part) for part in ranges])]

    @property
    def has_tree(self) -> bool:
        """Whether `tree` is there without any parsing."""
        return True

    def tree_of(self, ranges: Sequence[Range]) -> Tree:
        """The forest over these ranges of words, one after another."""
        return self.tree.select(ranges)[0]

    def nodes_in(self, tokens: Range) -> list[Bracket]:
        """Those of `nodes` that lie in a range of tokens. It needs no other sentence's tree."""
        shift, end = self.words.word_range(*tokens)
        if shift == end:
            return []
        tree = self.tree_of([(shift, end)])
        nodes = zip(tree.starts + shift, tree.ends + shift, tree.labels, strict=True)
        return [(*self.words.token_range(a, b), label) for a, b, label in nodes]

    @cached_property
    def word_range(self) -> Range:
        return self.words.word_range(*self.extent)

    @cached_property
    def folded(self) -> dict[int, str]:
        """The aligned part's words, case-folded, by token index."""
        part = slice(*self.word_range)
        return dict(zip(self.words.tokens[part].tolist(), self.words.folded[part], strict=True))

    def words_in(self, tokens: Range) -> list[int]:
        return [token for token in range(*tokens) if token in self.folded]

    def is_content(self, token: int) -> bool:
        return self.words.lexicon.is_content(self.folded[token])

    @cached_property
    def sentences(self) -> list[Range]:
        first, last = self.word_range
        inner = [bound for bound in self.words.sentence_bounds if first < bound < last]
        return [self.words.token_range(a, b) for a, b in pairwise([first, *inner, last]) if a < b]

    @cached_property
    def aligned_tree(self) -> Tree:
        return self.tree.select([self.word_range])[0]

    def in_tokens(self, brackets: Iterable[Bracket]) -> list[Bracket]:
        """Brackets of `aligned_tree`, as token offsets in the Doc."""
        shift = self.word_range[0]
        return [(*self.words.token_range(a + shift, b + shift), label) for a, b, label in brackets]

    @cached_property
    def nodes(self) -> list[Bracket]:
        """Every node of `aligned_tree`, in its order, as token offsets in the Doc."""
        tree = self.aligned_tree
        return self.in_tokens(zip(tree.starts, tree.ends, tree.labels, strict=True))


def extent_of(text: Doc | Span) -> Range:
    return (0, len(text)) if isinstance(text, Doc) else (text.start, text.end)


def same_language(texts: Sequence[AnalysedText]) -> bool:
    return texts[0].words.lexicon.code == texts[1].words.lexicon.code


def word_links(
    source: AnalysedText, target: AnalysedText, links: Iterable[tuple[int, int]]
) -> list[tuple[int, int]]:
    """Links between tokens, as links between the leaves of the two `aligned_tree`s."""
    left, right = ({token: n for n, token in enumerate(text.folded)} for text in (source, target))
    return [(left[i], right[j]) for i, j in links if i in left and j in right]
