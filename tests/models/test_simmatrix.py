import numpy as np
import pytest
import torch
from helpers import random_tree

from spacy_phrasealign.networks.encoding.pairs import frozen_word_states
from spacy_phrasealign.networks.scoring.simmatrix import TripletScorer, sample_triplets
from spacy_phrasealign.networks.scoring.types import Block, Side


@torch.no_grad()
def test_batched_scoring_equals_pair_by_pair_scoring():
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    trees = [random_tree(rng, 6) for _ in range(6)]
    sides = [Side(("w",) * t.n_words, torch.randn(t.n_words, 1, 16) + 1, t) for t in trees]
    blocks = [Block(*sides[i : i + 2]) for i in range(0, 6, 2)]
    scorer = TripletScorer(frozen_word_states, 16, "simmatrix", "mean", 1.0).eval()
    for block, scores in zip(blocks, scorer.score(blocks), strict=True):
        (phrases,) = scorer.phrases([block])
        cosines = scorer.cosines(phrases)
        np.testing.assert_allclose(scores.pairs, cosines.clamp(0, 1), atol=1e-5)
        for u, v in np.ndindex(scores.pairs.shape):
            source = phrases.source[u, None]
            moved = scorer.transform(source, phrases.target[v, None], phrases.context[None])
            expected = torch.cosine_similarity(source, moved).item()
            assert cosines[u, v].item() == pytest.approx(expected, abs=1e-5)


def test_negatives_lie_more_than_one_hop_from_the_positive():
    rng = np.random.default_rng(0)
    seen = 0
    for _ in range(50):
        tree = random_tree(rng, 8)
        gold = rng.random((3, len(tree))) < 0.2
        for anchor, positive, negative in sample_triplets(gold, tree)[0]:
            assert gold[anchor, positive] and not gold[anchor, negative]
            assert tree.parents[negative] != positive and tree.parents[positive] != negative
            seen += 1
    assert seen > 100
