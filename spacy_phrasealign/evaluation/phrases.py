"""The measures of Arase and Tsujii (2020): ALIR, ALIP, and how compositional pairs are."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from ..alignment.rows import Range
from ..corpora.gold import NULL, GoldPair
from ..tree import Tree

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


def human_agreement(pairs: Sequence[GoldPair]) -> dict[str, float] | None:
    """Each of three annotators against the other two. None without three annotators."""
    rows = [
        [alif_counts(own[k], own[:k] + own[k + 1 :], gold)[:4] for k in range(3)]
        for gold in pairs
        if len(own := annotations(gold)) == 3
    ]
    return alif(np.sum(rows, 0)) if rows else None


def agreed_pairs(gold: GoldPair) -> list[Pair]:
    """The pairs of phrases that at least two annotators gave, or the only one did."""
    given = annotations(gold)
    votes = Counter(pair for own in given for pair in own if NULL not in pair)
    return [pair for pair, count in sorted(votes.items()) if count >= min(2, len(given))]


def violation_counts(pairs: Sequence[Pair], gold: GoldPair) -> np.ndarray:
    """Couples of pairs that are not monotonic, all couples; triples without familiness, all."""
    below, under_lca = [], []
    for side, text in enumerate((gold.source, gold.target)):
        tree = Tree.from_brackets(len(text.words), [(0, len(text.words), ""), *(text.tree or ())])
        starts, ends = np.array([pair[side] for pair in pairs], np.int64).reshape(-1, 2).T
        holds = (tree.starts[:, None] <= starts) & (ends <= tree.ends[:, None])
        properly = holds & (tree.widths[:, None] > ends - starts)
        lca = (holds[:, :, None] & holds[:, None]).argmax(0)  # post-order: the lowest is first
        below.append(properly[lca.diagonal()])
        under_lca.append(properly[lca])
    k = len(pairs)
    i, j = np.triu_indices(k, 1)
    unlike = below[0] != below[1]
    triples = np.array(list(combinations(range(k), 3)), np.int64).reshape(-1, 3).T
    apart = under_lca[0] != under_lca[1]
    broken = np.any([apart[*np.roll(triples, shift, 0)] for shift in range(3)], 0)
    return np.array([(unlike[i, j] | unlike[j, i]).sum(), len(i), broken.sum(), len(broken)])
