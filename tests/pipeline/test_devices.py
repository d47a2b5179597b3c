import copy

import pytest
import spacy
import torch
from helpers import SOURCE, TARGET, pipeline
from thinc.util import has_cupy_gpu
from torch._subclasses import FakeTensorMode

from spacy_phrasealign.comparing.blocks import block_of
from spacy_phrasealign.devices import use_gpu
from spacy_phrasealign.encoding import encoder
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.models.batch import BlockBatch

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
@pytest.mark.skipif(not has_cupy_gpu, reason="there is no GPU with CuPy")
@pytest.mark.parametrize("preset", ["default", "fast"])
def test_a_gpu_gives_what_the_cpu_does(preset):
    expected = pipeline(preset=preset)[1].align(SOURCE, TARGET)
    use_gpu(0)
    try:
        aligner = pipeline(preset=preset)[1]
        found = aligner.align(SOURCE, TARGET)
        assert aligner.prepare([found.source])[0].vectors.is_cuda
    finally:
        spacy.require_cpu()
    assert found.links == expected.links
    assert found.link_scores == pytest.approx(expected.link_scores, abs=0.02)
