"""Phrase-pair corpora for the paper's experiments: the licensed ones, or one derived from links."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.gold import GoldPair, GoldPhrases
from spacy_phrasealign.corpora.phrases import with_nulls
from spacy_phrasealign.pipeline.base import Aligner
from spacy_phrasealign.pipeline.gold import gold_docs
from spacy_phrasealign.text.analysed import AnalysedText, word_links
from spacy_phrasealign.text.tree import chains_by_links

Splits = dict[str, list[GoldPair]]


def split_for_validation(pairs: Sequence[GoldPair]) -> Splits:
    """90% to train on and 10% to stop early on. A single pair has to serve as both."""
    shuffled = random.Random(0).sample(pairs, len(pairs))
    count = max(1, len(pairs) // 10)
    return {"train": shuffled[count:] or shuffled, "valid": shuffled[:count]}


def licensed_splits(folder: Path) -> Splits:
    """From a folder with ESPADA/, SPADE/dev/ and SPADE/test/."""
    splits = split_for_validation(read_pairs(folder / "ESPADA", "enju"))
    return splits | {name: read_pairs(folder / "SPADE" / name, "enju") for name in ("dev", "test")}


def derive_phrases(aligner: Aligner, pairs: Sequence[GoldPair]) -> list[GoldPair]:
    """Parse link-labelled pairs, and pair the nodes that hold the same links.

    The sure links play one annotator, and the sure and possible links together a second.
    """
    derived = []
    for gold, docs in zip(pairs, gold_docs(aligner, pairs), strict=True):
        source, target = aligner.prepare(docs)
        sure = [link for link, label in gold.links.items() if label != "possible"]
        phrases = [
            GoldPhrases(left, right, "", annotator)
            for annotator, links in enumerate((sure, list(gold.links)))
            for left, right in sorted(_node_pairs(source, target, links))
        ]
        texts = [
            replace(text, tree=parsed.in_tokens(parsed.tree.brackets()))
            for text, parsed in ((gold.source, source), (gold.target, target))
        ]
        derived.append(GoldPair(texts[0], texts[1], phrases=phrases, kind="phrases"))
    return derived


def _node_pairs(
    source: AnalysedText, target: AnalysedText, links: list[tuple[int, int]]
) -> Iterator:
    chains = chains_by_links(source.tree, target.tree, word_links((source, target), links))
    left, right = ([node[:2] for node in text.nodes] for text in (source, target))
    # Nodes with the same links pair off from the smallest up.
    pairs = [(left[u], right[v]) for chain in chains for u, v in zip(*chain, strict=False)]
    yield from with_nulls(pairs, left, right)
