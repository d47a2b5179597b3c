"""The `Alignment` class."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..text.analysed import AnalysedText, Texts, word_links
from ..text.ranges import Range
from ..text.tree import chains_by_links
from .edits import flat_edits
from .index import AlignmentIndex
from .linked import linked_groups
from .plain import SIDES, from_plain, to_plain
from .projection import Projector
from .relation import Relations
from .rows import (
    UNSURE,
    Chances,
    Change,
    Claim,
    Difference,
    Edit,
    LinkRow,
    PairRow,
    Parts,
    PhrasePair,
    Verdict,
)
from .stretches import Evidence

if TYPE_CHECKING:
    import networkx as nx


class Alignment:
    """Which phrase of `source` became which of `target`. Offsets refer to those Docs.

    `index` lacks the pairs of unchanged sentences: there, links give the same answers.
    """

    def __init__(self, parts: Parts):
        self.texts, self.optimal, links = parts.texts, parts.optimal, sorted(parts.links)
        couples = (link.tokens for link in links)
        groups = linked_groups(self.texts, couples) if parts.groups is None else parts.groups
        self.groups = sorted(groups)
        differences = parts.differences and sorted(parts.differences)
        self._parts = parts._replace(
            links=links, arcs=sorted(parts.arcs), differences=differences, groups=self.groups
        )
        self.index = AlignmentIndex(parts.texts, _outer_first(parts.pairs), links)
        # The last stage, if sentences were set aside. It may run a model, so only `whole` calls it.
        self.parse_rest: Callable[[Alignment], tuple[Texts, list[PairRow]]] | None = None
        # Completes a check's chances. It runs a model that a comparison has no need of.
        self.read_claims: Callable[[], Chances] | None = None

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
        return [link.tokens for link in self.index.links]

    @property
    def link_scores(self) -> list[float]:
        return [link.score for link in self.index.links]

    @property
    def arcs(self) -> list[tuple[Token, Token]]:
        """The joint aligner's pairs of dependency arcs, each arc named by its dependent."""
        self._check_tokens()
        return [(self.source[i], self.target[j]) for i, j in self._parts.arcs]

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
        source, target = (list(map(text.span, text.sentences)) for text in self.texts)
        return [(tuple(source[n] for n in a), tuple(target[n] for n in b)) for a, b in self.groups]

    @property
    def verdict(self) -> Verdict | None:
        """Whether the meaning changed, and where. None unless it was aligned with `check`."""
        if self._parts.chances is None:
            return None
        changes, doubts = list[Change](), list[Change]()
        for own in self._parts.differences or ():
            source, target = map(_span_or_none, self.texts, own.ranges)
            (changes if own.is_change else doubts).append(Change(source, target, *own[1:]))
        return Verdict(self._parts.chances.same_meaning, changes, doubts, self._support)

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
        ranges: dict[int, list[Range]] = {}
        for span, side in zip(spans, sides, strict=True):
            ranges.setdefault(side, []).append((span.start, span.end))
        rows = {side: iter(self._projectors[side](own)) for side, own in ranges.items()}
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
        return to_plain(self._whole_parts())

    @classmethod
    def from_json(cls, data: Mapping[str, Any], vocab: Vocab) -> "Alignment":
        return cls(from_plain(data, vocab, (None, None)))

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
        Nothing has judged them, so those that differ are "unsure".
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
        index, whole = AlignmentIndex(texts, [], link_rows), (texts[0].extent, texts[1].extent)
        unjudged = [] if index.same_words(whole) else [Difference(whole, "different", UNSURE)]
        relations = Relations(index, unjudged)
        trees = texts[0].aligned_tree, texts[1].aligned_tree
        pairs = []
        for left, right in chains_by_links(*trees, word_links(texts, given)):
            s, t = texts[0].nodes[left[0]], texts[1].nodes[right[0]]
            ranges = s[:2], t[:2]
            pairs.append(PairRow(ranges, (s[2], t[2]), 1.0, True, relations.of(ranges)))
        return cls(Parts(texts, pairs, link_rows, differences=unjudged))

    def to_networkx(self) -> "nx.DiGraph":
        """Both trees and what joins them.

        Nodes are ("source" or "target", number), with `start`, `end`, `label` and `text`.
        An edge's `kind` is "child", "pair" (with `score`, `relation`, `compositional`), or
        "link" for linked words that are not a pair. Every linked edge has `link_score`.
        A paired phrase that is no constituent is a node outside the tree.
        """
        from .graph import to_graph

        return to_graph(self.whole)

    def _repr_html_(self) -> str:
        from ..render.html import notebook_frame  # the one import upwards: notebooks look here

        return notebook_frame(self)

    def __repr__(self) -> str:
        return f"<Alignment: {len(self.groups)} groups of sentences, {len(self.index.links)} links>"

    def __reduce__(self) -> tuple[type, tuple[Parts]]:
        return Alignment, (self._whole_parts(),)  # not what is cached: Spans cannot be pickled

    def _whole_parts(self) -> Parts:
        whole = self.whole
        return self._parts._replace(texts=whole.texts, pairs=whole.pairs, chances=self._chances)

    def _support(self) -> tuple[float, list[Claim]]:
        assert self._chances is not None
        old, new = (text.span for text in self.texts)
        return self._chances.supported, [
            Claim(new(tokens), chance, list(map(old, evidence)), list(map(new, unsupported)))
            for tokens, chance, evidence, unsupported in self._chances.claims
        ]

    @cached_property
    def _chances(self) -> Chances | None:
        return self.read_claims() if self.read_claims else self._parts.chances

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.index, self._parts.differences)

    @cached_property
    def whole(self) -> AlignmentIndex:
        """With the trees and the pairs of every sentence."""
        if self.parse_rest is None:
            return self.index
        texts, pairs = self.parse_rest(self)
        return AlignmentIndex(texts, _outer_first([*self.index.pairs, *pairs]), self.index.links)

    @property
    def evidence(self) -> Evidence:
        """The links from the source, faint ones too."""
        return self._projectors[0].evidence

    @cached_property
    def _projectors(self) -> list[Projector]:
        faint = self._parts.faint_links
        return [Projector(self.relations, faint, self.groups, side) for side in (0, 1)]

    @cached_property
    def _edits(self) -> list[Edit]:
        return flat_edits(self.relations)

    @cached_property
    def _phrase_pairs(self) -> list[PhrasePair]:
        source, target = self.texts
        return [
            PhrasePair(source.span(old, labels[0]), target.span(new, labels[1]), *rest)  # type: ignore[arg-type]
            for (old, new), labels, *rest in self.whole.pairs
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
