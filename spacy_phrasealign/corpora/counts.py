"""What one pair contributes to each metric. docs/results.md defines the metrics."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import product

import numpy as np

from ..alignment import Alignment
from ..alignment.rows import PairRow, Parts
from ..text.analysed import word_links
from ..text.ranges import Range, apart, single
from ..text.tree import chains_by_links
from .gold import GoldPair, GoldText, Link
from .phrases import alif_counts, annotations, with_nulls

Counts = dict[str, np.ndarray]

_BINS = 10
_ISTS_PUNCTUATION = frozenset(".,:'`?;\"-")


def count_pair(alignment: Alignment, gold: GoldPair) -> Counts:
    count = {"links": _link_counts, "chunks": _chunk_counts, "phrases": _phrase_counts}[gold.kind]
    counts = count(alignment, gold)
    return {name: np.asarray(values, dtype=np.float64) for name, values in counts.items()}


def precision_and_recall(predicted: set, gold: set) -> tuple[float, float, int]:
    """For one pair, and 1 to count it. To find nothing is right only if there is nothing."""
    if not predicted or not gold:
        return float(predicted == gold), float(predicted == gold), 1
    hits = len(predicted & gold)
    return hits / len(predicted), hits / len(gold), 1


def error_counts(links: set[Link], gold: GoldPair) -> tuple[int, int]:
    """AER is one less the first over the second, each summed over the corpus."""
    sure = {link for link, label in gold.links.items() if label != "possible"}
    return len(links & sure) + len(links & gold.links.keys()), len(links) + len(sure)


def right_pairs(alignment: Alignment, gold: GoldPair) -> tuple[dict[tuple[Range, Range], int], set]:
    """The node pairs that the gold links allow, each with a number for its set of links.

    Also the numbers of the sets that no one-word or identical pair covers.
    """
    source, target = alignment.whole.texts
    links = word_links((source, target), gold.links)
    allowed: dict[tuple[Range, Range], int] = {}
    wanted = set()
    for number, chains in enumerate(
        chains_by_links(source.aligned_tree, target.aligned_tree, links)
    ):
        ranges = [(source.nodes[u][:2], target.nodes[v][:2]) for u, v in product(*chains)]
        allowed |= dict.fromkeys(ranges, number)
        if all(_counts_as_phrase(alignment, pair) for pair in ranges):
            wanted.add(number)
    return allowed, wanted


def _counts_as_phrase(alignment: Alignment, ranges: tuple[Range, Range]) -> bool:
    return max(b - a for a, b in ranges) > 1 and not alignment.index.same_words(ranges)


def _link_counts(alignment: Alignment, gold: GoldPair) -> dict[str, Iterable]:
    links = set(alignment.links)
    allowed, wanted = right_pairs(alignment, gold)
    phrases = [row for row in alignment.index.pairs if _counts_as_phrase(alignment, row.ranges)]
    found = [allowed[row.ranges] for row in phrases if row.ranges in allowed]
    linked = len({i for i, _ in links}) + len({j for _, j in links})
    optional: dict[str, Iterable] = {}
    if judged := [
        (alignment.relations.of(single(i, j)) == "related", label == "related")
        for (i, j), label in gold.links.items()
        if label in ("paraphrase", "related")
    ]:
        optional["relation"] = _relation_counts(judged)
    if gold.source.arcs and gold.target.arcs:
        optional["dependency"] = precision_and_recall(
            *(_arc_pairs(x, gold) for x in (links, gold.links))
        )
    return optional | {
        "error": error_counts(links, gold),
        "word": precision_and_recall(links, set(gold.links)),
        "sure": precision_and_recall(links, {k for k, v in gold.links.items() if v != "possible"}),
        "phrase": (len(found), len(phrases), len(wanted.intersection(found)), len(wanted)),
        "linked": (linked, len(gold.source.words) + len(gold.target.words), len(gold.links)),
        "link_bins": _bins(alignment.link_scores, [link in gold.links for link in alignment.links]),
        "phrase_bins": _bins([r.score for r in phrases], [r.ranges in allowed for r in phrases]),
    }


def _arc_pairs(links: Collection[Link], gold: GoldPair) -> set[Link]:
    """The pairs of arcs whose dependents are linked, and whose heads are."""
    source, target = ([head for head, _ in text.arcs or ()] for text in (gold.source, gold.target))
    below = {(i, j) for i, j in links if source[i] != i and target[j] != j}
    return {(i, j) for i, j in below if (source[i], target[j]) in links}


def _phrase_counts(alignment: Alignment, gold: GoldPair) -> dict[str, Iterable]:
    nodes = ([node[:2] for node in text.nodes] for text in alignment.whole.texts)
    found = with_nulls([row.ranges for row in alignment.index.pairs], *nodes)
    return {"alif": alif_counts(found, annotations(gold), gold)}


def _bins(scores: list[float], right: list[bool]) -> np.ndarray:
    """For each tenth of the scale, the sum of score less outcome; then the total count."""
    bins = np.minimum(np.multiply(scores, _BINS).astype(np.int64), _BINS - 1)
    return np.append(np.bincount(bins, np.subtract(scores, right, dtype=float), _BINS), len(scores))


def _chunk_counts(alignment: Alignment, gold: GoldPair) -> dict[str, Iterable]:
    chunk_pairs = list(_chunk_pairs(alignment, gold))
    predicted = {link for (s, t), *_ in chunk_pairs for link in product(range(*s), range(*t))}
    ours, theirs = _fan_out_weights(predicted, gold), _fan_out_weights(gold.links, gold)
    shared = ours.keys() & theirs.keys()
    relations = {(phrases.source, phrases.target): phrases.relation for phrases in gold.phrases}
    judged = [
        (row.relation == "related", relations[row.ranges] == "related")
        for row in chunk_pairs
        if row.ranges in relations
    ]
    return {
        "chunk": [sum(side[k] for k in keys) for side in (ours, theirs) for keys in (shared, side)],
        "relation": _relation_counts(judged),
    }


def _relation_counts(judged: list[tuple[bool, bool]]) -> tuple[int, int, int]:
    """From whether each was found related, and labelled so."""
    return sum(a == b for a, b in judged), sum(b for _, b in judged), len(judged)


def _chunks(text: GoldText) -> set[Range]:
    return {(start, end) for start, end, label in text.tree or () if label == "CHUNK"}


def _chunk_pairs(alignment: Alignment, gold: GoldPair) -> Iterator[PairRow]:
    left, right = _chunks(gold.source), _chunks(gold.target)
    return (r for r in alignment.index.pairs if r.ranges[0] in left and r.ranges[1] in right)


def chunks_from_links(alignment: Alignment, gold: GoldPair) -> Alignment:
    """A word aligner's answer for chunks: one to one, those with the most links first."""
    left, right = (
        {token: chunk for chunk in _chunks(text) for token in range(*chunk)}
        for text in (gold.source, gold.target)
    )
    votes = Counter((left[i], right[j]) for i, j in alignment.links if i in left and j in right)
    chosen = apart((ranges for ranges, _ in votes.most_common()), lambda ranges: ranges)
    rows = [PairRow(own, ("", ""), 1.0, True, alignment.relations.of(own)) for own in chosen]
    return Alignment(Parts(alignment.texts, rows, alignment.index.links))


def _fan_out_weights(links: Iterable[Link], gold: GoldPair) -> dict[Link, float]:
    old, new = gold.source.words, gold.target.words
    kept = [(i, j) for i, j in links if _ISTS_PUNCTUATION.isdisjoint((old[i], new[j]))]
    left, right = Counter(i for i, _ in kept), Counter(j for _, j in kept)
    return {(i, j): 1 / max(left[i], right[j]) for i, j in kept}
