"""A step of each kind of training that the workflows have, on a simulated GPU and a real one."""

import random
from itertools import islice
from types import SimpleNamespace

import pytest
import spacy
import torch
from helpers import MINILM, ROOT, SOURCE, TARGET, examples_of, pipeline
from simulated_gpu import DEVICE, SimulatedGpu
from spacy.util import load_config, registry
from thinc.api import Config

from benchmarks.gold.revisions import Revision
from benchmarks.gold.versions import of_slots
from scripts import (
    answers,
    edits,
    judge,
    meaning,
    outcomes,
    sentences,
    translation_lessons,
    translations,
)
from scripts.callbacks import start_from
from scripts.distillation import aligner_with, distil, label_rewordings
from scripts.mistranslations import Lesson
from scripts.paper_data import derive_phrases
from scripts.parser import train_parser
from scripts.penn import read_treebank
from scripts.rewrites import framed
from spacy_phrasealign import devices
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.corpora.gold import GoldText
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.networks.encoding.judge import load_tuning
from spacy_phrasealign.weights import FOLDER

PAIRS = read_pairs(ROOT / "assets/sample-train.txt")[:3]


needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.fixture(params=["simulated", pytest.param("real", marks=[pytest.mark.gpu, needs_cuda])])
def gpu(request, monkeypatch):
    """The simulated one is as after `--gpu-id 0` without CuPy, where Thinc stays on the CPU."""
    monkeypatch.setattr(devices, "_chosen", DEVICE)
    if request.param == "simulated":
        with SimulatedGpu() as mode:
            yield mode
        return
    seen, backward = SimpleNamespace(steps=0), torch.Tensor.backward

    def counted(loss):
        seen.steps += loss.is_cuda
        backward(loss)

    monkeypatch.setattr(torch.Tensor, "backward", counted)
    devices.use_gpu(0)
    yield seen
    spacy.require_cpu()


@pytest.mark.parametrize("gpu", ["simulated"], indirect=True)
def test_it_refuses_what_a_real_one_does(gpu):
    there, here = torch.ones(2).to(DEVICE), torch.ones(2)
    assert (there[0] * there).device == DEVICE and there.cpu().numpy().sum() == 2
    with pytest.raises(RuntimeError, match="same device"):
        there + here
    with pytest.raises(RuntimeError, match="same device"):
        here[there.long()]
    with pytest.raises(TypeError, match="numpy"):
        there[:1].numpy()


@pytest.mark.parametrize("name", ["parser", "fast-parser", "multilingual-parser"])
def test_a_parser(gpu, name, tmp_path):
    (tmp_path / "trees").write_text("(S (NP (NNS Prices)) (VP (VBD rose)))")
    trees = list(read_treebank(tmp_path / "trees"))
    settings = Config().from_disk(ROOT / f"configs/{name}.cfg")["fit"] | {"epochs": 1}
    train_parser(trees, trees, Encoder(MINILM, [0, 2]), tmp_path / "weights", **settings)
    assert gpu.steps and (tmp_path / "weights").exists()


@pytest.mark.parametrize("name", ["default", "fast", "multilingual", "simmatrix"])
def test_a_scorer(gpu, name):
    """With the small encoder, and without the parsers that are tied to the large ones."""
    config = load_config(ROOT / f"configs/{name}.cfg", interpolate=True)
    model = config["components"]["phrase_aligner"]["model"]
    optimizer = registry.resolve({"own": config["training"]["optimizer"]})["own"]
    small = {"encoder": MINILM} | ({"layers": [0, 2]} if "layers" in model else {})
    nlp, aligner = pipeline(model=dict(model) | small)
    pairs = derive_phrases(pipeline(preset="fast")[1], PAIRS)
    examples = examples_of(nlp, pairs)
    nlp.initialize(lambda: examples)
    start_from(None, disguise=name == "multilingual")(nlp)
    assert nlp.update(examples, sgd=optimizer, drop=0.5)["phrase_aligner"] > 0 and gpu.steps


