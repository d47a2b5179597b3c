"""Copy finished weights into the package. No workflow writes there."""

import shutil
from pathlib import Path
from typing import Annotated

import typer

import spacy_phrasealign
from spacy_phrasealign.weights import read_weights

_MAX_BYTES = 10_000_000
_JOINT = "joint/neural-{}/model-last/joint_aligner/model"
# For each bundled file, where the workflows leave it in training/.
FINISHED = {
    "weights/default": "distilled/default",
    "weights/fast": "distilled/fast",
    "weights/joint": _JOINT.format("arcs"),
    "weights/joint-phrases": _JOINT.format("phrases"),
    "lang/wordnet": "wordnet",
} | {
    f"weights/{name}": name
    for name in """parser fast-parser multilingual-parser multilingual relation fast-relation judge
    multilingual-judge edits sentences verifier""".split()
}


def install(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all that are there.")] = None,
    training: Path = Path("training"),
    package: Path = Path(spacy_phrasealign.__file__).parent,
) -> None:
    """Bundle the weights that the workflows have finished, such as `default` or `edits`."""
    places = {Path(own).name: own for own in FINISHED}
    sources = {name: training / f"{FINISHED[own]}.safetensors" for name, own in places.items()}
    finished = [name for name, path in sources.items() if path.is_file()]
    if not finished or set(names or ()) - set(finished):
        raise typer.BadParameter(f"{training} has only {finished}. Run the workflow first.")
    for name in names or finished:
        if sources[name].stat().st_size > _MAX_BYTES:
            raise typer.BadParameter(f"{sources[name]} is over 10 MB. Train a smaller model.")
        if places[name].startswith("weights"):
            read_weights(sources[name])  # it fails if the file is damaged
    for name in names or finished:
        shutil.copyfile(sources[name], package / f"{places[name]}.safetensors")
        typer.echo(f"Installed {name}. Update its card and docs/results.md.")
