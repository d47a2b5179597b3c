"""`python -m spacy_phrasealign.training calibrate`, for a pipeline that `spacy train` made."""

import logging
from pathlib import Path
from typing import Annotated

import spacy
import typer

from .corpora.formats import read_pairs
from .devices import use_gpu
from .pipeline.calibration import calibrate, tune_thresholds
from .pipeline.phrase_aligner import PhraseAligner

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def set_up(context: typer.Context, gpu_id: int = -1) -> None:
    context.obj = gpu_id
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%X")
    logging.getLogger("spacy_phrasealign").setLevel(logging.INFO)
    use_gpu(gpu_id)


@app.command("calibrate")
def calibrate_step(
    model: Path,
    dev: Path,
    output: Path,
    weights: Path | None = None,
    thresholds_on: Annotated[Path | None, typer.Option(help="Other pairs than DEV.")] = None,
    cache: Path | None = None,
) -> None:
    """Calibrate a trained pipeline, tune its thresholds, and save it as `output`."""
    nlp = spacy.load(model)
    (aligner,) = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, PhraseAligner))
    aligner.initialize(cache=cache)
    pairs = read_pairs(dev)
    calibrate(aligner, pairs)
    tune_thresholds(aligner, read_pairs(thresholds_on) if thresholds_on else pairs)
    nlp.to_disk(output)
    if weights is not None:
        weights.write_bytes(aligner.model.dump())


if __name__ == "__main__":
    app()
