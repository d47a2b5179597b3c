"""Flat trees: a sentence, its chunks, their words."""

from collections.abc import Sequence
from itertools import groupby

import torch

from ...forms import is_punctuation
from ...text.tree import Bracket, Tree
from ...text.words import Segment
from .bundled import BundledParser

_NOMINAL = frozenset({"NP", "NX", "NAC", "WHNP"})
_MODIFIERS = frozenset({"QP", "ADJP", "ADVP", "WHADJP", "NX", "NAC"})
_CHUNKS = _NOMINAL | {"ADJP", "ADVP", "WHADVP", "QP", "CONJP", "INTJ"}


class ChunkParser(BundledParser):
    """Flattens the bundled parser's trees, so it needs no tagger."""

    def __call__(
        self, segments: Sequence[Segment], vectors: Sequence[torch.Tensor]
    ) -> list[list[Bracket]]:
        parsed = super().__call__(segments, vectors)
        return [to_chunks(s.words, brackets) for s, brackets in zip(segments, parsed, strict=True)]


def to_chunks(words: Sequence[str], brackets: Sequence[Bracket]) -> list[Bracket]:
    """Base phrases, verb groups, and prepositions joined with the noun phrase after them."""
    tree = Tree.from_brackets(len(words), brackets, keep_unary=True)
    parents, labels = tree.parents.tolist(), tree.labels
    is_base = [True] * len(tree)
    for node, parent in enumerate(parents):
        simple = labels[node] in _MODIFIERS or (tree.widths[node] == 1 and labels[node] != "PP")
        if parent >= 0 and not (is_base[node] and simple and not _heads_phrase(tree, node)):
            is_base[parent] = False
    # Each word's chunk, as (label, a number that tells neighbouring chunks apart).
    chunk_of: list[tuple[str, int]] = [("", 0)] * len(words)
    for node, label in enumerate(labels):  # inner first, so that the outermost wins
        start, end = int(tree.starts[node]), int(tree.ends[node])
        if label in _CHUNKS and is_base[node]:
            chunk_of[start:end] = [("NP" if label in _NOMINAL else label, node)] * (end - start)
        elif end - start == 1 and not is_punctuation(words[start]):
            above = label or labels[parents[node]]
            if above in ("VP", "PRT", "PP"):
                chunk_of[start] = ("PP" if above == "PP" else "VP", 0)
            elif above in _NOMINAL and words[start].lower() not in ("and", "or"):
                chunk_of[start] = ("NP", parents[node])
    chunks: list[Bracket] = []
    end, after_preposition = 0, False
    for (label, _), members in groupby(chunk_of):
        start, end = end, end + len(list(members))
        if after_preposition and label == "NP":
            chunks[-1] = (chunks[-1][0], end, "PP")
        elif label:
            chunks.append((start, end, label))
        after_preposition = label == "PP"
    return [(0, len(words), brackets[0][2]), *(c for c in chunks if c[1] - c[0] < len(words))]


def _heads_phrase(tree: Tree, node: int) -> bool:
    """Whether this is a one-word NP inside a larger one, as in "[London] and [Paris]"."""
    return tree.labels[node] == "NP" and tree.widths[tree.parents[node]] > 1
