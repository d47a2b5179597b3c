"""Sentence grouping alone, on documents whose words have random vectors."""

import zlib

import numpy as np
import pytest

from spacy_phrasealign.decoding.grouping import Passage, group_sentences


def passage(sentences):
    words = tuple(word for sentence in sentences for word in sentence)
    vectors = [np.random.default_rng(zlib.crc32(w.encode())).normal(size=200) for w in words]
    bounds = np.cumsum([0, *map(len, sentences)])
    return Passage(words, np.ones(len(words), bool), np.array(vectors), bounds)


def sentence(name, length=8):
    return [f"{name}-{n}" for n in range(length)]


def groups(source, target):
    return sorted(group_sentences(passage(source), passage(target)))


@pytest.mark.parametrize("seed", range(5))
def test_any_order_is_found_with_a_third_of_the_words_changed(seed):
    rng = np.random.default_rng(seed)
    source, order = [sentence(n, 9) for n in range(30)], rng.permutation(30).tolist()
    target = [source[n][:6] + sentence(f"new{n}", 3) for n in order]
    assert groups(source, target) == [([n], [order.index(n)]) for n in range(30)]


def test_splits_merges_drops_and_additions():
    a, b, c, d, dropped, added = map(sentence, "abcdef")
    found = groups([a + b, dropped, c, d], [added, b, a, d + c])
    assert found == [([0], [1, 2]), ([2, 3], [3])]


def test_copies_are_settled_by_their_neighbours():
    text = [part for n in range(8) for part in (sentence(n), sentence("again"))]
    assert groups(text, text[4:]) == [([n + 4], [n]) for n in range(12)]


def test_a_chain_too_large_to_score_is_cut_into_groups_that_share_a_sentence():
    parts = [sentence(n, 50) for n in range(7)]
    source, target = ([parts[n] + parts[n + 1] for n in range(k, 6, 2)] for k in (0, 1))
    found = groups(source, target)
    assert all(len(left) == len(right) == 1 for left, right in found) and len(found) == 5
