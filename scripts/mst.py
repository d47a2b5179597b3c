"""Dependency parses in MSTParser's layout, as they come with the Edinburgh corpus."""

import gzip
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spacy_phrasealign.corpora.gold import GoldPair
from spacy_phrasealign.errors import FormatError


def with_parses(pairs: Sequence[GoldPair], path: Path) -> list[GoldPair]:
    """The file has five lines a sentence, source and target in turn. Heads count from 1."""
    blocks = gzip.decompress(path.read_bytes()).decode("utf-8").strip().split("\n\n")
    texts = [text for pair in pairs for text in (pair.source, pair.target)]
    if len(blocks) != len(texts):
        raise FormatError(f"{path} has {len(blocks)} parses for {len(texts)} sentences.")
    for number, block in enumerate(blocks):
        _, _, labels, heads, *_ = (line.split("\t") for line in block.splitlines())
        if len(heads) != len(texts[number].words):
            raise FormatError(f"{path}: parse {number + 1} does not have its sentence's words.")
        # Some heads point past the end: those words are roots too.
        arcs = [
            (head - 1, label) if 0 < head <= len(heads) else (word, "ROOT")
            for word, (head, label) in enumerate(zip(map(int, heads), labels, strict=True))
        ]
        texts[number] = replace(texts[number], arcs=arcs)
    return [
        replace(pair, source=source, target=target)
        for pair, source, target in zip(pairs, texts[::2], texts[1::2], strict=True)
    ]
