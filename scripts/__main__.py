"""The commands that project.yml runs: `python -m scripts STEP`. The package brings `calibrate`."""

import logging
from pathlib import Path
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.cli._util import parse_config_overrides
from thinc.api import Config

from benchmarks.gold.revisions import align_revisions, read_arxivedits
from benchmarks.gold.splits import hold_out, read_splits, unseen
from spacy_phrasealign.corpora.formats import read_pairs, write_docbin
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.networks.parsing.bundled import load_network
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.training import app

from .answers import prepare_meaning
from .assets import fetch_assets, listed_assets, verify_assets
from .distillation import aligner_with, distil, label_rewordings
from .edits import cross_validate, train_edits
from .experiment_report import write_report
from .experiments import MODEL, PAPER_MODELS, RATE, WARM_UP, Experiment, grid_values, tuned_pipeline
from .install import install
from .joint_data import convert_joint, train_joint
from .judge import finish_judge, train_judge
from .meaning import train_relation
from .mixture import dev_mix, training_mix
from .paper_data import derive_phrases, licensed_splits, split_for_validation
from .parser import score_parser, train_parser
from .rewordings import convert_rewordings
from .sentences import train_sentences
from .translation_judge import train_translations
from .translation_lessons import prepare_translations
from .translations import convert_multilingual, label_translations
from .treebanks import MCTB_DOMAINS, mctb_trees, training_trees
from .verifier import train_verifier
from .wordnet import write_table

logging.getLogger("scripts").setLevel(logging.INFO)


@app.command("verify")
def verify_step(
    listing: Path,
    corpora: Path,
    fetch: bool = False,
    prefix: str = "",
    within: str = "assets/corpora/",
) -> None:
    """Check corpus files against their checksums; with --fetch, download those that fail."""
    assets = listed_assets(listing, prefix, within)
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
    train_parser(train, dev, encoder, output, **settings["fit"])


@app.command("evaluate-parser")
def evaluate_parser_step(
    weights: Path,
    corpora: Path,
    output: Path,
    scorer: Annotated[Path | None, typer.Option(help="With its change to the encoder.")] = None,
) -> None:
    """Report bracket F1 on the three MCTB domains, with their own words and sentences."""
    network, trained_on = load_network(weights.read_bytes())
    encoder = Encoder(trained_on["name"], trained_on["layers"], trained_on["fingerprint"])
    if scorer:
        encoder.change = aligner_with(scorer).model.encoder.change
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
    left_out = train.pop(without) + dev.pop(without, []) if without else []
    if without:
        write_docbin(unseen(left_out, train), output / "unseen.spacy")
    write_docbin(training_mix(train), output / "train.spacy")
    write_docbin(dev_mix(dev), output / "dev.spacy")
    for name, pairs in test.items():
        write_docbin(pairs, output / "test" / f"{name}.spacy")


@app.command("train-edits")
def train_edits_step(corpus: Path, output: Path, folds: int = 0, cache: Path | None = None) -> None:
    """Train the network that draws the borders of edits. --folds cross-validates it first."""
    aligner, revisions = PhraseAligner(spacy.blank("en")), read_arxivedits(corpus)
    aligner.initialize(cache=cache)
    alignments = align_revisions(aligner, revisions)
    if folds:
        typer.echo(cross_validate(alignments, revisions, folds))
    output.write_bytes(train_edits(alignments, revisions).to_bytes("edits"))


app.command("convert-rewordings")(convert_rewordings)
app.command("install")(install)
app.command("train-sentences")(train_sentences)
app.command("label-rewordings")(label_rewordings)
app.command("distil")(distil)
app.command("convert-joint")(convert_joint)
app.command("train-joint")(train_joint)
app.command("convert-multilingual")(convert_multilingual)
app.command("label-translations")(label_translations)
app.command("convert-wordnet")(write_table)
app.command("prepare-meaning")(prepare_meaning)
app.command("train-judge")(train_judge)
app.command("finish-judge")(finish_judge)
app.command("train-relation")(train_relation)
app.command("prepare-translations")(prepare_translations)
app.command("train-translations")(train_translations)
app.command("train-verifier")(train_verifier)


