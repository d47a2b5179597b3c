"""The measures of Arase and Tsujii (2020): ALIR, ALIP and ALIF."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from ..text.ranges import Range
from .gold import NULL, GoldPair

Pair = tuple[Range, Range]


def annotations(gold: GoldPair) -> list[set[Pair]]:
    """Each annotator's pairs, null alignments included."""
    found: dict[int, set[Pair]] = {}
    for phrases in gold.phrases:
        found.setdefault(phrases.annotator, set()).add((phrases.source, phrases.target))
    return [found[annotator] for annotator in sorted(found)]


def with_nulls(
    pairs: Sequence[Pair], source: Iterable[Range], target: Iterable[Range]
) -> set[Pair]:
    """The pairs, and a null alignment for each node that is in none."""
    left = Counter(source) - Counter(pair[0] for pair in pairs)
    right = Counter(target) - Counter(pair[1] for pair in pairs)
    return {*pairs, *((node, NULL) for node in left), *((NULL, node) for node in right)}


def alif_counts(found: set[Pair], references: Sequence[set[Pair]], gold: GoldPair) -> np.ndarray:
    """For each two annotators: hits in either's pairs, pairs found, hits in both's, both's.

    As in the authors' code, pairs are compared by their text, so a unary chain counts once.
    """

    def texts(pairs: set[Pair]) -> set[tuple[str, str]]:
        source, target = gold.source.words, gold.target.words
        return {(" ".join(source[slice(*s)]), " ".join(target[slice(*t)])) for s, t in pairs}

    ours, theirs = texts(found), [texts(reference) for reference in references]
    couples = list(combinations(theirs, 2)) or [(own, own) for own in theirs]
    rows = [(len(ours & (a | b)), len(ours), len(ours & a & b), len(a & b)) for a, b in couples]
    return np.array(rows + [(0, 0, 0, 0)] * (3 - len(rows)), dtype=np.float64).ravel()


def alif(counts: np.ndarray) -> dict[str, float]:
    """From counts summed over a corpus: the mean over the couples of annotators."""
    rows = [row for row in counts.reshape(-1, 4) if row[1] and row[3]] or [np.array([0, 1, 0, 1])]
    scores = [(row[0] / row[1], row[2] / row[3]) for row in rows]
    f_scores = [2 * p * r / (p + r) if p + r else 0.0 for p, r in scores]
    precision, recall = np.mean(scores, 0).tolist()
    return {"alir": recall, "alip": precision, "alif": float(np.mean(f_scores))}
