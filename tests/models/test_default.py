import numpy as np
import pytest
import torch
from helpers import random_tree

from spacy_phrasealign.networks.scoring.default import LinkPhraseScorer
from spacy_phrasealign.networks.scoring.pooled import pool_phrases
from spacy_phrasealign.networks.scoring.types import Block, Side


def random_side(rng):
    tree = random_tree(rng, 9)
    words = rng.choice(["the", "dog", "dogs", "5", "five", "7", "rose", "fell"], tree.n_words)
    return Side(tuple(words.tolist()), torch.randn(tree.n_words, 2, 12), tree)


@pytest.fixture
def blocks():
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    return [Block(random_side(rng), random_side(rng)) for _ in range(12)]


@pytest.fixture
def score(blocks):
    return torch.no_grad()(LinkPhraseScorer(2, 12, 16, 8, 3, 8, 2).eval().score)


def test_swapping_the_texts_transposes_every_score(blocks, score):
    swapped = score([Block(target, source) for source, target in blocks])
    for forward, backward in zip(score(blocks), swapped, strict=True):
        for a, b in zip(forward, backward, strict=True):
            np.testing.assert_allclose(a, b.T, atol=1e-5)


def test_batched_scores_equal_single_ones(blocks, score):
    for block, together in zip(blocks, score(blocks), strict=True):
        for a, b in zip(score([block])[0], together, strict=True):
            np.testing.assert_allclose(a, b, atol=1e-5)


@pytest.mark.parametrize(("pooling", "reduce"), [("mean", torch.mean), ("max", torch.amax)])
def test_pooling(blocks, pooling, reduce):
    side = blocks[0].source
    vectors = side.vectors[:, 0]
    expected = [
        reduce(vectors[a:b], 0) for a, b in zip(side.tree.starts, side.tree.ends, strict=True)
    ]
    torch.testing.assert_close(
        pool_phrases(vectors, side.membership, pooling), torch.stack(expected)
    )
