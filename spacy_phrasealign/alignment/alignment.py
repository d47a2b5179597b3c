"""The `Alignment` class."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..tree import chains_by_links
from .analysed import AnalysedText, word_links
from .edits import flat_edits
from .index import AlignmentIndex
from .plain import SIDES, Parts, from_plain, to_plain
from .projection import Projector
from .relation import Relations
from .rows import (
    Chances,
    Change,
    Difference,
    Edit,
    Link,
    LinkRow,
    PairRow,
    PhrasePair,
    Range,
    Verdict,
)
from .sentences import sentence_groups

if TYPE_CHECKING:
    import networkx as nx


class Alignment:
    """Which phrase of `source` became which of `target`. Offsets refer to those Docs."""

    def __init__(
        self,
        texts: tuple[AnalysedText, AnalysedText],
        pairs: Iterable[PairRow],
        links: Iterable[LinkRow],
        arcs: Iterable[tuple[int, int]] = (),
        optimal: bool | None = None,
        differences: Iterable[Difference] | None = None,
        chances: Chances | None = None,
        faint_links: Mapping[Link, float] | None = None,
    ):
        self.texts, self._arcs = texts, sorted(arcs)
        # From the joint aligner: whether the solver proved its answer the best. Otherwise None.
        self.optimal = optimal
        self._pairs = _outer_first(pairs)
        self._more_pairs: Callable[[], Iterable[PairRow]] = tuple
        self._links = sorted(links)
        self._differences = None if differences is None else sorted(differences)
        self._chances, self._faint_links = chances, dict(faint_links or {})

    @property
    def source(self) -> Doc:
        return self.texts[0].doc

    @property
    def target(self) -> Doc:
        return self.texts[1].doc

    @property
    def pairs(self) -> list[PhrasePair]:
        """Nested, words included, one to one, in source order, outer first."""
        self._check_tokens()
        return list(self._phrase_pairs)

    @property
    def links(self) -> list[tuple[int, int]]:
        """Sorted pairs of token indices, many to many."""
        return [link.tokens for link in self._links]

    @property
    def link_scores(self) -> list[float]:
        return [link.score for link in self._links]

    @property
    def arcs(self) -> list[tuple[Token, Token]]:
        """The joint aligner's pairs of dependency arcs, each arc named by its dependent."""
        self._check_tokens()
        return [(self.source[i], self.target[j]) for i, j in self._arcs]

    @property
    def unaligned_source(self) -> list[Span]:
        """The maximal spans that have no counterpart: those of the deletes."""
        return self._unaligned(0)

    @property
    def unaligned_target(self) -> list[Span]:
        return self._unaligned(1)

    @property
    def sentences(self) -> list[tuple[tuple[Span, ...], tuple[Span, ...]]]:
        """The groups of sentences that correspond, in source order."""
        source, target = self.texts
        return [
            (tuple(map(source.span, left)), tuple(map(target.span, right)))
            for left, right in sentence_groups(self.index)
        ]

    @property
    def verdict(self) -> Verdict | None:
        """Whether the meaning changed, and where. None unless it was aligned with `check`."""
        if self._chances is None:
            return None
        changes = [
            Change(source, target, kind, score)
            for ranges, kind, score in self._differences or ()
            for source, target in [map(_span_or_none, self.texts, ranges)]
        ]
        return Verdict(*self._chances, changes)

    def project(self, span: Span) -> PhrasePair | None:
        """Pair any span of either Doc with its counterpart; None if that is gone or scattered.

        `.source` of the result is always in the source Doc, whichever Doc `span` is in. The
        counterpart keeps the span's label, `kb_id` and `id`.
        """
        return self.project_spans([span])[0]

    def project_spans(self, spans: Iterable[Span]) -> list[PhrasePair | None]:
        """One result for each span. Counterparts are chosen together, and never overlap."""
        spans = list(spans)
        sides = list(map(self._side_of, spans))
        rows = {
            side: iter(
                self._projectors[side](
                    [(s.start, s.end) for s, own in zip(spans, sides, strict=True) if own == side]
                )
            )
            for side in set(sides)
        }
        return [
            _with_counterpart(span, self.texts[1 - side].doc, side, next(rows[side]))
            for span, side in zip(spans, sides, strict=True)
        ]

    def counterpart(self, span: Span) -> Span | None:
        """The other side of `project(span)`."""
        if (pair := self.project(span)) is None:
            return None
        return pair.source if self._side_of(span) else pair.target

    def linked_tokens(self, token: Token) -> list[Token]:
        side = self._side_of(token.doc[token.i : token.i + 1])
        return [self.texts[1 - side].doc[i] for i in self.index.partners(side, token.i)]

    def edits(self) -> list[Edit]:
        """The flat reading, in source order. Every non-space token is in exactly one edit."""
        self._check_tokens()
        return list(self._edits)

    def to_json(self) -> dict[str, Any]:
        """Plain data with both texts, and token and character offsets."""
        return to_plain(*self._parts)

    @classmethod
    def from_json(cls, data: Mapping[str, Any], vocab: Vocab) -> "Alignment":
        return cls(*from_plain(data, vocab, (None, None)))

    @classmethod
    def from_links(
        cls,
        source: Doc | Span,
        target: Doc | Span,
        links: Iterable[Sequence[int]],
        *,
        spans_key: str = "phrases",
    ) -> "Alignment":
        """Wrap another aligner's links, given as pairs of token indices in the Docs.

        `pairs` holds the smallest nodes that the links join, in whatever trees the Docs have.
        """
        texts = AnalysedText.of(source, spans_key), AnalysedText.of(target, spans_key)
        given = sorted({(int(i), int(j)) for i, j in links})
        for link in given:
            for name, text, token in zip(SIDES, texts, link, strict=True):
                if token not in text.folded:
                    raise ValueError(
                        f"The link {link} is not to a word of the {name}, whose tokens are "
                        f"{text.extent[0]}:{text.extent[1]}. Links count the Doc's tokens "
                        "from 0, and whitespace tokens cannot be linked."
                    )
        link_rows = [LinkRow(link, 1.0, False) for link in given]
        relations = Relations(AlignmentIndex(texts, [], link_rows))
        trees = texts[0].aligned_tree, texts[1].aligned_tree
        pairs = []
        for left, right in chains_by_links(*trees, word_links(*texts, given)):
            s, t = texts[0].nodes[left[0]], texts[1].nodes[right[0]]
            ranges = s[:2], t[:2]
            pairs.append(PairRow(ranges, (s[2], t[2]), 1.0, True, relations.of(ranges)))
        return cls(texts, pairs, link_rows)

    def to_networkx(self) -> "nx.DiGraph":
        """Both trees and what joins them.

        Nodes are ("source" or "target", number), with `start`, `end`, `label` and `text`.
        An edge's `kind` is "child", "pair" (with `score`, `relation`, `compositional`), or
        "link" for linked words that are not a pair. Every linked edge has `link_score`.
        A paired phrase that is no constituent is a node outside the tree.
        """
        from .graph import to_graph

        return to_graph(AlignmentIndex(self.texts, self._all_pairs, self._links))

    def add_pairs_later(self, find: Callable[[], Iterable[PairRow]]) -> None:
        """For unchanged sentences, which are parsed only if their pairs are asked for.

        `index` does without them: there, links give the same answers.
        """
        self._more_pairs = find

    def _repr_html_(self) -> str:
        from ..render.html import notebook_frame  # the one import upwards: notebooks look here

        return notebook_frame(self)

    def __repr__(self) -> str:
        return f"<Alignment: {len(self._all_pairs)} pairs, {len(self._links)} links>"

    def __reduce__(self) -> tuple[type, Parts]:
        return Alignment, self._parts  # not the cached properties: Spans cannot be pickled

    @property
    def _parts(self) -> Parts:
        more = self._differences, self._chances, self._faint_links
        return self.texts, self._all_pairs, self._links, self._arcs, self.optimal, *more

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.index, self._differences)

    @cached_property
    def index(self) -> AlignmentIndex:
        return AlignmentIndex(self.texts, self._pairs, self._links)

    @cached_property
    def _projectors(self) -> list[Projector]:
        return [Projector(self.relations, self._faint_links, side) for side in (0, 1)]

    @cached_property
    def _all_pairs(self) -> list[PairRow]:
        return _outer_first([*self._pairs, *self._more_pairs()])

    @cached_property
    def _edits(self) -> list[Edit]:
        return flat_edits(self.relations)

    @cached_property
    def _phrase_pairs(self) -> list[PhrasePair]:
        source, target = self.texts
        return [
            PhrasePair(
                source.span(ranges[0], labels[0]),
                target.span(ranges[1], labels[1]),
                score,
                compositional,
                relation,
            )
            for ranges, labels, score, compositional, relation in self._all_pairs
        ]

    def _check_tokens(self) -> None:
        for text in self.texts:
            text.check_tokens()

    def _side_of(self, span: Span) -> int:
        if not isinstance(span, Span):
            raise TypeError(f"Expected a Span, such as doc[2:4], and got {type(span).__name__}.")
        self._check_tokens()
        sides = [side for side, text in enumerate(self.texts) if text.doc is span.doc]
        if not sides:
            raise ValueError(
                f"The span {span.text!r} is in neither of the aligned Docs. "
                "Take it from alignment.source or alignment.target."
            )
        extent = span.start, span.end
        return max(sides, key=lambda side: len(self.texts[side].words_in(extent)))

    def _unaligned(self, side: int) -> list[Span]:
        spans = ((e.source, e.target)[side] for e in self.edits() if e.relation is None)
        return sorted((span for span in spans if span is not None), key=lambda span: span.start)


def _with_counterpart(span: Span, doc: Doc, side: int, row: PairRow | None) -> PhrasePair | None:
    if row is None:
        return None
    other = Span(doc, *row.ranges[1 - side], span.label_, kb_id=span.kb_id_)
    named = span.id in span.vocab.strings  # type: ignore[operator]
    other.id = doc.vocab.strings.add(span.id_) if named else span.id
    source, target = (other, span) if side else (span, other)
    return PhrasePair(source, target, row.score, row.compositional, row.relation)


def _outer_first(pairs: Iterable[PairRow]) -> list[PairRow]:
    return sorted(pairs, key=lambda row: (row.ranges[0][0], -row.ranges[0][1]))


def _span_or_none(text: AnalysedText, tokens: Range) -> Span | None:
    return text.span(tokens) if tokens[0] < tokens[1] else None
