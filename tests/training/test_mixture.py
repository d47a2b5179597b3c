import random

import pytest
from helpers import CORPORA, ROOT, needs_corpora

from benchmarks.gold.splits import read_splits, unseen
from scripts.mixture import training_mix
from scripts.variants import negated, swapped, with_itself
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.gold import GoldText

PAIRS = read_pairs(ROOT / "assets" / "sample-train.txt")


def copy_of(text):
    return with_itself(GoldText(text.split()))


def linked_words(pair):
    return [(pair.source.words[i], pair.target.words[j]) for i, j in sorted(pair.links)]


def letters(text):
    return "".join(text.words).lower().replace(".", "")


@pytest.mark.parametrize(
    "text, expected",
    [
        ("we did not go .", "we go ."),
        ("it is not red .", "it is red ."),
        ("it is red .", "it is not red ."),
    ],
)
def test_negated_turns_the_target_round_and_keeps_the_other_links(text, expected):
    pair = negated(copy_of(text))
    assert (" ".join(pair.source.words), " ".join(pair.target.words)) == (text, expected)
    assert linked_words(pair) == [(word, word) for word in expected.split() if word in text.split()]
    assert negated(copy_of("dogs bark .")) is None


def test_swapped_moves_two_noun_phrases_with_their_links():
    pair = swapped(copy_of("the dog is with a man ."), random.Random(0))
    assert " ".join(pair.target.words) == "a man is with the dog ."
    assert [a == b for a, b in linked_words(pair)] == [True] * 7
    assert swapped(copy_of("the dog barks ."), random.Random(0)) is None


def test_the_mix_is_repeatable_and_has_the_pairs_their_variants_and_unrelated_ones():
    mix = training_mix({"edinburgh": PAIRS})
    assert mix == training_mix({"edinburgh": PAIRS}) != training_mix({"edinburgh": PAIRS}, seed=1)
    assert all(pair in mix for pair in PAIRS)
    assert sum(not pair.links for pair in mix) > len(PAIRS)
    assert any(pair.source.spaces for pair in mix)
    assert all(len(linked_words(pair)) == len(pair.links) for pair in mix)


def test_unseen_means_in_no_corpus_on_neither_side_and_in_no_spelling():
    seen = copy_of("THE COMPANY purchased a little factory")
    assert unseen([seen, copy_of("It snows .")], {"a": PAIRS[1:], "b": PAIRS[:1]}) == [
        copy_of("It snows .")
    ]


@needs_corpora
@pytest.mark.parametrize("without", [None, "edinburgh"])
def test_no_unseen_sentence_is_in_the_training_mix(without):
    train, dev, test = read_splits(CORPORA)
    splits = [pairs for name, pairs in test.items() if name.endswith("-unseen")]
    if without:
        splits = [unseen(train.pop(without) + dev[without], train)]
    seen = {letters(text) for pair in training_mix(train) for text in (pair.source, pair.target)}
    for pairs in splits:
        assert len(pairs) > 100
        assert seen.isdisjoint(letters(text) for p in pairs for text in (p.source, p.target))
