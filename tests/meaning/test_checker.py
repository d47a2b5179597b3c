"""The check with a tiny NLI model, whose answers mean nothing."""

import pickle
import shutil

import numpy as np
import pytest
import spacy
import srsly
import torch
from helpers import ROOT, pipeline
from spacy.tokens import DocBin

from spacy_phrasealign import Alignment
from spacy_phrasealign.errors import FormatError, ModelError
from spacy_phrasealign.networks.encoding.checker import Checker
from spacy_phrasealign.networks.encoding.judge import Marked, load_tuning

LABELS = "entailment", "neutral", "contradiction"
CLAIMS = [("a cat sat", "a dog ran"), ("it is 5", "it is [SEP] \ud800")]
TEXTS = "We paid $5 for the red car. It rained.", "We paid $7 for the blue car."


def plain(verdict):
    changes = [(c.kind, str(c.source), str(c.target), c.score) for c in verdict.changes]
    return verdict.same_meaning, verdict.supported, changes


@pytest.fixture(scope="module")
def tiny(tiny_checker):
    return pipeline(preset="fast", checker=tiny_checker(*LABELS))[1]


def test_labels_are_read_from_the_config(tiny_checker):
    straight = Checker(tiny_checker(*LABELS))(CLAIMS)
    backwards = Checker(tiny_checker("CONTRADICTION", "NEUTRAL", "ENTAILMENT"))(CLAIMS)
    assert np.ptp(straight) > 0.05 and backwards == pytest.approx(straight[:, ::-1])
    two = Checker(tiny_checker("not_entailment", "entailment"))(CLAIMS)
    assert two.sum(1) == pytest.approx(1) and two[:, 1] == pytest.approx(two[:, 2])


def test_a_model_that_is_no_checker_is_refused(tiny_checker, tmp_path):
    with pytest.raises(ModelError, match="none is 'entailment'"):
        Checker(tiny_checker("LABEL_0", "LABEL_1"))(CLAIMS)
    with pytest.raises(ModelError, match="could not be loaded"):
        Checker(str(tmp_path))(CLAIMS)


def test_a_claim_past_the_models_length_is_read_to_its_end(tiny):
    long = "the cat sat on the mat. " * 60
    found = tiny.checker([(long + end, long + end[::-1]) for end in ("ab", "zq 9" * 9)])
    assert np.isfinite(found).all() and found.sum(1) == pytest.approx(1, abs=1e-5)


def test_nothing_is_loaded_or_saved_before_a_check(tmp_path):
    aligner = pipeline(preset="fast", checker=str(tmp_path / "missing"))[1]
    assert aligner.align(*TEXTS).verdict is None
    assert aligner.align(TEXTS[0], TEXTS[0], check=True).verdict.same_meaning == 1
    aligner.to_disk(tmp_path, exclude=["encoder"])
    assert not (tmp_path / "checker.bin").exists()
    with pytest.raises(ModelError, match="missing"):
        aligner.align(*TEXTS, check=True)


def test_a_used_checker_is_saved_with_the_pipeline(tiny_checker, tmp_path):
    folder = tiny_checker(*LABELS)
    nlp, aligner = pipeline(preset="fast", checker=folder)
    expected = plain(aligner.align(*TEXTS, check=True).verdict)
    nlp.to_disk(tmp_path)
    shutil.rmtree(folder)
    loaded = spacy.load(tmp_path).get_pipe("phrase_aligner")
    assert plain(loaded.align(*TEXTS, check=True).verdict) == expected
    assert pickle.loads(pickle.dumps(loaded.checker))(CLAIMS) == pytest.approx(
        loaded.checker(CLAIMS)
    )
    loaded.checker.from_bytes(b"nonsense")
    with pytest.raises(FormatError, match="checker.bin"):
        loaded.checker(CLAIMS)


def test_the_users_checker_reads_the_claims_too(tiny):
    (claim,) = tiny.align("We paid for the car.", "We sold a boat.", check=True).verdict.claims
    entailed = tiny.checker([("We paid for the car.", "We sold a boat.")])[0, 0]
    assert claim.supported == pytest.approx(entailed) and not tiny.checker.reader.to_bytes()


def test_a_verdict_survives_storage(tiny):
    alignment = tiny.align(*TEXTS, check=True)
    assert {"number", "dropped"} <= {change.kind for change in alignment.verdict.changes}
    data = DocBin(store_user_data=True, docs=[alignment.target]).to_bytes()
    (doc,) = DocBin().from_bytes(data).get_docs(tiny.vocab)
    from_json = Alignment.from_json(alignment.to_json(), tiny.vocab)
    for copy in (from_json, doc._.alignment, pickle.loads(pickle.dumps(alignment))):
        assert plain(copy.verdict) == plain(alignment.verdict)
        assert copy.to_json() == alignment.to_json()


@pytest.mark.parametrize("texts", [("", ""), ("", "Hello there."), ("...", "!"), (" \n", "\u200b")])
def test_texts_without_words(tiny, texts):
    verdict = tiny.align(*texts, check=True).verdict
    assert [c.kind for c in verdict.changes] == ["added"] * ("Hello" in texts[1])


def test_deberta_answers_the_same_without_its_far_distances(aligner, check):
    tokenizer, ours = aligner.checker.model()
    stock = type(ours)(ours.config).eval()
    stock.load_state_dict(ours.state_dict())
    for repeats in (1, 30):  # within the distances that it knows, and past them
        inputs = tokenizer(TEXTS[0] * repeats, TEXTS[1], return_tensors="pt")
        with torch.no_grad():
            assert torch.allclose(ours(**inputs).logits, stock(**inputs).logits, atol=1e-4)


def test_the_default_checker_judges_from_its_files_and_is_saved_all_the_same(aligner, check):
    lines = (ROOT / "tests/pipeline/hard-text.jsonl").read_text("utf-8").splitlines()
    words = [own for line in lines for own in str(srsly.json_loads(line)).split(" ")[:12] if own]
    texts = [Marked((words[:150], ["[SEP]", "\u00b4", "\ufb01n"]), ([0] * 150, [1] * 3))]
    direct, saved = Checker(), Checker()
    assert direct.fingerprint == load_tuning().checker
    odds = direct.judge(texts, load_tuning())
    assert direct._loaded is None
    saved.from_bytes(direct.to_bytes())
    torch.testing.assert_close(saved.judge(texts, load_tuning()), odds, equal_nan=True)
    first, second = (own.checkpoint().tokenizer for own in (direct, saved))
    assert (
        saved._loaded
        and first.encode(words, None, True).ids == second.encode(words, None, True).ids
    )
