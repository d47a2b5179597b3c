"""For `supported`: each target sentence, with the source sentences that it draws on."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from ..encoding.checker import CONTRADICTED, ENTAILED, Ask, Claim
from .case import Case
from .matches import is_silent
from .passages import Wording

N_INPUTS = 7

# A premise of more sentences than this drowns the NLI model, unless the links ask for them.
_MAX_SEARCHED = 4


class SentenceClaim(NamedTuple):
    """`conflict`: whether one of its values differs from the source's."""

    claim: Claim
    features: tuple[float, ...]
    conflict: bool


def sentence_claims(case: Case) -> Iterator[SentenceClaim]:
    """None for a sentence that the source has word for word."""
    source, target = case.draft.texts
    sources = [Wording(source, [sentence]) for sentence in source.sentences]
    copies = {tuple(own.written) for own in sources}
    targets = [Wording(target, [sentence]) for sentence in target.sentences]
    targets = [
        t for t in targets if tuple(t.written) not in copies and not all(map(is_silent, t.words))
    ]
    if not targets:
        return
    lemmas = [_lemmas(own) for own in sources]
    starts = [start for start, _ in source.sentences]
    drawn_from: dict[int, set[int]] = {}
    for i, j in case.draft.links:
        if target.is_content(j):
            drawn_from.setdefault(j, set()).add(bisect_right(starts, i) - 1)
    for own in targets:
        votes = Counter(number for token in own.tokens for number in drawn_from.get(token, ()))
        chosen = _completed([n for n, count in votes.items() if count > 1], lemmas, _lemmas(own))
        premise = Wording(
            source,
            [source.sentences[n] for n in sorted(chosen or votes or range(len(sources))[:1])],
        )
        start, end = own.sentences[0]
        conflict = any(
            start <= ranges[1][0] < end and kind not in ("added", "dropped")
            for ranges, kind, _ in case.certain
        )
        yield SentenceClaim(
            (premise.string(), own.string()), _coverage(premise, own, drawn_from), conflict
        )


def _lemmas(wording: Wording) -> set[str]:
    lexicon = wording.text.words.lexicon
    return {lexicon.lemma(word) for word in wording.words if lexicon.is_content(word)}


def _completed(chosen: list[int], sources: list[set[str]], wanted: set[str]) -> list[int]:
    """Add the sentences that have most of the words that are still missing."""
    while len(chosen) < _MAX_SEARCHED:
        missing = wanted.difference(*(sources[number] for number in chosen))
        gains = [(len(own & missing), len(own & wanted), -n) for n, own in enumerate(sources)]
        if not gains or not max(gains)[0]:
            break
        chosen.append(-max(gains)[2])
    return chosen


def _coverage(
    premise: Wording, sentence: Wording, linked: dict[int, set[int]]
) -> tuple[float, ...]:
    known, lexicon = _lemmas(premise), sentence.text.words.lexicon
    content = [
        (t, w)
        for t, w in zip(sentence.tokens, sentence.words, strict=True)
        if lexicon.is_content(w)
    ]
    new = [
        word for token, word in content if token not in linked and lexicon.lemma(word) not in known
    ]
    old_words, new_words = (
        [w for w in own.words if not is_silent(w)] for own in (premise, sentence)
    )
    old_pairs = set(pairwise(old_words))
    # Words that the source has, though never side by side, may be spliced from two statements.
    seams = sum(
        pair not in old_pairs and set(pair).issubset(old_words) for pair in pairwise(new_words)
    )
    return (
        len(new) / max(1, len(content)),
        float(np.log1p(len(new))),
        any(lexicon.number(word) is not None for word in new),
        float(np.log1p(seams)),
        len(premise.sentences) > 1,
    )


def support_inputs(ask: Ask, claims: Sequence[SentenceClaim]) -> torch.Tensor:
    chances = torch.from_numpy(ask([own.claim for own in claims]))[:, [ENTAILED, CONTRADICTED]]
    features = torch.tensor([own.features for own in claims]).reshape(len(claims), N_INPUTS - 2)
    return torch.cat([chances.logit(1e-4) / 4, features.float()], 1)
