import pytest
import spacy
from helpers import CORPORA, needs_corpora

from scripts.brackets import bracket_counts
from spacy_phrasealign import Alignment
from spacy_phrasealign.alignment.rows import LinkRow, PairRow, Parts
from spacy_phrasealign.corpora.counts import count_pair
from spacy_phrasealign.corpora.formats import read_pairs, read_predictions
from spacy_phrasealign.corpora.gold import GoldPair, GoldPhrases, GoldText
from spacy_phrasealign.corpora.metrics import compute_metrics, report
from spacy_phrasealign.corpora.pharaoh import linked_pair

vocab = spacy.blank("en").vocab


def counted(gold, links=(), pairs=(), score=1.0):
    texts = Alignment.from_links(gold.source.to_doc(vocab), gold.target.to_doc(vocab), []).texts
    rows = [PairRow((s, t), ("", ""), score, True, relation) for s, t, relation in pairs]
    return count_pair(
        Alignment(Parts(texts, rows, [LinkRow(link, score, False) for link in links])), gold
    )


def test_word_f1_is_of_the_means_over_pairs():
    gold = linked_pair("a b c", "a b c", "0-0", "1-1", "")
    rows = [
        counted(gold, [(0, 0)], score=0.75),
        counted(gold, [(0, 0), (1, 1), (2, 2)], score=0.75),
    ]
    metrics = compute_metrics(rows)
    assert (metrics["word_p"], metrics["word_r"]) == pytest.approx((5 / 6, 3 / 4))
    assert metrics["word_f"] == pytest.approx(15 / 19)
    assert metrics["sure_p"] == pytest.approx(2 / 3)
    assert metrics["link_calibration_error"] == pytest.approx(0)  # three in four are right
    interval = report(rows)["word_r"]
    assert (interval["low"], interval["high"]) == (0.5, 1.0)


def test_phrase_f1():
    gold = linked_pair("the king passed away", "the king died", "0-0 1-1 2-2 3-2", "", "")
    gold.source.tree, gold.target.tree = [(0, 2, "NP"), (2, 4, "VP")], [(0, 2, "NP")]
    pairs = [
        ((0, 2), (0, 2), "identical"),  # does not count
        ((2, 4), (2, 3), "paraphrase"),  # right
        ((0, 4), (0, 1), "paraphrase"),  # wrong, and the two sentences are missed
    ]
    metrics = compute_metrics([counted(gold, pairs=pairs)])
    assert (metrics["phrase_p"], metrics["phrase_r"]) == (0.5, 0.5)


def test_ists_weighs_links_by_fan_out():
    source = GoldText(["a", "b", "c", "."], tree=[(0, 2, "CHUNK"), (2, 4, "CHUNK")])
    target = GoldText(["x", "y"], tree=[(0, 1, "CHUNK"), (1, 2, "CHUNK")])
    links = dict.fromkeys([(0, 0), (1, 0), (2, 0), (3, 0)], "related")
    gold = GoldPair(source, target, links, [GoldPhrases((0, 2), (0, 1), "related")], "chunks")
    pairs = [((0, 2), (0, 1), "related"), ((2, 4), (1, 2), "paraphrase")]
    metrics = compute_metrics([counted(gold, pairs=pairs)])
    assert (metrics["chunk_p"], metrics["chunk_r"]) == pytest.approx((1 / 2, 2 / 3))
    assert metrics["relation_accuracy"] == 1


def test_unrelated_pairs_report_the_words_linked():
    gold = linked_pair("a b c", "d e", "", "", "")
    assert compute_metrics([counted(gold, [(0, 0), (1, 0)])]) == {"words_linked": 3 / 5}


def test_brackets_ignore_punctuation_and_equate_particles():
    gold = [(0, 3, "S"), (1, 2, "PRT"), (0, 2, "VP")]
    assert bracket_counts([(0, 2, "S"), (1, 3, "ADVP")], gold, ["VB", "RP", "."]) == (2, 2, 3)


@needs_corpora
def test_meteor_gets_its_known_scores():
    folder = CORPORA / "edinburgh"
    pairs = read_pairs(folder / "gold.test.sure.json", links=folder / "gold.test.sure+poss.json")
    meteor = read_predictions(folder / "edinburgh-meteor.macacc.json", pairs)
    metrics = compute_metrics(list(map(counted, pairs, meteor)))
    assert (metrics["sure_f"], metrics["word_f"]) == pytest.approx((0.842, 0.809), abs=6e-4)
