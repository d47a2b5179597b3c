"""The commands that project.yml runs: `python -m spacy_phrasealign.training STEP`."""

import logging
from pathlib import Path

import spacy
import srsly
import typer
from thinc.api import Config, require_gpu

from ..corpora.formats import read_pairs, write_docbin
from ..encoding.encoder import Encoder
from ..parsing.bundled import load_network
from ..pipeline.phrase_aligner import PhraseAligner
from .assets import fetch_assets, listed_assets, verify_assets
from .calibration import calibrate, tune_thresholds
from .mixture import read_splits, training_mix
from .parser import score_parser, train_parser
from .treebanks import MCTB_DOMAINS, mctb_trees, training_trees

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def set_up(gpu_id: int = -1) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("spacy_phrasealign").setLevel(logging.INFO)
    if gpu_id >= 0:
        require_gpu(gpu_id)


@app.command("verify")
def verify_step(listing: Path, corpora: Path, fetch: bool = False, prefix: str = "") -> None:
    """Check corpus files against their checksums; with --fetch, download those that fail."""
    assets = listed_assets(listing, prefix)
    if fetch:
        fetch_assets(assets, corpora)
    verify_assets(assets, corpora)
    typer.echo(f"{len(assets)} files verified")


@app.command("train-parser")
def train_parser_step(config: Path, corpora: Path, output: Path, cache: Path | None = None) -> None:
    """Train benepar's network on the open treebanks."""
    settings = Config().from_disk(config)
    train, dev = training_trees(corpora, **settings["data"])
    encoder = Encoder(**settings["encoder"], cache=cache)
    train_parser(train, dev, encoder, output, **settings["training"])


@app.command("evaluate-parser")
def evaluate_parser_step(weights: Path, corpora: Path, output: Path) -> None:
    """Report bracket F1 on the three MCTB domains, with their own words and sentences."""
    network, trained_on = load_network(weights.read_bytes())
    encoder = Encoder(trained_on["name"], trained_on["layers"], trained_on["fingerprint"])
    scores = {
        domain: 100 * score_parser(network, mctb_trees(corpora, domain), encoder)
        for domain in MCTB_DOMAINS
    }
    scores["mean"] = sum(scores.values()) / len(scores)
    srsly.write_json(output, scores)
    typer.echo("  ".join(f"{name} {score:.1f}" for name, score in scores.items()))


@app.command("convert")
def convert_step(corpora: Path, output: Path, without: str = "") -> None:
    """Write the training mix, the dev pairs and each test split. --without omits a corpus."""
    train, dev, test = read_splits(corpora)
    if without and without not in train:
        raise typer.BadParameter(f"choose from {list(train)}.", param_hint="--without")
    if without:
        write_docbin(train.pop(without) + dev.pop(without, []), output / "unseen.spacy")
    write_docbin(training_mix(train), output / "train.spacy")
    write_docbin([pair for pairs in dev.values() for pair in pairs[:300]], output / "dev.spacy")
    for name, pairs in test.items():
        write_docbin(pairs, output / "test" / f"{name}.spacy")


@app.command("calibrate")
def calibrate_step(
    model: Path,
    dev: Path,
    output: Path,
    weights: Path | None = None,
    curve: Path | None = None,
    cache: Path | None = None,
) -> None:
    """Calibrate a trained pipeline, tune its thresholds, and save it as `output`."""
    nlp = spacy.load(model)
    (aligner,) = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, PhraseAligner))
    aligner.initialize(cache=cache)
    pairs = read_pairs(dev)
    calibrate(aligner, pairs)
    scores = tune_thresholds(aligner, pairs)
    nlp.to_disk(output)
    if weights is not None:
        weights.write_bytes(aligner.model.dump())
    if curve is not None:
        srsly.write_json(curve, {str(threshold): row for threshold, row in scores.items()})


if __name__ == "__main__":
    app()
