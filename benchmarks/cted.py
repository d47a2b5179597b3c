"""Time CTED with backtrace against edist.uted and the NetworkX decoder.

All three get the same trees and costs: the bundled parser's trees and pooled cosines for
sentence pairs of a corpus.
Usage: pip install edist; python benchmarks/cted.py CORPORA/multimwa/mtref-dev.tsv
"""

import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import spacy
import typer
from edist import uted

from spacy_phrasealign.aligners.blocks import block_of
from spacy_phrasealign.aligners.decoding.cted import CompiledMapping
from spacy_phrasealign.aligners.decoding.reference import FlowMapping
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.pipeline.gold import gold_docs
from spacy_phrasealign.text.tree import Tree

THRESHOLD = 0.6
NULL = (1 - THRESHOLD) / 2


def preorder(tree: Tree) -> tuple[list[int], list[list[int]]]:
    """The nodes in the order that edist needs, and each one's children in that numbering."""
    nodes = sorted(range(len(tree)), key=lambda node: (tree.starts[node], -node))
    return nodes, [[n for n, child in enumerate(nodes) if tree.parents[child] == p] for p in nodes]


def seconds(run: Callable[[], object], times: int) -> float:
    return min(timeit.repeat(run, number=times, repeat=3)) / times


def time_pair(source: Tree, target: Tree, scores: np.ndarray) -> list[float]:
    gains = scores.astype(np.float64) - THRESHOLD
    costs = np.minimum(1 - scores.astype(np.float64), 2 * NULL).tolist()

    def delta(u: int | None, v: int | None) -> float:
        return NULL if u is None or v is None else costs[u][v]

    ours = partial(CompiledMapping, source.parents, target.parents, gains)
    flow = partial(FlowMapping, source.parents, target.parents, gains)
    theirs = partial(uted.uted, *preorder(source), *preorder(target), delta)
    all_null = NULL * (len(source) + len(target))
    distances = [all_null - gains[*solve().pairs.T].sum() for solve in (ours, flow)]
    np.testing.assert_allclose(distances, theirs(), atol=1e-5)
    return [seconds(ours, 200), seconds(theirs, 20), seconds(flow, 1)]


def main(corpus: Path, pairs: int = 20) -> None:
    aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": "pooled"})
    blocks = [
        block_of(aligner.prepare(docs)) for docs in gold_docs(aligner, read_pairs(corpus)[:pairs])
    ]
    blocks = [block for block in blocks if all(len(side.tree.roots) == 1 for side in block)]
    times = np.mean(
        [
            time_pair(source.tree, target.tree, scores.pairs)
            for (source, target), scores in zip(blocks, aligner.model.predict(blocks), strict=True)
        ],
        axis=0,
    )
    nodes = np.mean([len(side.tree) for block in blocks for side in block])
    print(f"{len(blocks)} pairs, {nodes:.0f} nodes a tree; all three reach the same optimum")
    names = ("compiled, with backtrace", "edist.uted, distance only", "NetworkX decoder")
    for name, taken in zip(names, times, strict=True):
        print(f"{name:28}{taken * 1e6:12,.0f} µs {taken / times[0]:10,.1f}x")


if __name__ == "__main__":
    typer.run(main)
