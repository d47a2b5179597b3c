"""Pairs of sentences that have nothing to do with each other, so nothing to align."""

import random
from collections import defaultdict
from collections.abc import Sequence

from spacy_phrasealign.corpora.gold import GoldPair, GoldText
from spacy_phrasealign.lang import ENGLISH

# More shared content than this, and two sentences may well report the same thing.
_MAX_OVERLAP = 0.25
_TRIES = 50


def unrelated_pairs(
    pairs: Sequence[GoldPair], count: int, rng: random.Random, *, same_topic: bool
) -> list[GoldPair]:
    """Sources with other pairs' targets: at random, or sharing one of their rarer words."""
    targets = [_content(pair.target) for pair in pairs]
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for number, words in enumerate(targets):
        for word in sorted(words):
            holders[word].append(number)
    result: list[GoldPair] = []
    for own in rng.sample(range(len(pairs)), len(pairs)):
        words = _content(pairs[own].source)
        candidates: Sequence[int] = range(len(pairs))
        if same_topic:
            rare = [word for word in sorted(words) if len(holders[word]) <= len(pairs) / 20]
            candidates = [number for word in rare for number in holders[word]]
        for other in rng.sample(candidates, min(_TRIES, len(candidates))):
            shared = (words | targets[own]) & targets[other]
            if other != own and len(shared) <= _MAX_OVERLAP * min(len(words), len(targets[other])):
                texts = GoldText(pairs[own].source.words), GoldText(pairs[other].target.words)
                result.append(GoldPair(*texts))
                break
        if len(result) == count:
            break
    return result


def _content(text: GoldText) -> set[str]:
    return {word for word in map(str.lower, text.words) if ENGLISH.is_content(word)}
