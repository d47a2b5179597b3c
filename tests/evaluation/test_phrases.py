import numpy as np
import pytest
from helpers import CORPORA, needs_corpora

from scripts import agreement, significance
from scripts.ablations import rival_counts
from spacy_phrasealign.corpora import phrases
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.corpora.gold import NULL, GoldPair, GoldPhrases, GoldText
from spacy_phrasealign.errors import FormatError

A, B, BOTH = (0, 1), (1, 2), (0, 2)
GOLD = GoldPair(GoldText(["a", "b"]), GoldText(["x", "y"]))


def sentence(first, second, labels):
    """Two words under a unary chain; `labels` are the second word's partners."""
    same = 'pa1="{0}" pa2="{0}" pa3="{0}"'
    return f"""<?xml version='1.0' encoding='UTF-8'?>
    <sentence><cons id="c0" cat="S" {same.format("c0")}><cons id="c1" cat="NP" {same.format("c1")}>
    <cons id="c2" cat="DP" {same.format("c2")}><tok>{first}</tok></cons>
    <cons id="c3" cat="NX" {labels}><tok>{second}</tok></cons></cons></cons>.</sentence>"""


def test_alir_alip_and_alif_of_a_worked_case():
    references = [
        {(BOTH, BOTH), (A, A), (B, B)},
        {(BOTH, BOTH), (A, A), (B, NULL), (NULL, B)},
        {(BOTH, BOTH), (A, B), (B, A)},
    ]
    found = phrases.with_nulls([(BOTH, BOTH), (A, A)], [A, B, BOTH], [A, B, BOTH])
    assert found == references[1]
    # Annotators 1+2: all 4 found are in the union, and both agreed pairs are found.
    # 1+3: 2 of 4, and the one agreed pair. 2+3: 4 of 4, and the one agreed pair.
    scores = phrases.alif(phrases.alif_counts(found, references, GOLD))
    assert scores == pytest.approx({"alir": 1, "alip": 2.5 / 3, "alif": (1 + 2 / 3 + 1) / 3})
    # Summed with a pair that has only (a, y) and (b, x): 0, 2 and 2 hits, none agreed on.
    other = phrases.alif_counts({(A, B), (B, A)}, references, GOLD)
    total = phrases.alif(phrases.alif_counts(found, references, GOLD) + other)
    assert (total["alir"], total["alip"]) == pytest.approx((1 / 2, (4 + 4 + 6) / 18))


def test_violations():
    words = list("abc")
    gold = GoldPair(GoldText(words, tree=[(0, 2, "X")]), GoldText(words, tree=[(1, 3, "X")]))
    leaves = [((i, i + 1), (i, i + 1)) for i in range(3)]
    assert agreement.violation_counts(leaves, gold).tolist() == [0, 3, 1, 1]
    assert agreement.violation_counts([leaves[0], ((0, 2), (1, 3))], gold).tolist() == [1, 1, 0, 0]


def test_enju_keeps_trees_and_annotators(tmp_path):
    labels = 'pa1="c3" pa2="c3" pa3="-1"'
    (tmp_path / "s-1.xml").write_text(sentence("a", "b", labels))
    (tmp_path / "t-1.xml").write_text(sentence("x", "y", labels))
    (pair,) = read_pairs(tmp_path)
    assert pair.source.tree == [(0, 2, "S"), (0, 2, "NP"), (0, 1, "DP"), (1, 2, "NX")]
    assert phrases.annotations(pair)[2] == {(BOTH, BOTH), (A, A), (B, NULL), (NULL, B)}
    assert agreement.agreed_pairs(pair) == [(A, A), (BOTH, BOTH), (B, B)]
    human = agreement.human_agreement([pair])
    assert (human["alir"], human["alip"]) == pytest.approx(((2 + 2 / 3) / 3, 2.5 / 3))
    write_docbin([pair], tmp_path / "a.spacy")
    assert read_pairs(tmp_path / "a.spacy") == [pair]
    (tmp_path / "t-1.xml").write_text(sentence("x", "y", 'pa1="c9"'))
    with pytest.raises(FormatError, match="names 'c9'"):
        read_pairs(tmp_path)


@needs_corpora
@pytest.mark.parametrize("folder", ["ESPADA", "SPADE/dev", "SPADE/test"])
def test_the_real_samples(folder):
    pairs = read_pairs(CORPORA / "spade-samples" / folder)
    assert 0.6 < agreement.human_agreement(pairs)["alif"] <= 1


def test_significance():
    assert significance.seed_interval([1, 2, 3]) == pytest.approx(4.303 / 3**0.5, abs=1e-3)
    assert significance.randomised_test([1, 2, 3], [4, 5, 6]) == pytest.approx(2 / 20)
    ones, mixed = np.ones((30, 1)), np.tile([[0.0], [2.0]], (15, 1))
    assert significance.paired_randomised_test(ones, ones * 2, sum) < 0.001
    assert significance.paired_randomised_test(ones, mixed, sum) == 1


def test_a_rival_is_a_like_phrase_away_from_the_partner():
    texts = (GoldText(text.split()) for text in ("the dog bit the man", "the hound bit a man"))
    pairs = [((n, n + 1), (n, n + 1)) for n in range(5)]
    gold = GoldPair(*texts, phrases=[GoldPhrases(*pair, "", 0) for pair in pairs], kind="phrases")
    # Only the two "the"s have one: each other.
    assert rival_counts(pairs[:2], gold).tolist() == [1, 2, 1, 3]
