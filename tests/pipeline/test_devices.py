import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar

import pytest
import spacy
import torch
from helpers import SOURCE, TARGET, pipeline
from torch._subclasses import FakeTensorMode

from spacy_phrasealign import devices
from spacy_phrasealign.aligners.blocks import block_of
from spacy_phrasealign.devices import current_device, use_gpu
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.networks.encoding import encoder
from spacy_phrasealign.networks.encoding.pairs import frozen_word_states
from spacy_phrasealign.networks.scoring.batch import BlockBatch
from spacy_phrasealign.networks.scoring.simmatrix import TripletScorer
from spacy_phrasealign.pipeline import base

META = torch.device("meta")


def test_parser_and_scorer_stay_on_their_device(nlp, aligner):
    """Meta tensors have no data to copy back, and fake ones refuse to mix devices."""
    sides = block_of(aligner.prepare(list(nlp.pipe([SOURCE, TARGET]))))
    parser = copy.deepcopy(aligner.analyzer.parser.network).to(META)
    scorer = copy.deepcopy(aligner.model.network).to(META)
    batch = BlockBatch.of([sides], META)
    vectors = [side.vectors.to(META) for side in sides]
    with FakeTensorMode(allow_non_fake_inputs=True), torch.no_grad():
        outputs = [parser.best_labels(vectors), *scorer(batch)]
    assert [output.device for output in outputs] == [META] * 3


@pytest.mark.parametrize("preset", ["default", "pooled"])
def test_a_batch_of_processed_docs_takes_no_encoder_and_one_transfer(
    nlp, aligner, pooled, preset, monkeypatch
):
    own = aligner if preset == "default" else pooled
    claim, *others = own.nlp.pipe([SOURCE, *(TARGET[: 9 * n] for n in range(1, 9))])
    transfers, cpu = [], torch.Tensor.cpu
    monkeypatch.setattr(encoder, "encode_segments", None)
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: transfers.append(1) or cpu(tensor))
    assert list(own.align_pairs((claim, other) for other in others))[-1].links
    assert len(transfers) == 1


def test_a_gpu_that_is_not_there():
    with pytest.raises(ModelError, match="GPU 99 cannot be used.*build of torch"):
        use_gpu(99)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_gpu_gives_what_the_cpu_does(preset, monkeypatch):
    monkeypatch.setattr(devices, "_chosen", None)
    expected = pipeline(preset=preset)[1].align(SOURCE, TARGET)
    use_gpu(0)
    try:
        aligner = pipeline(preset=preset)[1]
        found = aligner.align(SOURCE, TARGET)
        assert aligner.prepare([found.source])[0].vectors[0].is_cuda
    finally:
        spacy.require_cpu()
    assert found.links == expected.links
    assert found.link_scores == pytest.approx(expected.link_scores, abs=0.02)


@pytest.fixture
def pretended_gpu(monkeypatch):
    """torch finds one GPU, and there is no CuPy."""
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(spacy, "prefer_gpu", lambda gpu_id: False)
    monkeypatch.setattr(devices, "_chosen", None)
    return torch.device("cuda", 0)


def test_a_gpu_needs_no_cupy(pretended_gpu):
    use_gpu(0)
    assert pipeline()[1].device == pretended_gpu


def test_another_thread_keeps_the_device(pretended_gpu, monkeypatch):
    thincs = ContextVar("as in Thinc")
    thincs.set(pretended_gpu)
    monkeypatch.setattr(
        devices, "get_torch_default_device", lambda: thincs.get(torch.device("cpu"))
    )
    nlp, own = pipeline()
    seen = []
    monkeypatch.setattr(type(own.analyzer), "read", lambda *_: seen.append(current_device()))
    monkeypatch.setattr(base, "run_stages", lambda *_: [seen.append(current_device())])
    with ThreadPoolExecutor(1) as pool:
        pool.submit(nlp, SOURCE).result()
        pool.submit(own.align, SOURCE, TARGET, annotate=False).result()
        assert pool.submit(current_device).result().type == "cpu"
    assert seen == [pretended_gpu] * 2


def test_a_pickle_from_a_machine_with_a_gpu():
    own = pipeline()[1]
    own._device = torch.device("cuda", 99)
    with pytest.warns(UserWarning, match="no cuda:99"):
        assert pickle.loads(pickle.dumps(own)).device.type == "cpu"


def test_the_papers_scorer_makes_one_transfer(nlp, aligner, monkeypatch):
    block = block_of(aligner.prepare(list(nlp.pipe([SOURCE, TARGET]))))
    scorer = TripletScorer(frozen_word_states, 768, "none", "mean", 1.0)
    transfers, cpu = [], torch.Tensor.cpu
    monkeypatch.setattr(torch.Tensor, "cpu", lambda tensor: transfers.append(1) or cpu(tensor))
    assert len(scorer.score([block] * 40)) == 40 and len(transfers) == 1


@pytest.mark.skipif(not torch.backends.mkl.is_available(), reason="oneDNN is used on x86 alone")
@pytest.mark.parametrize("shape", [(7, 24), (2, 5, 24), (0, 24)])
def test_onednn_gives_torchs_products(monkeypatch, shape):
    monkeypatch.setattr(devices, "_prefers_onednn", lambda: True)
    torch.manual_seed(0)
    inputs, weight, bias = torch.randn(shape), torch.randn(9, 24), torch.randn(9)
    with torch.no_grad():
        torch.testing.assert_close(devices.linear(inputs, weight, bias), inputs @ weight.T + bias)


@pytest.mark.parametrize("changed", [lambda *_: torch.ops.mkldnn.gone, lambda x, w, b: x @ w.T])
def test_a_torch_whose_private_operator_is_gone_or_changed(monkeypatch, changed):
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "AVX512")
    monkeypatch.setattr(devices, "_onednn_linear", changed)
    monkeypatch.setattr(devices, "_prefers_onednn", devices._prefers_onednn.__wrapped__)
    with torch.no_grad():
        assert devices.linear(torch.ones(1, 3), torch.ones(1, 3), torch.ones(1)).item() == 4
