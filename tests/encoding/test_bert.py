import shutil
import subprocess
import sys
from functools import partial

import pytest
import torch
from helpers import MINILM, SOURCE, TARGET, pipeline

from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.networks.encoding import transformer
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.networks.encoding.low_rank import LowRankChange
from spacy_phrasealign.text.words import Segment

SEGMENTS = [
    Segment(tuple(t.split()), (True,) * len(t.split())) for t in (SOURCE, "Go.", "No.", "a " * 600)
]


def test_it_equals_the_model_of_transformers():
    backbone = Encoder(MINILM, [0, 3]).backbone
    mapped, noted = backbone.runner(), backbone.expected
    backbone.expected = None
    theirs = transformer.AnyTransformer(backbone.model())
    assert backbone.expected == noted
    found = (transformer.encode_segments(own, SEGMENTS, [0, 2, 3]) for own in (mapped, theirs))
    torch.testing.assert_close(*map(torch.cat, found), atol=2e-3, rtol=2e-3)


def test_a_file_that_changed_loses_its_noted_fingerprint(tmp_path):
    folder = shutil.copytree(transformer._cached_encoder(MINILM), tmp_path / "model")
    before = Encoder(str(folder), [-1]).description["fingerprint"]
    with (folder / "model.safetensors").open("r+b") as file:
        file.seek(1 << 20)
        file.write(b"\0" * 8)
    with pytest.raises(ModelError, match="fingerprint"):
        Encoder(str(folder), [-1], before).encode_segments(SEGMENTS)


def test_the_first_answer_needs_none_of_the_slow_imports_and_sets_no_variable():
    code = (
        "import os, spacy, sys, torch, numba; before = {*os.environ};"
        "aligner = spacy.blank('en').add_pipe('phrase_aligner');"
        "aligner.align('We bought a car.', 'We purchased a car.').edits();"
        "print({'nltk', 'transformers.modeling_utils', 'torch._dynamo'} & sys.modules.keys()"
        " | {*os.environ} - before)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_int8_is_close_and_is_not_taken_for_the_exact_vectors():
    pytest.importorskip("onnxruntime")
    nlp, exact = pipeline(preset="fast")
    rounded = pipeline(preset="fast", int8=True)[1]
    docs = nlp(SOURCE), nlp(TARGET)
    first, second = exact.align(*docs), rounded.align(*docs)
    assert len(set(first.links) ^ set(second.links)) <= 1
    vectors = [alignment.texts[0].vectors[0].float() for alignment in (first, second)]
    assert 0 < (vectors[0] - vectors[1]).std() < 0.1 * vectors[0].std()


def test_a_change_is_the_same_in_any_runner_and_leaves_the_model_as_it_was():
    torch.manual_seed(0)
    name = "encoder.layer.1.output.dense"
    parts = {f"{name}.up": torch.randn(384, 2) / 10, f"{name}.down": torch.randn(2, 1536) / 10}
    encoder = Encoder(MINILM, [0, 3])
    before = torch.cat(encoder.encode_segments(SEGMENTS))
    encoder.change = LowRankChange(parts)
    after = torch.cat(encoder.encode_segments(SEGMENTS))
    assert not torch.allclose(before, after, atol=0.1)
    theirs = encoder._derive(transformer.AnyTransformer(encoder.backbone.model()))
    close = partial(torch.testing.assert_close, atol=5e-3, rtol=5e-3)
    close(torch.cat(transformer.encode_segments(theirs, SEGMENTS, [0, 3])), after)
    encoder.change = None
    close(torch.cat(encoder.encode_segments(SEGMENTS)), before)
