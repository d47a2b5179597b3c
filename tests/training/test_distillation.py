import shutil
from itertools import islice

import numpy as np
import pytest
import spacy
import torch
from helpers import CORPORA, ROOT, SOURCE, TARGET, needs_corpora, pipeline, summary
from safetensors.numpy import load_file, save_file

from benchmarks.gold.judged import read_etpc
from scripts import rewordings
from scripts.distillation import aligner_with, distil, label_rewordings
from scripts.fitting import computing_in, endless_batches, fit, items_of
from scripts.tuned_encoder import TunedEncoder
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.corpora.gold import GoldPair, GoldText
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.weights import FOLDER

PAIRS = read_pairs(ROOT / "assets/sample-train.txt")[:6]


def pair(source, target):
    return GoldPair(GoldText(source.split()), GoldText(target.split()))


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    """The fast scorer on the plain MiniLM."""
    aligner = aligner_with(FOLDER / "fast.safetensors")
    aligner.model.encoder.change = None
    path = tmp_path_factory.mktemp("start") / "start.safetensors"
    path.write_bytes(aligner.model.dump())
    return path


def test_an_epoch_has_every_item_once(start):
    items = items_of(aligner_with(start), PAIRS)
    epoch = islice((item for batch in endless_batches(items, 20, 0) for item in batch), len(items))
    assert sorted(map(id, epoch)) == sorted(map(id, items))


def test_the_loss_is_the_same_in_bfloat16(start):
    aligner = aligner_with(start)
    blocks, targets = zip(*items_of(aligner, PAIRS), strict=True)
    losses = []
    for precision in ("float32", "bfloat16"):
        with computing_in(precision):
            losses.append(sum(aligner.model.network.losses(blocks, targets, 0.0)).item())
    assert losses[1] == pytest.approx(losses[0], rel=0.1)


def test_a_run_ends_as_soon_as_its_loss_is_no_number():
    with pytest.raises(ModelError, match="nan at step 1\\."):
        fit(torch.nn.Linear(1, 1), lambda _: np.nan, repr, 100, 0.1, "float32")


def test_the_stored_change_gives_the_vectors_that_were_trained(start):
    aligner = aligner_with(start)
    tuned, blocks = TunedEncoder(aligner, 4), [item.block for item in items_of(aligner, PAIRS)]
    assert tuned(blocks)[1] < 1e-4
    for up in tuned.up:
        torch.nn.init.normal_(up, std=0.2)
    read, drift = tuned(blocks)
    assert drift > 0.01
    aligner.model.encoder.change = tuned.change()
    for block, item in zip(read, items_of(aligner, PAIRS), strict=True):
        stored = item.block.source.vectors.float()
        torch.testing.assert_close(block.source.vectors, stored, atol=0.02, rtol=0.01)


def test_a_student_learns_what_only_the_labels_say(start, tmp_path):
    odd = pair("The tall man sang loudly .", "The man sang today .")
    texts, labels, output = (tmp_path / name for name in ("texts.spacy", "labels", "student"))
    write_docbin(PAIRS, tmp_path / "train.spacy")
    shutil.copy(tmp_path / "train.spacy", tmp_path / "dev.spacy")
    write_docbin([odd], texts)
    label_rewordings(start, texts, labels)
    chances = load_file(labels)["0"].copy()
    assert chances[2, 1] > 0.9 and chances[1, 3] < 0.1
    chances[1, 3] = 1
    save_file({"0": chances}, labels)
    distil(start, tmp_path, texts, output, [labels], steps=40, learn_rate=0.01, rank=2)
    student = spacy.load(output).get_pipe("phrase_aligner")
    assert (1, 3) in student.align("The tall man sang loudly.", "The man sang today.").links
    exported = aligner_with(output.with_suffix(".safetensors"))
    assert exported.model.encoder.change.checksum == student.model.encoder.change.checksum
    with pytest.raises(ModelError, match="already"):
        TunedEncoder(exported, 2)


def test_weights_without_a_change_take_the_plain_encoder(start):
    """As in a pipeline that was saved with weights of format version 1."""
    plain, bundled = aligner_with(start), pipeline(preset="fast")[1]
    changed = bundled.align(SOURCE, TARGET).texts[0].vectors[0]
    loaded = pipeline(preset="fast")[1].from_bytes(plain.to_bytes()).align(SOURCE, TARGET)
    expected = plain.align(SOURCE, TARGET)
    assert summary(loaded) == summary(expected)
    assert torch.equal(loaded.texts[0].vectors[0], expected.texts[0].vectors[0])
    assert not torch.allclose(changed, expected.texts[0].vectors[0], atol=0.01)


def test_references_are_paired_anew_through_a_third():
    given = [pair("a b", "a c"), pair("a d", "a b"), pair("x y", "x z")]
    (new,) = rewordings._recombined(given)
    assert (new.source.words, new.target.words) == (["a", "c"], ["a", "d"])


@needs_corpora
def test_no_rewording_has_a_sentence_that_the_verdict_is_scored_on(monkeypatch):
    for slow in ("read_paws", "read_plaba", "_splits"):
        monkeypatch.setattr(rewordings, slow, lambda _: [])
    scored = {"".join(text.split()) for p in read_etpc(CORPORA / "etpc")["val"] for text in p[:2]}
    news = [own for own in rewordings.rewordings(CORPORA, [], []) if own.corpus == "news"]
    assert len(news) > 1000
    assert scored.isdisjoint("".join(t.words) for own in news for t in (own.source, own.target))
