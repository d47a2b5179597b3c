import random

import pytest
import spacy
import torch
from helpers import MINILM, ROOT, SOURCE, TARGET, examples_of, pipeline, summary
from spacy.cli.train import train
from spacy.training import Example
from spacy.util import load_config, registry
from thinc.api import Adam, fix_random_seed

from scripts.ablations import PROBES, identity_start
from scripts.experiments import Scored
from scripts.paper_data import derive_phrases
from scripts.variants import LAYOUTS, Variants, joined
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.corpora.gold import GoldPair, GoldText
from spacy_phrasealign.errors import FormatError, ModelError
from spacy_phrasealign.pipeline.calibration import calibrate, platt_line, tune_thresholds
from spacy_phrasealign.pipeline.registered import make_muon

PAIRS = read_pairs(ROOT / "assets" / "sample-train.txt")
SMALL = {
    "@architectures": "spacy-phrasealign.LinkPhraseScorer.v1", "encoder": MINILM, "layers": [0, 2],
    "hidden": 32, "link_channels": 32, "link_depth": 2, "phrase_channels": 8, "phrase_depth": 1,
}  # fmt: skip


def started(model, pairs):
    fix_random_seed(0)
    nlp, aligner = pipeline(model=model)
    examples = examples_of(nlp, pairs)
    nlp.initialize(lambda: examples)
    return nlp, aligner, examples


def paper_model(name, **settings):
    return {"@architectures": f"spacy-phrasealign.{name}.v1", "encoder": MINILM, **settings}


@pytest.fixture(scope="module")
def phrase_pairs(aligner):
    return derive_phrases(aligner, PAIRS[:4])


def test_the_default_architecture_overfits_and_is_calibrated():
    nlp, aligner, examples = started(SMALL, PAIRS[:6])
    assert nlp.evaluate(examples)["align_word_f"] < 0.5
    optimizer = make_muon(0.01)
    for _ in range(80):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["align_score"] > 0.97
    calibrate(aligner, PAIRS)
    curve = tune_thresholds(aligner, PAIRS, grid=(0.0, 0.5, 1.0))
    assert aligner.model.thresholds.links == 0.5 and curve[1.0][""]["word_f"] < 0.2


def test_platt_scaling_recovers_a_known_distortion():
    torch.manual_seed(0)
    logits = torch.randn(20_000) * 2
    outcomes = torch.rand(20_000) < (logits * 0.5 - 1).sigmoid()
    fitted = platt_line(list(zip(logits.sigmoid().tolist(), outcomes.tolist(), strict=True)))
    assert fitted.tolist() == pytest.approx([0.5, -1], abs=0.06)


def test_fine_tuning_through_spacy_train_starts_from_the_bundled_weights(aligner, tmp_path):
    corpus = str(tmp_path / "pairs.spacy")
    write_docbin(PAIRS, tmp_path / "pairs.spacy")
    settings = {"training.max_steps": 3, "training.eval_frequency": 3}
    settings |= {"paths.train": corpus, "paths.dev": corpus}
    train(ROOT / "configs" / "finetune.cfg", tmp_path, overrides=settings)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.meta["performance"]["align_word_f"] > 0.85
    tuned = nlp.get_pipe("phrase_aligner").align(SOURCE, TARGET)
    assert tuned.link_scores != aligner.align(SOURCE, TARGET).link_scores


def test_the_docs_sample_teaches_relations():
    nlp, _ = pipeline()
    lessons, dev = (read_pairs(ROOT / "assets" / f"terms-{n}.txt") for n in ("train", "dev"))
    before = nlp.evaluate(examples_of(nlp, dev))["align_score"]
    config = spacy.util.load_config(ROOT / "configs" / "finetune.cfg")["training"]
    optimizer = spacy.registry.resolve({"optimizer": config["optimizer"]})["optimizer"]
    examples = examples_of(nlp, lessons)
    for _ in range(12):
        nlp.update(examples, sgd=optimizer)
    assert nlp.evaluate(examples_of(nlp, dev))["align_score"] > before + 0.05


def test_an_untrained_model_and_a_plain_doc_get_clear_errors(nlp, aligner):
    with pytest.raises(ModelError, match="no weights"):
        pipeline(model=SMALL)[1].align("a", "b")
    with pytest.raises(FormatError, match="phrasealign convert"):
        aligner.update([Example(nlp.make_doc("a b"), nlp.make_doc("a b"))])


def test_variants_keep_their_links_true():
    text = "the firm did n't hire 12 workers in rome , and the town lost money on friday ."
    words = text.split()
    base = GoldPair(GoldText(words), GoldText(words))
    base.links = {(i, i): "sure" for i in range(len(words))}
    variants, rng = Variants(0), random.Random(0)
    made = [variants(base) for _ in range(60)]
    for pair in made + [
        joined(a, b, rng.choice(LAYOUTS)) for a, b in zip(made, made[1:], strict=False)
    ]:
        for (i, j), label in pair.links.items():
            a, b = pair.source.words[i].lower(), pair.target.words[j].lower()
            assert a != b if label == "related" else len(set(a) ^ set(b)) <= 2
    assert any("related" in pair.links.values() for pair in made)
    assert any("didn't" in pair.source.to_doc(spacy.blank("en").vocab).text for pair in made)


