import logging
import pickle
import shutil
from pathlib import Path

import pytest
import spacy
import torch
from helpers import BERT, MINILM, SOURCE, TARGET, summary
from huggingface_hub.utils import are_progress_bars_disabled
from transformers import AutoModel, AutoTokenizer, BertConfig, BertModel
from transformers.models.bert.modeling_bert import BertEmbeddings

from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.networks.encoding import transformer
from spacy_phrasealign.networks.encoding.bert import Bert
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.networks.encoding.pairs import PairEncoder
from spacy_phrasealign.networks.encoding.pieces import piece_windows
from spacy_phrasealign.text.words import Segment, Words
from spacy_phrasealign.weights.presets import PRESETS


@pytest.fixture
def passes(monkeypatch):
    """The number of texts in each run of any BERT."""
    rows, forward = [], BertEmbeddings.forward

    def counting(self, *args, **kwargs):
        output = forward(self, *args, **kwargs)
        rows.append(len(output))
        return output

    embedded = Bert.embedded
    monkeypatch.setattr(BertEmbeddings, "forward", counting)
    monkeypatch.setattr(
        Bert, "embedded", lambda own, ids: rows.append(len(ids)) or embedded(own, ids)
    )
    return rows


def after_transformer(name, initialize_first=True):
    nlp = spacy.blank("en")
    upstream = nlp.add_pipe("transformer", config={"model": {"name": name}})
    if initialize_first:
        upstream.model.initialize()
    aligner = nlp.add_pipe("phrase_aligner")
    if not initialize_first:
        upstream.model.initialize()
    return nlp, aligner


def test_vectors_are_the_means_of_the_full_models_pieces(aligner, nlp):
    doc = nlp("The antivirus works.")
    encoder = aligner.analyzer.encoder
    words = Words.of(doc)
    (parts,) = encoder([(doc, words, range(len(words.segments)))])
    vectors = torch.cat(list(parts.values()))
    inputs = AutoTokenizer.from_pretrained(BERT)(doc.text, return_tensors="pt")
    with torch.no_grad():
        hidden = AutoModel.from_pretrained(BERT)(**inputs, output_hidden_states=True).hidden_states
    pieces = [i for i, word in enumerate(inputs.word_ids()) if word == 1]
    expected = torch.stack([hidden[layer][0, pieces].mean(0) for layer in encoder.layers])
    assert len(pieces) > 1
    torch.testing.assert_close(vectors[1].float(), expected, atol=5e-3, rtol=2e-3)
    assert len(encoder.backbone.model().transformer.encoder.layer) == 8
    assert vectors.untyped_storage().nbytes() == len(doc) * 4 * 768 * 2


def test_docs_are_encoded_once_and_together(nlp, aligner, passes):
    nlp("Load the model.")
    passes.clear()
    one, *many = nlp.pipe([SOURCE, TARGET, "Cats sleep.", "Dogs bark."])
    assert len(list(aligner.align_pairs((one, other) for other in many))) == 3
    assert passes == [4]


@pytest.mark.parametrize("initialize_first", [True, False])
def test_bert_runs_once_after_an_upstream_transformer(aligner, passes, initialize_first):
    expected = summary(aligner.align(SOURCE, TARGET))
    nlp, listening = after_transformer(BERT, initialize_first)
    passes.clear()
    source, target = nlp(SOURCE), nlp(TARGET)
    assert summary(listening.align(source, target)) == expected
    assert source[7:9]._.aligned_span.text == "vaccines against the virus"
    assert passes == [1, 1]


def test_a_saved_pipeline_shares_one_bert_too(passes, tmp_path):
    after_transformer(BERT)[0].to_disk(tmp_path)
    assert (tmp_path / "phrase_aligner" / "encoder.bin").stat().st_size == 0
    nlp = spacy.load(tmp_path)
    passes.clear()
    assert nlp.get_pipe("phrase_aligner").align(SOURCE, TARGET).links
    assert passes == [2]


def test_foreign_activations_never_reach_the_heads(aligner, caplog):
    expected = aligner.align(SOURCE, TARGET).link_scores
    nlp, listening = after_transformer(BERT)
    weight = nlp.get_pipe("transformer").model.transformer.encoder.layer[3].output.dense.weight
    original = weight.detach().clone()
    with torch.no_grad():
        weight.mul_(3)
    tuned = [nlp.get_pipe("transformer")(nlp.make_doc(text)) for text in (SOURCE, TARGET)]
    with caplog.at_level(logging.WARNING):
        for _ in range(2):
            assert listening.align(SOURCE, TARGET).link_scores == pytest.approx(expected, abs=1e-4)
    assert sum("its own copy" in message for message in caplog.messages) == 1
    with torch.no_grad():  # the pipe is the right model again, but did not make these
        weight.copy_(original)
    assert listening.align(*tuned).link_scores == pytest.approx(expected, abs=1e-4)


