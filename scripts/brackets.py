"""Labelled bracket F1, as EVALB counts it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate

from spacy_phrasealign.text.tree import Bracket

_PUNCTUATION_TAGS = frozenset({",", ":", "``", "''", "."})


def bracket_counts(
    predicted: Iterable[Bracket], gold: Iterable[Bracket], gold_tags: Sequence[str]
) -> tuple[int, int, int]:
    """The matched, predicted and gold brackets of a sentence, punctuation dropped."""
    position = [0, *accumulate(tag not in _PUNCTUATION_TAGS for tag in gold_tags)]

    def counted(brackets: Iterable[Bracket]) -> Counter[Bracket]:
        return Counter(
            (position[start], position[end], "ADVP" if label == "PRT" else label)
            for start, end, label in brackets
            if position[start] < position[end]
        )

    ours, theirs = counted(predicted), counted(gold)
    return (ours & theirs).total(), ours.total(), theirs.total()


def bracket_f1(counts: Iterable[tuple[int, int, int]]) -> float:
    matched, predicted, gold = map(sum, zip(*counts, strict=True))
    return 2 * matched / (predicted + gold)
