import random
from itertools import islice

import pytest
from helpers import CORPORA, needs_corpora, pipeline

from benchmarks.gold.judged import read_etpc, read_qags
from benchmarks.gold.meaning_metrics import area_under_curve, balanced_accuracy
from scripts import meaning
from scripts.answers import answers_for
from scripts.rewrites import Rewriter, framed
from scripts.wordnet import WordNet
from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.meaning.model import dump_relation
from spacy_phrasealign.networks.encoding.checker import Checker

ADJECTIVES = """00000001 00 a 02 big 0 large 0 001 ! 00000002 a 0101 | of size; "we have a big cat"
00000002 00 a 01 small 0 001 ! 00000001 a 0101 | of little size"""
INDEX = "big a 1 0 1 0 00000001\nlarge a 1 0 1 0 00000001\nsmall a 1 0 1 0 00000002"


def test_rewrites_follow_wordnet(tmp_path):
    for part in ("noun", "verb", "adj", "adv"):
        for name in (f"data.{part}", f"index.{part}", f"{part}.exc"):
            (tmp_path / name).write_text({"data.adj": ADJECTIVES, "index.adj": INDEX}.get(name, ""))
    rewriter = Rewriter(WordNet.read(tmp_path), ["It is a big lake."], ["big large small"] * 2, 0)
    for relation, word, same in (("synonyms", "large", True), ("opposites", "small", False)):
        pairs = rewriter.take(3, lambda own=relation: rewriter.by_wordnet(own))
        assert len(pairs) == 3
        assert all(p.target == p.source.replace("big", word) and p.same == same for p in pairs)


def test_a_circumstance_is_replaced_as_a_whole():
    sentences = ["The ferry leaves at dawn.", "The guests arrived by the old road."]
    rewriter = Rewriter(WordNet({}, {}, {}), sentences, [], 0)
    assert {pair[:3] for pair in rewriter.take(8, rewriter.other_circumstance)} == {
        ("The ferry leaves at dawn.", "The ferry leaves by the old road.", False),
        ("The guests arrived by the old road.", "The guests arrived at dawn.", False),
    }


def test_the_bundled_table():
    assert ENGLISH.kinship(["took", "off"], ["departs"]).synonyms
    assert ENGLISH.kinship(["hottest"], ["cold"]).opposites
    assert ENGLISH.kinship(["geese"], ["ducks"]).siblings
    assert not any(ENGLISH.kinship(["blorf"], ["dog"]))


def test_head_and_judge_learn_the_frames(monkeypatch):
    monkeypatch.setattr(meaning, "_BATCH_BAGS", 16)
    pairs = list(islice(framed(random.Random(0)), 160))
    aligner = pipeline(preset="fast")[1]
    drafts = meaning.drafts_for(aligner, pairs)
    monkeypatch.setattr(
        Checker, "_run", lambda _, claims: [meaning.torch.ones(3) / 3] * len(claims)
    )
    answers = answers_for("frames", pairs, drafts, Checker())
    bags, logits = answers.bags["frames"], meaning.head_logits(*answers)
    assert (
        area_under_curve([logits[b.items].max().item() for b in bags], [b.changed for b in bags])
        > 0.9
    )
    judge = meaning.calibrated_judge(answers._replace(bags={"paws": bags, "etpc": []}), logits)
    assert judge.calibration[0] > 0
    relation = aligner.model.relation
    relation.load(dump_relation(relation.network, judge, aligner.model.encoder.description))
    assert relation.judge.calibration.equal(judge.calibration)


def test_metrics():
    assert balanced_accuracy([True, True, True, False], [True, True, False, False]) == 0.75
    assert area_under_curve([0.9, 0.4, 0.4, 0.1], [True, True, False, False]) == pytest.approx(
        3.5 / 4
    )


@needs_corpora
def test_the_judged_corpora_have_their_published_sizes():
    splits = read_etpc(CORPORA / "etpc")
    assert (len(splits["train"]), len(splits["val"])) == (3576, 500)
    pair = splits["train"][1]
    (old, new), same = pair.places[0]
    assert (pair.source[slice(*old)], pair.target[slice(*new)]) == ("$2.5 billion", "$1.8 billion")
    assert not same
    assert len(read_qags(CORPORA / "qags/mturk_cnndm.jsonl")) == 235
