"""How far annotators of phrase pairs agree, and how compositional pairs are."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from spacy_phrasealign.corpora.gold import NULL, GoldPair
from spacy_phrasealign.corpora.phrases import Pair, alif, alif_counts, annotations
from spacy_phrasealign.text.tree import Tree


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
