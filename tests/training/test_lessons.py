import random
from itertools import islice

import pytest
import torch
from helpers import CORPORA, needs_corpora
from safetensors.numpy import load_file

from benchmarks.gold.changes import placed
from benchmarks.gold.judged import read_etpc, read_qags
from benchmarks.gold.meaning_metrics import area_under_curve, balanced_accuracy
from scripts import answers, meaning
from scripts.judge import Tuned
from scripts.outcomes import chances_of
from scripts.rewrites import Rewriter, framed
from scripts.wordnet import WordNet, write_table
from spacy_phrasealign.lang import ENGLISH
from spacy_phrasealign.lang.wordnet import TABLE
from spacy_phrasealign.networks.encoding.checker import Checker
from spacy_phrasealign.networks.encoding.judge import load_tuning
from spacy_phrasealign.weights import dump_weights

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
    write_table(tmp_path, tmp_path / "table")
    table = load_file(tmp_path / "table")
    assert table.keys() == load_file(TABLE).keys() and table["opposites"].tolist() == [1, 0]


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


@pytest.fixture(scope="module")
def sheets(tmp_path_factory):
    """Through the files that the workflow keeps."""
    folder, pairs = tmp_path_factory.mktemp("sheets"), list(islice(framed(random.Random(0)), 120))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(answers, "read_lessons", lambda *_: {"frames": pairs, "frames-dev": pairs})
        answers.prepare_meaning(folder, folder, folder, preset="fast")
    return answers.read_sheets(folder)


def test_a_head_learns_the_frames(sheets, monkeypatch):
    monkeypatch.setattr(meaning, "_BATCH_BAGS", 16)
    scored = meaning.dev_scores(meaning.fit_head(sheets), sheets)
    chances, changed = chances_of(scored["frames-dev"])
    assert area_under_curve(chances.tolist(), changed.tolist()) > 0.9


def test_the_judge_that_is_trained_is_the_one_that_is_shipped(sheets, check, tmp_path):
    torch.manual_seed(0)
    tuned, checker = Tuned(Checker(), "float32"), Checker()
    for tensor in (*tuned.up, tuned.judge.marks):
        torch.nn.init.normal_(tensor, std=0.02)
    info = {"kind": "judge", "network": tuned.judge.sizes, "checker": "", "slope": 1, "doubt": 0}
    (tmp_path / "judge").write_bytes(dump_weights(tuned.judge, info, extra=tuned.change().tensors))
    tuning = load_tuning(tmp_path / "judge")
    chosen = [sheet for sheet in sheets["frames"] if sheet.windows][:4]
    for sheet, scores in zip(chosen, tuned.scores(chosen), strict=True):
        (odds,) = checker.judge(sheet.windows, tuning)
        for item, words in sheet.places[0]:
            own = float(odds[words, int(sheet.is_swap[item])].sum())
            assert own / (1 + own) == pytest.approx(scores[item], abs=1e-3)


def test_places_label_their_edits_and_clear_the_rest(aligner):
    pair = placed("We can fix the red door.", "We can mend the blue door.", [["red", "blue"]])
    (sheet,) = answers.sheets_of(aligner, [pair])
    (window,), (places,) = sheet.windows, sheet.places
    words = {item: {sum(window.words, [])[n] for n in own} for item, own in places}
    found = [(words[item], changed) for items, changed, _ in sheet.bags for item in items]
    assert found == [({"red", "blue"}, True), ({"fix", "mend"}, False)]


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
