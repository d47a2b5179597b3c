"""The analysed text: what every stage, and the result, knows of a Doc."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np
from spacy.tokens import Doc, Span

from ..errors import StaleAlignmentError, TreeError
from .outline import Outline
from .ranges import Link, Range
from .tree import Bracket, Tree, find_crossing, with_roots
from .vocabs import lasting_span
from .words import MAX_SEGMENT_WORDS, Words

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

    `unparsed`: the segments that `tree` has flat, since nothing needed their phrases so far.
    `vectors`: (words, layers, width) for each segment that was encoded. They are never stored,
        and once a long text is scored, it has only their `outer_layers`.
    """

    doc: Doc
    words: Words
    tree: Tree
    offsets: np.ndarray
    extent: Range
    unparsed: frozenset[int] = frozenset()
    vectors: dict[int, "torch.Tensor"] = field(default_factory=dict)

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

    def characters(self, tokens: Range) -> Range:
        return int(self.offsets[tokens[0]][0]), int(self.offsets[tokens[1] - 1][1])

    def vectors_of(self, ranges: Sequence[Range], outer: bool = False) -> "torch.Tensor":
        """The vectors of these ranges of words, one after another. `outer`: two layers only."""
        import torch

        bounds = self.words.segment_bounds
        parts = [
            self.vectors[n][max(start - bounds[n], 0) : end - bounds[n]]
            for start, end in ranges
            for n in self.words.segments_in([(start, end)])
        ]
        parts = list(map(outer_layers, parts)) if outer else parts
        return parts[0] if len(parts) == 1 else torch.cat(parts)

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

    def written(self, tokens: Range) -> tuple[str, ...]:
        """These words as they stand, without an item's number."""
        return tuple(self.doc[token].text for token in self._unnumbered(tokens))

    def lemmas(self, ranges: Iterable[Range]) -> set[str]:
        """Of the content words."""
        content = filter(self.is_content, chain.from_iterable(map(self._unnumbered, ranges)))
        return {self.words.lexicon.lemma(self.folded[token]) for token in content}

    def _unnumbered(self, tokens: Range) -> list[int]:
        start, end = self.words.unnumbered(self.words.word_range(*tokens))
        return self.words.tokens[start:end].tolist()

    def is_content(self, token: int) -> bool:
        return self.words.lexicon.is_content(self.folded[token])

    @cached_property
    def sentences(self) -> list[Range]:
        first, last = self.word_range
        inner = [bound for bound in self.words.sentence_bounds if first < bound < last]
        return [self.words.token_range(a, b) for a, b in pairwise([first, *inner, last]) if a < b]

    @cached_property
    def units(self) -> list[Range]:
        """In words: the tree's roots, which are sentences. One too large to score is cut up."""
        (start, end), segments = self.word_range, self.words.segment_bounds
        bounds, roots = {start, end}, self.tree.roots
        for first, last in np.stack([self.tree.starts[roots], self.tree.ends[roots]], 1).tolist():
            bounds.add(first)
            if last - first > 2 * MAX_SEGMENT_WORDS:
                bounds.update(bound for bound in segments if first < bound < last)
        return list(pairwise(sorted(bound for bound in bounds if start <= bound <= end)))

    @cached_property
    def block_ranges(self) -> list[Range]:
        """In words: the blocks, each of whole units."""
        edges = {self.word_range[0], *self.words.block_starts}
        starts = [start for start, _ in self.units if start in edges]
        return list(pairwise([*starts, self.word_range[1]]))

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.words.blocks, self.doc.text)

    def block_of(self, token: int) -> int:
        """Its number in `outline`."""
        return self.words.block_number(self.words.word_range(token, token)[0])

    def tokens_at(self, characters: Range) -> Range:
        """Those that these characters touch."""
        start = int(np.searchsorted(self.offsets[:, 1], characters[0], "right"))
        return start, int(np.searchsorted(self.offsets[:, 0], characters[1]))

    def words_within(self, characters: Range) -> list[int]:
        """The tokens that lie wholly in these characters."""
        start, end = characters
        touched = self.words_in(self.tokens_at(characters))
        return [n for n in touched if start <= self.offsets[n][0] and self.offsets[n][1] <= end]

    def sentence_at(self, token: int) -> int:
        """Its number in `sentences`."""
        return bisect_right(self.sentences, token, key=itemgetter(0)) - 1

    @cached_property
    def aligned_tree(self) -> Tree:
        return self.tree.select([self.word_range])

    def in_tokens(self, brackets: Iterable[Bracket], shift: int = 0) -> list[Bracket]:
        """From words that count from `shift`, to the Doc's tokens."""
        return [(*self.words.token_range(a + shift, b + shift), label) for a, b, label in brackets]

    def nodes_in(self, tokens: Range) -> list[Bracket]:
        """Every node within these tokens, in the tree's order."""
        words = self.words.word_range(*tokens)
        tree = self.tree.select([words])
        return self.in_tokens(zip(tree.starts, tree.ends, tree.labels, strict=True), words[0])

    @cached_property
    def nodes(self) -> list[Bracket]:
        """Those of `aligned_tree`."""
        return self.nodes_in(self.extent)


Texts = tuple[AnalysedText, ...]  # a pair


def outer_layers(vectors: "torch.Tensor") -> "torch.Tensor":
    """The first and the last: the words alone, and in their sentence."""
    return vectors[:, :: max(vectors.shape[1] - 1, 1)]


def extent_of(text: Doc | Span) -> Range:
    return (0, len(text)) if isinstance(text, Doc) else (text.start, text.end)


def canonical_order(source: AnalysedText, target: AnalysedText) -> slice:
    """Puts a pair into the order in which it is worked, and back, so that even ties mirror."""

    def key(text: AnalysedText) -> tuple[int, tuple[str, ...], str, tuple[int, ...], bytes]:
        words, tree = text.words.folded[slice(*text.word_range)], text.tree.parents.tobytes()
        return len(words), words, text.words.lexicon.code, text.words.segment_bounds, tree

    return slice(None, None, 1 if key(source) >= key(target) else -1)


def same_language(texts: Sequence[AnalysedText]) -> bool:
    return texts[0].words.lexicon.code == texts[1].words.lexicon.code


def word_links(texts: Texts, links: Iterable[Link]) -> list[Link]:
    """Links between tokens, as links between the leaves of the two `aligned_tree`s."""
    left, right = ({token: n for n, token in enumerate(text.folded)} for text in texts)
    return [(left[i], right[j]) for i, j in links if i in left and j in right]
