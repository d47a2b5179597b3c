"""An alignment as plain data, and back. docs/formats.md describes the format."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import FormatError
from ..text.analysed import AnalysedText
from ..text.blocks import Block
from ..text.ranges import Range
from ..text.stamps import PARTIAL
from ..text.tree import Tree
from ..text.vocabs import lasting_vocab, vocab_for
from ..text.words import Words
from .rows import Chances, ClaimRow, Difference, LinkRow, PairRow, Parts

FORMAT_VERSION = 4
SIDES = ("source", "target")


def to_plain(parts: Parts) -> dict[str, Any]:
    texts, pairs, links, arcs, optimal, differences, chances, faint_links, groups = parts
    strings = [text.doc.text for text in texts]
    offsets = [text.offsets.tolist() for text in texts]

    def phrase(side: int, tokens: Range, **label: str) -> dict[str, Any]:
        first, last = offsets[side][tokens[0]][0], offsets[side][tokens[1] - 1][1]
        place = {"start": tokens[0], "end": tokens[1], "start_char": first, "end_char": last}
        return {"text": strings[side][first:last], **label, **place}

    def change(own: Difference) -> dict[str, Any]:
        sides = (phrase(n, (a, b)) if a < b else None for n, (a, b) in enumerate(own.ranges))
        return {"kind": own.kind, "score": own.score, **dict(zip(SIDES, sides, strict=True))}

    def claim(own: ClaimRow) -> dict[str, Any]:
        return {
            "span": phrase(1, own.tokens),
            "supported": own.supported,
            "evidence": [phrase(0, tokens) for tokens in own.evidence],
            "unsupported": [phrase(1, tokens) for tokens in own.unsupported],
        }

    data: dict[str, Any] = {"format_version": FORMAT_VERSION}
    data |= zip(SIDES, strings, strict=True)
    data["pairs"] = [
        {name: phrase(n, row.ranges[n], label=row.labels[n]) for n, name in enumerate(SIDES)}
        | {"score": row.score, "relation": row.relation, "compositional": row.compositional}
        for row in pairs
    ]
    data["links"] = [list(link.tokens) for link in links]
    data["link_scores"] = [link.score for link in links]
    data["related_links"] = [list(link.tokens) for link in links if link.related]
    data["faint_links"] = [[i, j, score] for (i, j), score in sorted(faint_links.items())]
    data["sentences"] = [list(map(list, group)) for group in groups or ()]
    data["arcs"], data["optimal"] = [list(arc) for arc in arcs], optimal
    found = [own._asdict() | {"ranges": list(map(list, own.ranges))} for own in differences or ()]
    data["differences"] = None if differences is None else found
    data["verdict"] = chances and chances._asdict() | {
        name: [change(own) for own in differences or () if own.is_change == is_change]
        for name, is_change in (("changes", True), ("doubts", False))
    }
    if chances:
        data["verdict"]["claims"] = list(map(claim, chances.claims))
    for name, text, tokens in zip(SIDES, texts, offsets, strict=True):
        shift = text.word_range[0]
        data[f"{name}_lang"] = text.words.lexicon.code
        data[f"{name}_tokens"] = tokens
        data[f"{name}_extent"] = list(text.extent)
        data[f"{name}_sentences"] = [list(sentence) for sentence in text.sentences]
        data[f"{name}_blocks"] = [
            own._asdict() | {"headings": list(own.headings), "cells": list(map(list, own.cells))}
            for own in text.words.blocks
        ]
        data[f"{name}_tree"] = list(map(list, text.in_tokens(text.aligned_tree.brackets(), shift)))
        if optimal is not None and text.doc.has_annotation("DEP"):
            data[f"{name}_heads"] = [token.head.i for token in text.doc]
            data[f"{name}_deps"] = [token.dep_ for token in text.doc]
    return data


def from_plain(data: Mapping[str, Any], vocab: Vocab, docs: Sequence[Doc | None]) -> Parts:
    """`docs` holds, for each side, the Doc to use, or None to have one built."""
    version = data.get("format_version") if isinstance(data, Mapping) else None
    FormatError.check_version("This alignment has", version, FORMAT_VERSION)
    try:
        source, target = (_text(data, n, vocab, d) for n, d in zip(SIDES, docs, strict=True))
        pairs = list(map(_pair, data["pairs"]))
        related = {(i, j) for i, j in data["related_links"]}
        links = [
            LinkRow((i, j), score, (i, j) in related)
            for (i, j), score in zip(data["links"], data["link_scores"], strict=True)
        ]
        arcs, optimal = [(i, j) for i, j in data["arcs"]], data["optimal"]
        differences = data.get("differences") and [
            Difference(((a, b), (c, d)), item["kind"], item["score"])
            for item in data["differences"]
            for (a, b), (c, d) in [item["ranges"]]
        ]
        verdict = data.get("verdict")
        claims = [_claim(own, source, target) for own in (verdict or {}).get("claims", ())]
        chances = verdict and Chances(verdict["same_meaning"], verdict["supported"], claims)
        faint = {(i, j): float(score) for i, j, score in data.get("faint_links", ())}
        ends = [*(link.tokens for link in links), *arcs, *faint]
        ends += [(s[edge] - edge, t[edge] - edge) for (s, t), *_ in pairs for edge in (0, 1)]
        if not all(i in source.folded and j in target.folded for i, j in ends):
            raise ValueError("an offset is not that of a word")
        groups = None
        if data["format_version"] >= 4:
            groups = [(tuple(left), tuple(right)) for left, right in data["sentences"]]
        for text, numbers in zip((source, target), zip(*groups or (), strict=True), strict=False):
            if not all(0 <= n < len(text.sentences) for own in numbers for n in own):
                raise ValueError("a group has a sentence that its text lacks")
        for ranges, *_ in differences or ():
            for text, (start, end) in zip((source, target), ranges, strict=True):
                if not 0 <= start <= end <= len(text.offsets):
                    raise ValueError("a difference lies outside its text")
    except (AttributeError, KeyError, IndexError, TypeError, ValueError) as error:
        raise FormatError(
            f"This is not a whole alignment ({type(error).__name__}: {error}). "
            "Pass the output of Alignment.to_json() unchanged."
        ) from error
    return Parts((source, target), pairs, links, arcs, optimal, differences, chances, faint, groups)


def _pair(data: Mapping[str, Any]) -> PairRow:
    s, t = data["source"], data["target"]
    ranges, labels = ((s["start"], s["end"]), (t["start"], t["end"])), (s["label"], t["label"])
    return PairRow(ranges, labels, data["score"], data["compositional"], data["relation"])


def _claim(data: Mapping[str, Any], source: AnalysedText, target: AnalysedText) -> ClaimRow:
    def tokens(text: AnalysedText, phrase: Mapping[str, Any]) -> Range:
        if not 0 <= phrase["start"] < phrase["end"] <= len(text.offsets):
            raise ValueError("a claim lies outside its text")
        return phrase["start"], phrase["end"]

    evidence = tuple(tokens(source, own) for own in data["evidence"])
    unsupported = tuple(tokens(target, own) for own in data["unsupported"])
    return ClaimRow(tokens(target, data["span"]), float(data["supported"]), evidence, unsupported)


def _text(data: Mapping[str, Any], name: str, vocab: Vocab, own: Doc | None) -> AnalysedText:
    string, tokens = data[name], data[f"{name}_tokens"]
    following = [start for start, _ in tokens[1:]] + [len(string)]
    starts = {0} | {start for start, _ in data[f"{name}_sentences"]}
    languages = {side: data.get(f"{side}_lang", "en") for side in SIDES}
    if set(languages.values()) != {"en"}:  # an English preset reads any Doc as English
        vocab = vocab_for(languages[name], vocab)
    doc = Doc(
        lasting_vocab(vocab),
        [string[start:end] for start, end in tokens],
        [end < after for (_, end), after in zip(tokens, following, strict=False)],
        sent_starts=[index in starts for index in range(len(tokens))],
        heads=data.get(f"{name}_heads"),
        deps=data.get(f"{name}_deps"),
    )
    spans = doc.spans["phrases"] = [Span(doc, *bracket) for bracket in data[f"{name}_tree"]]
    blocks = [Block(**own) for own in data.get(f"{name}_blocks", ())]
    words = Words.of(doc, languages[name], blocks)
    # As they were stored: before version 4, a parser's sentence could run over several blocks.
    bounds = {n for own in data[f"{name}_sentences"] for n in words.word_range(*own)}
    words = replace(words, sentence_bounds=tuple(sorted({0, *bounds, len(words)})))
    offsets = np.array(tokens, dtype=np.int64).reshape(-1, 2)
    start, end = data[f"{name}_extent"]
    # Not by `tree_from_spans`: a Span's tree is whole as it is, with no root over its sentence.
    brackets = [(*words.word_range(span.start, span.end), span.label_) for span in spans]
    tree = Tree.from_brackets(len(words), brackets, keep_unary=True)
    if words.word_range(start, end) != (0, len(words)):
        doc.spans["phrases"].attrs.update(PARTIAL)
    return AnalysedText(doc if own is None else own, words, tree, offsets, (start, end))
