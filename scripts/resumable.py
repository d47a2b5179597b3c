"""`spacy train` for the paper's models, which goes on where an interrupted run stopped.

spaCy's loop cannot start in the middle. So it is led through the steps already taken with empty
batches and their recorded scores, which brings the order of the data, the rate and the patience
to where they were.
"""

import json
import logging
import sys
import time
from pathlib import Path
from typing import Any

import torch
from spacy.cli._util import setup_gpu, show_validation_error
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed, load_config, registry, resolve_dot_names

from spacy_phrasealign.aligners.phrase.model import TripletModel
from spacy_phrasealign.errors import ModelError
from spacy_phrasealign.files import put_in_place
from spacy_phrasealign.networks.scoring.recipe import AdamW

logger = logging.getLogger(__name__)

CHECKPOINT = "checkpoint.pt"
_SECONDS_BETWEEN_CHECKPOINTS = 120
_LOOP_SETTINGS = (
    "dropout", "accumulate_gradient", "patience", "max_steps", "eval_frequency",
    "annotating_components", "before_update",
)  # fmt: skip


def train(config: Path, folder: Path, use_gpu: int, overrides: dict[str, Any]) -> None:
    """Write `model-best` into the folder. Its checkpoint must be of this config and data."""
    setup_gpu(use_gpu)
    with show_validation_error(config, hint_fill=False):
        nlp = init_nlp(load_config(config, overrides), use_gpu=use_gpu)
    filled = nlp.config.interpolate()
    fix_random_seed(filled["training"]["seed"])
    own = registry.resolve(filled["training"], schema=ConfigSchemaTraining)
    pairs, dev = resolve_dot_names(filled, [own["train_corpus"], own["dev_corpus"]])
    run = Run(folder / CHECKPOINT, nlp, own["optimizer"])
    batches = loop.create_train_batches(nlp, pairs, own["batcher"], own["max_epochs"])
    evaluate = loop.create_evaluation_callback(nlp, dev, own["score_weights"])
    recorded = iter(run.scores.copy())
    before_to_disk = loop.create_before_to_disk_callback(own["before_to_disk"])
    log, finish_log = own["logger"](nlp, sys.stdout, sys.stderr)
    for _, info, is_best in loop.train_while_improving(
        nlp,
        run.optimizer,
        ((epoch, batch if n > run.step else []) for n, (epoch, batch) in enumerate(batches)),
        lambda: next(recorded, None) or evaluate(),
        exclude=own["frozen_components"],
        **{name: own[name] for name in _LOOP_SETTINGS},
    ):
        if info["step"] > run.step:
            run.record(info)
            log(None if is_best is None else info)
        # After the checkpoint, and again on going on from it: the writing may have been cut short.
        if is_best and info["step"] == run.step:
            loop.update_meta(own, nlp, info)
            before_to_disk(nlp).to_disk(folder / "model-best")
    finish_log()


class Run:
    """What a run has come to: its last step, its scores on the way, and all that it has learnt."""

    def __init__(self, path: Path, nlp: Language, optimizer: object):
        model, *others = (getattr(pipe, "model", None) for _, pipe in nlp.pipeline)
        if others or not (isinstance(model, TripletModel) and isinstance(optimizer, AdamW)):
            raise ModelError(
                "An experiment trains one of the paper's models alone, with its AdamW, as in "
                "configs/simmatrix.cfg. Use `spacy train` for anything else."
            )
        self.path, self.model, self.optimizer = path, model, optimizer
        self.parts: list[Any] = [*model.modules, optimizer.for_model(model.id, model.parameters)]
        self.step = -1
        self.scores: list[Any] = []
        self.saved_at = time.monotonic()
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            self._load()

    def record(self, info: dict[str, Any]) -> None:
        evaluated = info["score"] is not None
        if evaluated:
            self.scores.append((info["score"], info["other_scores"]))
        self.step = info["step"]
        if evaluated or time.monotonic() - self.saved_at > _SECONDS_BETWEEN_CHECKPOINTS:
            self._save()

    def _save(self) -> None:
        state = {
            "step": self.step,
            "scores": json.dumps(self.scores, default=float),
            "progress": vars(self.model.progress),
            "parts": [part.state_dict() for part in self.parts],
            "random": torch.get_rng_state(),
        }
        unfinished = self.path.with_suffix(".part")
        torch.save(state, unfinished)
        put_in_place(unfinished, self.path)
        self.saved_at = time.monotonic()

    def _load(self) -> None:
        state = torch.load(self.path, map_location="cpu", weights_only=True)
        self.step, self.scores = state["step"], json.loads(state["scores"])
        vars(self.model.progress).update(state["progress"])
        for part, stored in zip(self.parts, state["parts"], strict=True):
            part.load_state_dict(stored)
        torch.set_rng_state(state["random"])
        logger.info("Going on after step %d of %s", self.step, self.path.parent)
