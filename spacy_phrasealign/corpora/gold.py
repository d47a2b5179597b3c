"""A labelled pair of texts, and its form as one Doc, which `spacy train` can carry.

The Doc is the source, the token SEPARATOR, then the target. Links and phrase pairs are
parallel span groups, and a given tree is in the usual group, `doc.spans["phrases"]`.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import FormatError
from ..text.ranges import Link
from ..text.tree import Bracket
from ..text.vocabs import vocab_for

SEPARATOR = "␞␞␞"
FORMAT_VERSION = 1

NULL = (0, 0)  # in the place of a range: the other phrase has no counterpart


class GoldPhrases(NamedTuple):
    """Two token ranges that an annotator paired. `relation` is "" if not labelled."""

    source: tuple[int, int]
    target: tuple[int, int]
    relation: str = ""
    annotator: int = 0


@dataclass
class GoldText:
    words: list[str]
    spaces: list[bool] | None = None
    tree: list[Bracket] | None = None
    arcs: list[tuple[int, str]] | None = None  # each word's head and label; a root heads itself
    lang: str = ""  # if it is not the pipeline's

    def to_doc(self, vocab: Vocab, spans_key: str = "phrases") -> Doc:
        heads, deps = map(list, zip(*self.arcs, strict=True)) if self.arcs else (None, None)
        vocab = vocab_for(self.lang, vocab)
        doc = Doc(vocab, self.words, self.spaces, heads=heads, deps=deps)  # type: ignore[arg-type]
        if self.tree is not None:
            doc.spans[spans_key] = [Span(doc, *bracket) for bracket in self.tree]
        return doc


@dataclass
class GoldPair:
    """`kind` says what was labelled.

    "links": word links. Each is "sure" or "possible", or is sure and has its relation:
        "paraphrase", or "related" (the content differs).
    "chunks": chunk pairs, as in iSTS. `links` joins all words of aligned chunks.
    "phrases": pairs of tree nodes by one or more annotators, as in SPADE.
    """

    source: GoldText
    target: GoldText
    links: dict[Link, str] = field(default_factory=dict)
    phrases: list[GoldPhrases] = field(default_factory=list)
    kind: str = "links"
    corpus: str = ""

    def mirrored(self) -> "GoldPair":
        links = {(j, i): label for (i, j), label in self.links.items()}
        phrases = [row._replace(source=row.target, target=row.source) for row in self.phrases]
        return replace(self, source=self.target, target=self.source, links=links, phrases=phrases)

    def to_doc(self, vocab: Vocab, spans_key: str = "phrases") -> Doc:
        source, target = self.source, self.target
        shift = len(source.words) + 1
        # Given `spaces`, spaCy's corpus reader would tokenize the text anew.
        doc = Doc(vocab, [*source.words, SEPARATOR, *target.words])
        links = [
            GoldPhrases((i, i + 1), (j, j + 1), label)
            for (i, j), label in sorted(self.links.items())
        ]
        for name, rows in (("links", links), ("phrases", self.phrases)):
            for side, offset in ((0, 0), (1, shift)):
                doc.spans[_group(name, side)] = [
                    Span(doc, start + offset, end + offset, row.relation, span_id=row.annotator)
                    for row in rows
                    for start, end in [row.target if side else row.source]
                ]
        attrs = {"format_version": FORMAT_VERSION, "kind": self.kind, "corpus": self.corpus}
        doc.spans[_group("links", 0)].attrs = attrs | {
            "spaces": [source.spaces, target.spaces],
            "arcs": [source.arcs, target.arcs],
            "langs": [source.lang, target.lang],
        }
        if source.tree is not None and target.tree is not None:
            brackets = source.tree + [(a + shift, b + shift, label) for a, b, label in target.tree]
            doc.spans[spans_key] = [Span(doc, *bracket) for bracket in brackets]
        return doc

    @classmethod
    def from_doc(cls, doc: Doc, spans_key: str = "phrases") -> "GoldPair":
        texts = split_texts(doc, spans_key)
        if texts is None or _group("links", 0) not in doc.spans:
            raise FormatError(
                f"{doc.text[:60]!r} is not a labelled pair. Make training data with "
                "`phrasealign convert`, or with GoldPair.to_doc()."
            )
        attrs = doc.spans[_group("links", 0)].attrs
        FormatError.check_version("This pair has", attrs.get("format_version"), FORMAT_VERSION)
        more = attrs.get("arcs", [None] * 2), attrs.get("langs", [""] * 2)
        for text, spaces, arcs, lang in zip(texts, attrs["spaces"], *more, strict=True):
            text.lang = lang
            text.spaces = spaces and list(spaces)
            text.arcs = arcs and [(head, label) for head, label in arcs]
        shift = len(texts[0].words) + 1
        links, phrases = (
            [
                GoldPhrases((s.start, s.end), (t.start - shift, t.end - shift), s.label_, s.id)
                for s, t in zip(doc.spans[_group(name, 0)], doc.spans[_group(name, 1)], strict=True)
            ]
            for name in ("links", "phrases")
        )
        by_tokens = {(link.source[0], link.target[0]): link.relation for link in links}
        return cls(*texts, by_tokens, phrases, attrs["kind"], attrs["corpus"])


def split_texts(doc: Doc, spans_key: str = "phrases") -> tuple[GoldText, GoldText] | None:
    """The two texts of a pair's Doc, or None for an ordinary Doc."""
    found = (doc.to_array("ORTH") == doc.vocab.strings[SEPARATOR]).nonzero()[0]
    if len(found) != 1:
        return None
    texts = []
    for part in (doc[: int(found[0])], doc[int(found[0]) + 1 :]):
        text = GoldText([token.text for token in part])
        if spans_key in doc.spans:
            text.tree = [
                (span.start - part.start, span.end - part.start, span.label_)
                for span in doc.spans[spans_key]
                if part.start <= span.start < part.end
            ]
        texts.append(text)
    return texts[0], texts[1]


def _group(name: str, side: int) -> str:
    return f"gold_{name}_{('source', 'target')[side]}"


def in_languages(pair: GoldPair, source: str, target: str) -> GoldPair:
    texts = replace(pair.source, lang=source), replace(pair.target, lang=target)
    return replace(pair, source=texts[0], target=texts[1], corpus=f"{source}-{target}")
