"""An experiment's training is `spacy train`'s, however often it is interrupted."""

import hashlib

import pytest
import spacy
import srsly
from helpers import MINILM, ROOT
from spacy.cli.train import train as spacy_train

from scripts import resumable
from scripts.experiments import MODEL, RATE, WARM_UP
from scripts.paper_data import derive_phrases
from spacy_phrasealign.aligners.phrase.model import TripletModel
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.pipeline.registered import make_adamw

CONFIG = ROOT / "configs/simmatrix.cfg"
# A minimum at step 2, and a lower one at step 4 that gains too little to renew the patience.
LOSSES = {0: 3.0, 2: 2.0, 4: 1.999, 6: 2.5, 8: 1.0}


@pytest.fixture
def overrides(aligner, tmp_path):
    path = tmp_path / "pairs.spacy"
    write_docbin(derive_phrases(aligner, read_pairs(ROOT / "assets/sample-train.txt")[:3]), path)
    return {
        "paths.train": str(path), "paths.dev": str(path), f"{MODEL}.encoder": MINILM,
        f"{MODEL}.margin": 50.0, RATE: 1e-3, WARM_UP: 5, "training.batcher.size": 1,
        "training.eval_frequency": 2, "training.patience": 4,
    }  # fmt: skip


class Script:
    """Gives each step its validation loss, and interrupts some steps once."""

    def __init__(self, monkeypatch):
        self.step, self.taken, self.interrupted = 0, [], set()
        add_gradients = TripletModel.add_gradients

        def add(model, *arguments):
            if self.step in self.interrupted:
                self.interrupted.remove(self.step)
                raise KeyboardInterrupt
            self.taken.append(self.step)
            return add_gradients(model, *arguments)

        spacy.registry.callbacks.register("tests.follow.v1", func=lambda: self.follow)
        monkeypatch.setattr(TripletModel, "add_gradients", add)
        monkeypatch.setattr(TripletModel, "validation_loss", lambda *_: LOSSES[self.step])

    def follow(self, nlp, info):
        self.step = info["step"]


def store_a_digest(nlp, folder):
    """In place of the whole pipeline, which has two transformers and takes seconds to write."""
    digest = hashlib.sha256()
    for weight in nlp.get_pipe("phrase_aligner").model.parameters:
        digest.update(weight.detach().numpy())
    folder.mkdir(exist_ok=True)
    srsly.write_json(folder / "own", [digest.hexdigest(), nlp.meta["performance"]["align_loss"]])


def cut_short_at_step_4(nlp, folder):
    (folder / "own").write_text("[")
    if nlp.meta["performance"]["align_loss"] == LOSSES[4]:
        raise KeyboardInterrupt


def test_an_interrupted_run_ends_with_the_weights_of_spacy_train(overrides, tmp_path, monkeypatch):
    script, plain, own = Script(monkeypatch), tmp_path / "plain", tmp_path / "own"
    overrides["training.before_update"] = {"@callbacks": "tests.follow.v1"}
    monkeypatch.setattr(spacy.Language, "to_disk", store_a_digest)
    spacy_train(CONFIG, plain, overrides=overrides)
    assert script.taken == [0, 1, 2, 3, 4, 5, 6]

    script.taken, script.interrupted = [], {4}
    with pytest.raises(KeyboardInterrupt):
        resumable.train(CONFIG, own, -1, overrides)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(spacy.Language, "to_disk", cut_short_at_step_4)
        resumable.train(CONFIG, own, -1, overrides)
    script.interrupted = {6}
    monkeypatch.setattr(resumable, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    with pytest.raises(KeyboardInterrupt):
        resumable.train(CONFIG, own, -1, overrides)
    resumable.train(CONFIG, own, -1, overrides)

    assert script.taken == [0, 1, 2, 3, 3, 4, 5, 6]
    wanted, found = (srsly.read_json(folder / "model-best/own") for folder in (plain, own))
    assert found == wanted and found[1] == LOSSES[4]


def test_what_a_checkpoint_cannot_hold_is_refused(nlp, tmp_path):
    with pytest.raises(ModelError, match="spacy train"):
        resumable.Run(tmp_path / resumable.CHECKPOINT, nlp, make_adamw(0.1))