@app.command("convert-licensed")
def convert_licensed_step(folder: Path, output: Path) -> None:
    """Convert ESPADA/, SPADE/dev/ and SPADE/test/, with their gold trees."""
    for name, pairs in licensed_splits(folder).items():
        write_docbin(pairs, output / f"{name}.spacy")


@app.command("convert-linked")
def convert_linked_step(
    train: Path, dev: Path, test: Path, output: Path, cache: Path | None = None
) -> None:
    """Parse link-labelled pairs, and derive phrase pairs from their links."""
    aligner = PhraseAligner(spacy.blank("en"), preset="pooled")
    aligner.initialize(cache=cache)
    splits = split_for_validation(read_pairs(train))
    # The paper tunes on 50 pairs. These are among those that the default model never saw.
    splits |= {"dev": hold_out(read_pairs(dev), 200)[0], "test": read_pairs(test)}
    for name, pairs in splits.items():
        write_docbin(derive_phrases(aligner, pairs), output / f"{name}.spacy")


@app.command("experiment")
def experiment_step(
    context: typer.Context,
    config: Path,
    corpus: Path,
    output: Path,
    suffix: Annotated[str, typer.Option(help="Added to each model's name.")] = "",
    seeds: int = 1,
    margins: str = "1.0",
    learn_rates: str = "3e-5",
    cache: Path | None = None,
    models: Annotated[str, typer.Option(help="Some of pooling,cls,simmatrix.")] = "simmatrix",
    identity_start: Annotated[bool, typer.Option(help="For the attention block.")] = False,
    encoder: str | None = None,
    steps: Annotated[int | None, typer.Option(help="Train this long, a tenth to warm up.")] = None,
    override: Annotated[list[str] | None, typer.Option(help="A config value: key=value.")] = None,
) -> None:
    """Train a model with several seeds and score it. Commas in a setting make a grid."""
    overrides = parse_config_overrides([f"--{item}" for item in override or ()], env_var=None)
    overrides |= {f"{MODEL}.encoder": encoder} if encoder else {}
    if steps:
        overrides |= {"training.max_steps": steps, "training.eval_frequency": steps}
        overrides |= {"training.patience": 0, WARM_UP: max(steps // 10, 1)}
    if identity_start:
        overrides["initialize.after_init"] = {"@callbacks": "scripts.identity_start.v1"}
    grid = {f"{MODEL}.margin": grid_values(margins), RATE: grid_values(learn_rates)}
    for name in models.split(","):
        experiment = Experiment(corpus, output, cache, context.obj, overrides | PAPER_MODELS[name])
        experiment.run_trained(f"{name}-{suffix}" if suffix else name, config, seeds, grid)


@app.command("baseline")
def baseline_step(
    name: str,
    corpus: Path,
    output: Path,
    encoder: Annotated[str, typer.Option(help="Pool this frozen model's last layer.")] = "",
    vectors: Annotated[str, typer.Option(help="Pool this spaCy pipeline's vectors.")] = "",
    cache: Path | None = None,
) -> None:
    """Score a system that needs no training; with no option, the default preset."""
    config: dict[str, Any] = {"unary_chains": True}
    if encoder:
        model = {"@architectures": "spacy-phrasealign.PooledCosine.v1"}
        config["model"] = model | {"encoder": encoder, "layers": [-1]}
    elif vectors:
        config["model"] = {"@architectures": "spacy-phrasealign.StaticVectors.v1"}
    Experiment(corpus, output, cache).run_untrained(name, config, vectors or None)


@app.command("report")
def report_step(results: Path, corpus: Path, curve_of: str = "simmatrix") -> None:
    """Write the paper's tables and its Figure 4 for the systems in `results`."""
    typer.echo(write_report(results, corpus, curve_of))


@app.command("finish")
def finish_step(results: Path, output: Path, name: str = "simmatrix") -> None:
    """Save an experiment's first run as a pipeline, with its tuned threshold stored in it."""
    tuned_pipeline(results, name).to_disk(output)


if __name__ == "__main__":
    app()
