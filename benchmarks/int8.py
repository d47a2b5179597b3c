"""How far the int8 encoder moves the scores.

Usage: python benchmarks/int8.py CORPORA/multimwa/mtref-dev.tsv
"""

from pathlib import Path

import numpy as np
import spacy
import typer

from spacy_phrasealign import Alignment
from spacy_phrasealign.corpora.counts import count_pair
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.metrics import compute_metrics
from spacy_phrasealign.pipeline.gold import gold_docs

SINGLES = 50


def drifts(one: Alignment, other: Alignment) -> list[float]:
    """The change in each link's score. A link that comes or goes is not counted."""
    first, second = (dict(zip(a.links, a.link_scores, strict=True)) for a in (one, other))
    return [abs(first[link] - second[link]) for link in first.keys() & second]


def summary(ones: list[Alignment], others: list[Alignment]) -> str:
    moves = np.concatenate(list(map(drifts, ones, others)))
    return f"by {moves.mean():.1g} on average, and by {moves.max():.1g} at most"


def main(corpus: Path, limit: int = 400) -> None:
    pairs, found = read_pairs(corpus)[:limit], {}
    for name in ("float32", "int8"):
        aligner = spacy.blank("en").add_pipe("phrase_aligner", config={"int8": name == "int8"})
        found[name] = list(aligner.align_pairs(gold_docs(aligner, pairs)))
        scores = compute_metrics(list(map(count_pair, found[name], pairs)))
        alone = [aligner.align(*next(gold_docs(aligner, [pair]))) for pair in pairs[:SINGLES]]
        print(f"{name}: word F1 {100 * scores['word_f']:.2f}")
        print(f"  batch-mates move a score {summary(found[name], alone)}")
    print(f"int8 moves a score {summary(*found.values())}")


if __name__ == "__main__":
    typer.run(main)
