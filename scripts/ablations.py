"""Take the paper's attention block apart, to see what it adds to pooling."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.util import registry

from spacy_phrasealign.corpora.gold import GoldPair
from spacy_phrasealign.corpora.phrases import Pair
from spacy_phrasealign.networks.scoring.simmatrix import TripletScorer
from spacy_phrasealign.text.ranges import Range

from .agreement import agreed_pairs

_RIVAL_OVERLAP = 0.5


@registry.callbacks("scripts.identity_start.v1")
def identity_start() -> Callable[[Language], None]:
    """The block starts by passing the target phrase on, and not at random."""

    def prepare(nlp: Language) -> None:
        aligner: Any = nlp.get_pipe("phrase_aligner")
        block = aligner.model.network.transform
        for layer in (block.attention.out_proj, block.feed_forward[-1]):
            for weight in layer.parameters():
                torch.nn.init.zeros_(weight)

    return prepare


@contextmanager
def without_the_block(network: TripletScorer) -> Iterator[None]:
    block, network.transform = network.transform, None
    try:
        yield
    finally:
        network.transform = block


@contextmanager
def with_another_pairs_matrix(network: TripletScorer) -> Iterator[None]:
    assert network.simmatrix is not None
    with network.simmatrix.register_forward_hook(lambda _, __, vectors: vectors.roll(1, 0)):
        yield


PROBES = {"block removed": without_the_block, "another pair's matrix": with_another_pairs_matrix}


def rival_counts(found: Sequence[Pair], gold: GoldPair) -> np.ndarray:
    """Gold pairs with a rival that were found, and all of them; then the same for the others."""
    counts = np.zeros((2, 2), np.int64)
    for pair in agreed_pairs(gold):
        counts[int(not _has_rival(pair, gold))] += pair in found, 1
    return counts.ravel()


def _has_rival(pair: Pair, gold: GoldPair) -> bool:
    """Whether a phrase away from one side's partner shares half of their words with that side."""
    texts = gold.source, gold.target

    def words(side: int, span: Range) -> set[str]:
        return {word.lower() for word in texts[side].words[slice(*span)]}

    for side, (start, end) in enumerate(pair):
        wanted, text = words(1 - side, pair[1 - side]), texts[side]
        spans = {own[:2] for own in text.tree or ()} | {(n, n + 1) for n in range(len(text.words))}
        rivals = (words(side, own) for own in spans if own[1] <= start or own[0] >= end)
        if any(len(own & wanted) >= _RIVAL_OVERLAP * len(own | wanted) for own in rivals):
            return True
    return False
