from itertools import repeat

import numpy as np
import pytest
import spacy
import torch
from helpers import random_tree
from spacy.training.loop import train_while_improving
from thinc.api import Adam

from spacy_phrasealign.networks.encoding.pairs import frozen_word_states
from spacy_phrasealign.networks.scoring.recipe import Progress
from spacy_phrasealign.networks.scoring.simmatrix import TripletScorer, sample_triplets
from spacy_phrasealign.networks.scoring.types import Block, Side, Targets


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


@pytest.mark.parametrize("context", ["none", "simmatrix"])
@pytest.mark.parametrize("pooling", ["mean", "max"])
@torch.no_grad()
def test_a_batchs_loss_is_the_weighted_mean_of_its_triplets(context, pooling):
    rng = np.random.default_rng(0)
    trees = [random_tree(rng, 7) for _ in range(20)]
    sides = [Side(("w",) * t.n_words, torch.randn(t.n_words, 1, 16), t) for t in trees]
    blocks = [Block(*sides[i : i + 2]) for i in range(0, 20, 2)]
    golds = [rng.choice([0] * 8 + [0.5, 1], (len(a.tree), len(b.tree))) for a, b in blocks]
    scorer = TripletScorer(frozen_word_states, 16, context, pooling, 1.0).eval()
    torch.manual_seed(0)
    found = sum(scorer.losses(blocks, [Targets(*[gold] * 4) for gold in golds], 0.0))
    torch.manual_seed(0)
    losses, weights = [], []
    for block, gold in zip(blocks, golds, strict=True):
        rows, shares = sample_triplets(gold, block.target.tree)
        (phrases,) = scorer.phrases([block])
        weights += list(shares)
        for u, *others in rows:
            words = block.source.vectors[block.source.membership[u], 0]
            anchor = (words.mean(0) if pooling == "mean" else words.amax(0))[None]
            sides = [phrases.target[v, None] for v in others]
            if scorer.transform:
                sides = [scorer.transform(anchor, side, phrases.context[None]) for side in sides]
            near, far = (torch.dist(anchor, side).item() for side in sides)
            losses.append(max(near - far + 1, 0))
    assert found.item() == pytest.approx(np.average(losses, weights=weights), abs=1e-4)


@pytest.mark.parametrize("seed", range(20))
def test_spacy_keeps_the_strict_minimum_and_waits_five_epochs_for_a_real_gain(seed):
    losses = 0.3 + np.random.default_rng(seed).normal(-0.001, 0.003, 200).cumsum()
    level = 0
    for last, loss in enumerate(losses):
        level = last if loss < losses[level] - 0.005 else level
        if last - level == 5:
            break
    progress, left = Progress(), iter(losses)
    steps = train_while_improving(
        spacy.blank("en"), Adam(), repeat((0, [])), lambda: (progress.score(next(left)), {}),
        dropout=0.0, eval_frequency=1, accumulate_gradient=1, patience=5, max_steps=0, exclude=[],
        annotating_components=[], before_update=None,
    )  # fmt: skip
    saved = [is_best for *_, is_best in steps]
    assert len(saved) == last + 1
    assert np.flatnonzero(saved)[-1] == losses[: last + 1].argmin()


def test_a_model_that_diverged_is_never_the_best():
    best, *later = map(Progress().score, [0.4, float("nan"), 9.0])
    assert all(score < best for score in later)
