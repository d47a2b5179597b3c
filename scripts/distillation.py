"""Trained scorers link real rewordings, and a preset's scorer learns from those and the gold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import spacy
import torch
import typer
from safetensors.numpy import load_file, save_file

from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.networks.scoring.types import UNKNOWN
from spacy_phrasealign.pipeline.calibration import calibrate, tune_thresholds
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.weights import dump_weights, load_weights, read_weights
from spacy_phrasealign.weights.presets import PRESETS

from .fitting import CHECKED_ON, Item, Precision, endless_batches, fit, items_of, link_f1
from .tuned_encoder import TunedEncoder

_BATCH_WORDS = 320  # of the gold, and as many of the rewordings


def aligner_with(weights: Path, cache: Path | None = None) -> PhraseAligner:
    """The preset whose encoder these scorer's weights read, with them."""
    data = read_weights(weights)
    encoder = load_weights(data)[1]["encoder"]["name"]
    preset = next(name for name, own in PRESETS.items() if own.encoder["name"] == encoder)
    aligner: Any = spacy.blank("en").add_pipe("phrase_aligner", config={"preset": preset})
    aligner.model.load(data)
    aligner.initialize(cache=cache)
    return aligner


def label_rewordings(
    model: Path, rewordings: Path, output: Path, cache: Path | None = None
) -> None:
    """Write the chance that the scorer in MODEL gives each link of the rewordings."""
    aligner = aligner_with(model, cache)
    blocks = [item.block for item in items_of(aligner, read_pairs(rewordings))]
    chances = [np.asarray(scores.links) for scores in aligner.model.predict(blocks)]
    output.parent.mkdir(parents=True, exist_ok=True)
    save_file({str(n): own.astype(np.float16) for n, own in enumerate(chances)}, output)


def distil(
    start: Path,
    corpus: Path,
    rewordings: Path,
    output: Path,
    labels: list[Path],
    steps: int = 4000,
    learn_rate: float = 0.0015,
    dropout: float = 0.3,
    rank: Annotated[int, typer.Option(help="Also change the encoder, by this rank.")] = 0,
    parser: Annotated[Path | None, typer.Option(help="In the place of the bundled one.")] = None,
    precision: Precision = "float32",
    cache: Path | None = None,
) -> None:
    """Train the scorer in START further, on the gold and the mean of the LABELS, and calibrate it.

    Writes its pipeline to OUTPUT, and its weights beside that.
    """
    torch.manual_seed(0)
    aligner, dev = aligner_with(start, cache), read_pairs(corpus / "dev.spacy")
    if parser:
        aligner.analyzer.parser.from_bytes(read_weights(parser))
    gold = items_of(aligner, read_pairs(corpus / "train.spacy"))
    taught = _taught(items_of(aligner, read_pairs(rewordings)), labels)
    sources = [endless_batches(own, _BATCH_WORDS, seed=0) for own in (gold, taught)]
    checked_on = {n: items_of(aligner, [p for p in dev if p.corpus == n]) for n in CHECKED_ON}
    scorer, encoder = aligner.model.network, TunedEncoder(aligner, rank)

    def add_gradients(step: int) -> float:
        total = 0.0
        for source in sources:
            blocks, targets = zip(*next(source), strict=True)
            read, drift = encoder(blocks)
            loss = sum(scorer.losses(read, targets, dropout), drift)
            loss.backward()
            total += loss.item()
        return total

    def checkpoint(averaged: Any) -> dict[str, float]:
        output.with_suffix(".checkpoint").write_bytes(dump_weights(averaged, {}))
        return {name: _link_f1(averaged, own) for name, own in checked_on.items() if own}

    output.parent.mkdir(parents=True, exist_ok=True)
    student = torch.nn.ModuleList([scorer, encoder])
    fit(student, add_gradients, checkpoint, steps, learn_rate, precision)
    if rank:
        aligner.model.encoder.change = encoder.change()
    calibrate(aligner, dev)
    tune_thresholds(aligner, dev)
    output.with_suffix(".safetensors").write_bytes(aligner.model.dump())
    aligner.nlp.to_disk(output)


@torch.no_grad()
def _link_f1(student: Any, items: Sequence[Item]) -> float:
    scorer, encoder = student
    scores = scorer.score(encoder([item.block for item in items])[0])
    return link_f1([own.links for own in scores], items)


def _taught(items: Sequence[Item], labels: Sequence[Path]) -> list[Item]:
    """Only their links are known."""
    votes, taught = [load_file(path) for path in labels], []
    for n, (block, targets) in enumerate(items):
        links = np.mean([own[str(n)] for own in votes], 0)
        unknown = np.full(links.shape, UNKNOWN, np.int8)
        taught.append(
            Item(block, targets._replace(links=links, related_links=unknown, pair_weight=0))
        )
    return taught