def test_the_completion_of_translations(gpu):
    alignment = pipeline(preset="fast")[1].align(SOURCE, TARGET)
    assert alignment.texts[0].vectors[0].device == devices.current_device()
    assert set(translations._completed(alignment)) >= set(alignment.links)


def test_the_joint_aligner(gpu):
    nlp = spacy.blank("en")
    nlp.add_pipe("joint_aligner", config={"arcs": False})
    examples = examples_of(nlp, PAIRS)
    assert "joint_aligner" in nlp.update(examples, sgd=nlp.initialize(lambda: examples))


def test_the_networks_of_edits_and_sentences(gpu, monkeypatch):
    """They are so small that they learn on the CPU, from what the GPU has aligned."""
    monkeypatch.setattr(sentences, "_STEPS", 4)
    alignment = pipeline(preset="fast")[1].align("We got a car.", "We purchased a car.")
    revision = Revision(
        *([t.text for t in text.doc] for text in alignment.texts), [{((1, 2), (1, 2))}]
    )
    assert edits.train_edits([alignment], [revision]).to_bytes("edits")
    slots = [(SOURCE + " ", TARGET + " ", True), ("It rained.", "Rain fell.", True)]
    lesson = sentences.Lesson("passages", of_slots(slots))
    (assembly,) = sentences.assemblies("fast", [lesson], None)
    assert sentences.fit([sentences.table_of(lesson, assembly)]).to_bytes("sentences")


def test_distillation_with_the_encoder(gpu, tmp_path):
    aligner = aligner_with(FOLDER / "fast.safetensors")
    aligner.model.encoder.change = None
    (start := tmp_path / "start").write_bytes(aligner.model.dump())
    for name in ("train", "dev"):
        write_docbin(PAIRS, texts := tmp_path / f"{name}.spacy")
    label_rewordings(start, texts, tmp_path / "labels")
    distil(start, tmp_path, texts, tmp_path / "student", [tmp_path / "labels"], steps=2, rank=2)
    change = aligner_with(tmp_path / "student.safetensors").model.encoder.change
    assert gpu.steps and all(tensor.any() for tensor in change.tensors.values())


def test_the_judge_and_the_relation_head(check, gpu, tmp_path, monkeypatch):
    pairs = list(islice(framed(random.Random(0)), 12))
    lessons = dict.fromkeys(["frames", *outcomes.REAL_DEV], pairs)
    monkeypatch.setattr(answers, "read_lessons", lambda *_: lessons)
    monkeypatch.setattr(judge, "JUDGE_SHARES", {"frames": 0.25})
    answers.prepare_meaning(tmp_path, tmp_path, tmp_path, preset="fast")
    judge.train_judge(tmp_path, tmp_path / "judge", epochs=1)
    meaning.train_relation(tmp_path, tmp_path / "judge", tmp_path / "head", preset="fast")
    judge.finish_judge(tmp_path, tmp_path / "judge", tmp_path / "finished")
    assert gpu.steps and (tmp_path / "head").exists()
    assert load_tuning(tmp_path / "finished").checker == load_tuning().checker


def test_no_kernel_is_fetched_from_the_hub():
    assert not Encoder(MINILM, [0, 2]).backbone.model().transformer.use_kernels


def test_what_the_verifier_and_the_multilingual_judge_learn_from(check, gpu):
    """Their small networks learn on the CPU. The default checker stands in for the larger one."""
    aligner = pipeline(preset="fast")[1]
    verdict = aligner.align("The fee is $5. It rained.", "The fee is $9.", check=True).verdict
    assert verdict.supported < 0.5
    texts = (GoldText(text.split()) for text in ("It is open .", "It is shut ."))
    lessons = [(0, Lesson(tuple(texts), False, "news"))]
    aligned = list(translation_lessons._aligned(aligner, lessons))
    (row,) = translation_lessons._rows(aligner, aligned)
    assert row["passages"][0]["states"].is_cpu and row["passages"][0]["features"].is_cpu
