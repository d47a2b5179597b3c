from itertools import combinations, permutations

import numpy as np
import pytest
from helpers import random_tree
from scipy.optimize import linear_sum_assignment

from spacy_phrasealign.aligners.decoding.cted import CompiledMapping, best_assignment
from spacy_phrasealign.aligners.decoding.decoders import ThresholdDecoder, TreeDecoder
from spacy_phrasealign.aligners.decoding.reference import FlowMapping
from spacy_phrasealign.text.tree import Tree


def above(tree, node):
    """Proper ancestors, lowest first. -1 stands above all roots."""
    path = []
    while node != -1:
        node = int(tree.parents[node])
        path.append(node)
    return path


def lca(tree, a, b):
    return next(node for node in [a, *above(tree, a)] if node in [b, *above(tree, b)])


def is_legitimate(s, t, pairs):
    """Definition 3.1: consistency, monotonicity and familiness."""
    return (
        all(a != c and b != d for (a, b), (c, d) in combinations(pairs, 2))
        and all(
            (a in above(s, c)) == (b in above(t, d)) for (a, b), (c, d) in permutations(pairs, 2)
        )
        and all(
            (lca(s, a, c) in above(s, e)) == (lca(t, b, d) in above(t, f))
            for (a, b), (c, d), (e, f) in permutations(pairs, 3)
        )
    )


def brute_force(s, t, gains, node=0, pairs=()):
    if node == len(s):
        return sum(gains[pair] for pair in pairs)
    options = [pairs, *((*pairs, (node, v)) for v in range(len(t)) if gains[node, v] > 0)]
    return max(brute_force(s, t, gains, node + 1, o) for o in options if is_legitimate(s, t, o))


def random_gains(rng, s, t):
    """Half the time with many ties."""
    shape = len(s), len(t)
    return rng.uniform(-0.6, 1, shape) if rng.random() < 0.5 else rng.integers(-1, 3, shape) / 2


@pytest.mark.parametrize("seed", range(120))
def test_both_decoders_find_the_optimum_of_definition_3_1(seed):
    rng = np.random.default_rng(seed)
    s, t = random_tree(rng, 5, max_nodes=7), random_tree(rng, 5, max_nodes=7)
    gains = random_gains(rng, s, t)
    best = brute_force(s, t, gains)
    for solver in (CompiledMapping, FlowMapping):
        pairs = solver(s.parents, t.parents, gains).pairs
        assert gains[*pairs.T].sum() == pytest.approx(best)
        assert is_legitimate(s, t, pairs.tolist())


@pytest.mark.parametrize("seed", range(12))
def test_the_decoders_agree_on_every_pair_of_subtrees(seed):
    rng = np.random.default_rng(seed)
    s, t = random_tree(rng, 12), random_tree(rng, 12)
    gains = random_gains(rng, s, t)
    compiled, flow = (m(s.parents, t.parents, gains) for m in (CompiledMapping, FlowMapping))
    np.testing.assert_allclose(compiled.subtree_gains, flow.subtree_gains, atol=1e-6)
    assert is_legitimate(s, t, compiled.pairs.tolist())
    for u, v in np.ndindex(gains.shape):
        traced = gains[*compiled.subtree_pairs(u, v).T].sum()
        assert traced == pytest.approx(compiled.subtree_gains[u, v])


def test_assignment_equals_scipy():
    rng = np.random.default_rng(0)
    for _ in range(200):
        rows, columns = sorted(rng.integers(1, 12, 2).tolist())
        weights = rng.random((rows, columns)).round(1)
        scratch = np.empty((3, columns + 1)), np.empty((3, columns + 1), np.int64)
        expected = weights[linear_sum_assignment(weights, maximize=True)].sum()
        assert best_assignment(weights, rows, columns, *scratch) == pytest.approx(expected)


@pytest.mark.parametrize("brackets", [[(0, n, "X") for n in range(2, 1501)], [(0, 1500, "X")]])
def test_any_depth_and_any_degree(brackets):
    tree = Tree.from_brackets(1500, brackets)
    pairs = CompiledMapping(tree.parents, tree.parents, np.eye(len(tree)) - 0.5).pairs
    assert sorted(pairs.tolist()) == [[node, node] for node in range(len(tree))]


def test_ties_keep_the_order_of_the_text():
    tree = Tree.from_brackets(4, [(0, 4, "X")])
    pairs = CompiledMapping(tree.parents, tree.parents, np.ones((5, 5))).pairs
    assert sorted(pairs.tolist()) == [[node, node] for node in range(5)]


def test_bad_arrays_are_refused_before_they_are_indexed():
    with pytest.raises(ValueError, match="post-order"):
        CompiledMapping(np.array([-1, 0]), np.array([-1]), np.ones((2, 1)))
    with pytest.raises(ValueError, match="shape"):
        CompiledMapping(np.array([-1]), np.array([-1]), np.ones((2, 1)))


@pytest.mark.parametrize("decoder", [TreeDecoder(), TreeDecoder(complete=True), ThresholdDecoder()])
def test_every_decoder_stays_one_to_one_and_above_the_threshold(decoder):
    rng = np.random.default_rng(0)
    added = 0
    for _ in range(200):
        s, t = random_tree(rng, 12), random_tree(rng, 12)
        scores = rng.random((len(s), len(t))) ** 4
        pairs, compositional = decoder(s, t, scores, 0.5)
        assert len(set(pairs[:, 0])) == len(set(pairs[:, 1])) == len(pairs)
        assert (scores[*pairs.T] > 0.5).all()
        added += (~compositional).sum()
    assert (added > 0) == isinstance(decoder, TreeDecoder)


@pytest.mark.parametrize("reference", [False, True])
def test_postprocessing_recovers_the_move_of_figure_1(reference):
    # [[on teamwork] [[the scientists] [developed [antivirus vaccines]]]]
    s = Tree.from_brackets(7, [(0, 7, "S"), (0, 2, "moved"), (2, 7, "S"), (2, 4, "who"),
                               (4, 7, "did"), (5, 7, "what")])  # fmt: skip
    # [[the team] [[created [the vaccines]] [through teamwork]]]
    t = Tree.from_brackets(7, [(0, 7, "S"), (0, 2, "who"), (2, 7, "VP"), (2, 5, "did"),
                               (3, 5, "what"), (5, 7, "moved")])  # fmt: skip
    scores = np.zeros((len(s), len(t)))
    for label in ("moved", "who", "did", "what"):
        scores[s.labels.index(label), t.labels.index(label)] = 0.95
    leaves = [np.flatnonzero(tree.widths == 1) for tree in (s, t)]
    scores[leaves[0], leaves[1][[5, 6, 0, 1, 2, 3, 4]]] = [0.9, 0.9, 1, 1, 1, 1, 1]
    moved = [s.labels.index("moved"), t.labels.index("moved")]

    plain = TreeDecoder(postprocess=False, reference=reference)(s, t, scores, 0.6)
    assert moved not in plain.pairs.tolist()
    pairs, compositional = TreeDecoder(reference=reference)(s, t, scores, 0.6)
    assert moved in pairs[~compositional].tolist()
    assert len(pairs) == np.count_nonzero(scores) == len(plain.pairs) + 3
