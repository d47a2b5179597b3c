"""Proposals alone, on documents whose words have random vectors."""

import random
import zlib

import networkx as nx
import numpy as np
import pytest

from spacy_phrasealign.sentences.proposals import _joined
from spacy_phrasealign.sentences.similar import Encoded, likely_couples
from spacy_phrasealign.text.ranges import groups_of


def encoded(words):
    vectors = [np.random.default_rng(zlib.crc32(w.encode())).normal(size=200) for w in words]
    return Encoded(words, [True] * len(words), np.array(vectors))


def sentence(name, length=8):
    return [f"{name}-{n}" for n in range(length)]


def couples(source, target):
    return likely_couples(*(list(map(encoded, text)) for text in (source, target)))


@pytest.mark.parametrize("seed", range(5))
def test_any_order_is_found_with_a_third_of_the_words_changed(seed):
    rng = np.random.default_rng(seed)
    source, order = [sentence(n, 9) for n in range(30)], rng.permutation(30).tolist()
    target = [source[n][:6] + sentence(f"new{n}", 3) for n in order]
    assert sorted(couples(source, target)) == [(n, order.index(n)) for n in range(30)]


def test_splits_and_merges():
    a, b, c, d = map(sentence, "abcd")
    assert set(couples([a + b, c, d], [b, a, d + c])) >= {(0, 0), (0, 1), (1, 2), (2, 2)}


def test_copies_are_settled_by_their_neighbours():
    text = [part for n in range(8) for part in (sentence(n), sentence("again"))]
    assert sorted(couples(text, text[4:])[:12]) == [(n + 4, n) for n in range(12)]


def test_a_chain_too_large_to_score_is_cut_into_proposals_that_share_a_sentence():
    units = [(100 * n, 100 * n + 100) for n in range(3)]
    chain = [(units[i], units[j]) for i, j in [(0, 0), (1, 0), (1, 1), (2, 1), (2, 2)]]
    assert _joined(chain) == [([old], [new]) for old, new in chain]


def test_groups_are_the_connected_parts():
    rng = random.Random(0)
    for _ in range(200):
        edges = [(rng.randrange(8), rng.randrange(8)) for _ in range(rng.randrange(10))]
        parts = nx.connected_components(nx.Graph(((0, i), (1, j)) for i, j in edges))
        expected = [
            tuple(tuple(sorted(n for own, n in part if own == side)) for side in (0, 1))
            for part in parts
        ]
        assert groups_of(edges) == sorted(expected)