def test_another_upstream_model_is_left_alone(aligner):
    nlp, listening = after_transformer(MINILM)
    alignment = listening.align(SOURCE, TARGET)
    assert summary(alignment) == summary(aligner.align(SOURCE, TARGET))
    assert "hidden_states" not in alignment.source._.trf_data.model_output
    assert not nlp.get_pipe("transformer").model.transformer._forward_pre_hooks


@pytest.mark.parametrize("length", [1, 16, 17, 100])
def test_windows_keep_every_piece_once(length):
    pieces = list(range(length))
    windows = list(piece_windows(length, 16))
    assert [piece for window, kept in windows for piece in pieces[window][kept]] == pieces
    assert all(len(pieces[window]) <= 16 for window, _ in windows)


def test_the_cache_spares_a_second_run(tmp_path, passes):
    segments = [Segment(("Cats", "sleep"), (True, False))]
    first, second = (Encoder(MINILM, [0, 2], cache=tmp_path / "cache.sqlite") for _ in range(2))
    assert torch.equal(first.encode_segments(segments)[0], second.encode_segments(segments)[0])
    assert passes == [1]


def test_other_weights_under_the_same_name_are_refused():
    with pytest.raises(ModelError, match="fingerprint"):
        Encoder(MINILM, [0, 2], expected="0" * 16).backbone.model()


def test_a_refused_or_cut_download_gives_our_error(monkeypatch, tmp_path):
    def download(*_, **__):
        raise Exception("as the HTTP client's, it is no OSError")

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ModelError, match=f"hf download {BERT}.*HTTP client"):
        transformer.load_bert(BERT, 8)


def test_without_network_or_cache_the_error_says_what_to_download(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ModelError, match=f"hf download {BERT}"):
        transformer.load_pretrained(transformer.new_transformer(BERT, 8))


def test_an_upstream_pipe_stays_picklable_and_its_docs_small():
    nlp = spacy.blank("en")
    upstream = nlp.add_pipe("transformer", config={"model": {"name": MINILM}})
    upstream.model.initialize()
    alone = nlp(SOURCE)
    aligner = nlp.add_pipe("phrase_aligner", config={"preset": "fast"})
    doc = nlp(SOURCE)
    assert len(doc._.trf_data.to_bytes()) == len(alone._.trf_data.to_bytes())
    assert len(pickle.dumps(doc._.trf_data)) < 1.01 * len(pickle.dumps(alone._.trf_data))
    # A Doc without activations goes through the same model, in a pass of the aligner's.
    expected = aligner.align(doc, nlp.make_doc(TARGET)).link_scores
    assert not upstream.model.transformer.config.output_hidden_states
    copied = pickle.loads(pickle.dumps(nlp)).get_pipe("phrase_aligner")
    assert copied.align(SOURCE, TARGET).link_scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_half_precision_checkpoint_computes_and_is_saved_in_full(tmp_path, dtype):
    config = BertConfig(
        hidden_size=8, num_hidden_layers=1, num_attention_heads=1, intermediate_size=8
    )
    BertModel(config).to(dtype).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(MINILM).save_pretrained(tmp_path)
    shutil.copy(Path(transformer._cached_encoder(MINILM), "vocab.txt"), tmp_path)
    first, second = (PairEncoder(str(tmp_path), joint=True, fine_tune=True) for _ in range(2))
    weight = first.model().transformer.embeddings.word_embeddings.weight
    weight.data += 1e-6  # a step of training that half precision would lose
    second.from_bytes(first.to_bytes())
    assert second._run([([2000], [2001])]).dtype == torch.float32
    assert torch.equal(second.model().transformer.embeddings.word_embeddings.weight, weight)


def test_the_first_download_is_told_and_pinned(monkeypatch, caplog):
    folder, asked = transformer._cached_encoder(MINILM), []

    def download(name, revision, allow_patterns):
        asked.append((revision, are_progress_bars_disabled()))
        return folder

    monkeypatch.setattr(transformer, "_cached_encoder", lambda name: None)
    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    transformer.load_pretrained(transformer.new_transformer(MINILM, 1))
    assert asked == [(transformer.REVISIONS[MINILM], False)] and "Downloading" in caplog.text
    assert {preset.encoder["name"] for preset in PRESETS.values()} <= set(transformer.REVISIONS)