def test_gradients_reach_the_cnn_the_attention_and_the_encoder(phrase_pairs):
    _, aligner, examples = started(paper_model("SimMatrix", margin=50.0), phrase_pairs)
    aligner.update(examples)
    network, encoder = aligner.model.network, aligner.model.pair_encoder.model().transformer
    for weight in (
        network.simmatrix.conv.weight,
        network.transform.attention.in_proj_weight,
        encoder.embeddings.word_embeddings.weight,
    ):
        assert weight.grad.abs().sum() > 0


@pytest.mark.parametrize("joint", [True, False])
def test_a_frozen_encoder_stays_unchanged(phrase_pairs, joint):
    model = paper_model("SimMatrix", fine_tune=False, joint=joint, margin=50.0)
    nlp, aligner, examples = started(model, phrase_pairs)
    encoder = (aligner.model.pair_encoder or aligner.model.encoder.backbone).model().transformer
    watched = [*encoder.parameters(), aligner.model.network.simmatrix.linear.weight]
    before = [weight.detach().clone() for weight in watched]
    nlp.update(examples, sgd=Adam(0.01))
    same = [torch.equal(a, b) for a, b in zip(before, watched, strict=True)]
    assert all(same[:-1]) and not same[-1]


@pytest.mark.parametrize("name", ["FineTunedPooling", "ClsContext", "SimMatrix"])
def test_the_papers_models_overfit_and_survive_saving(phrase_pairs, name):
    nlp, aligner, examples = started(paper_model(name, margin=4.0), phrase_pairs)
    before = nlp.evaluate(examples)["align_fit"]
    optimizer = Adam(3e-4, use_averages=False)
    for _ in range(15):
        nlp.update(examples, sgd=optimizer)
    assert before / 5 < nlp.evaluate(examples)["align_fit"] <= 0
    loaded = pipeline(model=paper_model(name))[1].from_bytes(aligner.to_bytes(exclude=["encoder"]))
    first, second = (a.align(SOURCE, TARGET, threshold=0.2) for a in (aligner, loaded))
    assert first.pairs and summary(first) == summary(second)
    assert first.link_scores == pytest.approx(second.link_scores, abs=1e-5)


def test_a_pair_past_128_and_past_512_pieces_is_scored(phrase_pairs):
    _, aligner, _ = started(paper_model("SimMatrix"), phrase_pairs)
    text = "qzxqzxqzxqzx " * 40 + "ends here"
    alignment = aligner.align(text, text, threshold=0.0)
    assert any(pair.source.text == "here" for pair in alignment.pairs)


def test_static_vectors():
    nlp, aligner = pipeline(model={"@architectures": "spacy-phrasealign.StaticVectors.v1"})
    with pytest.raises(ModelError, match="init vectors"):
        aligner.align("cats sleep", "kittens nap")
    for word, vector in {
        "cats": [1, 0],
        "kittens": [1, 0.1],
        "sleep": [0, 1],
        "nap": [0.1, 1],
    }.items():
        nlp.vocab.set_vector(word, torch.tensor(vector).float().numpy())
    assert aligner.align("Cats sleep", "nap kittens").links == [(0, 1), (1, 0)]


def test_token_types_are_all_zero_but_older_weights_keep_theirs(phrase_pairs):
    _, aligner, _ = started(paper_model("ClsContext"), phrase_pairs)
    model, seen = aligner.model, []
    types = model.pair_encoder.model().transformer.embeddings.token_type_embeddings
    types.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].max().item()))
    new = model.dump()
    del model.settings["token_types"]
    for stored, highest in ((model.dump(), 1), (new, 0)):
        model.load(stored)
        model.load(model.dump())
        aligner.align(SOURCE, TARGET)
        assert seen.pop() == highest


def test_the_papers_optimizer_moves_every_part_at_the_rate_of_its_warm_up(phrase_pairs):
    nlp, aligner, examples = started(paper_model("SimMatrix", margin=50.0), phrase_pairs)
    config = load_config(
        ROOT / "configs/simmatrix.cfg", {"training.optimizer.learn_rate.steps": 10}, True
    )
    optimizer = registry.resolve({"own": config["training"]["optimizer"]})["own"]
    for _ in range(4):
        optimizer.step_schedules()
    encoder = aligner.model.pair_encoder.model().transformer.encoder
    watched = aligner.model.network.simmatrix.linear.bias, encoder.layer[0].output.dense.bias
    before = [weight.detach().clone() for weight in watched]
    nlp.update(examples, sgd=optimizer)
    for old, new in zip(before, watched, strict=True):  # Adam's first step is as long as its rate
        assert (new - old).abs().max().item() == pytest.approx(7.5e-6, rel=0.02)
        assert new.grad is None
    aligner.model.load(aligner.model.dump())
    nlp.update(examples, sgd=optimizer)
    assert not torch.equal(aligner.model.network.simmatrix.linear.bias, watched[0])


def test_the_ablations_change_the_scores_as_they_say_and_leave_no_trace(phrase_pairs):
    nlp, aligner, _ = started(paper_model("SimMatrix"), phrase_pairs)
    scored, network = Scored(aligner, phrase_pairs), aligner.model.network

    def scores():
        return torch.from_numpy(scored.again().scores[0].pairs)

    plain, found = scores(), []
    for probe in PROBES.values():
        with probe(network):
            found.append(scores())
    assert torch.equal(plain, scores()) and not any(torch.equal(plain, own) for own in found)
    assert (plain - found[0]).abs().max() > 0.05
    identity_start()(nlp)
    torch.testing.assert_close(scores(), found[0], atol=0.01, rtol=0)
