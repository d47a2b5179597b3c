"""The options that commands share, and the pipeline that they describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from ..pipeline.base import Aligner

Preset = Annotated[str | None, typer.Option(help="'default' or 'pooled'.")]
Parser = Annotated[
    str | None, typer.Option(help="'bundled', 'chunks', or a benepar model's name or folder.")
]
Model = Annotated[
    str | None, typer.Option(help="A spaCy pipeline, by name or folder, such as one you trained.")
]
Threshold = Annotated[
    float | None, typer.Option(min=0, max=1, help="The lowest score worth aligning.")
]
GpuId = Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")]
Format = Annotated[
    str | None,
    typer.Option(help="pharaoh, multimwa, jacana, ists, enju or docbin. Default: by suffix."),
]
Links = Annotated[
    Path | None, typer.Option(help="Gold links in a file of their own (pharaoh, jacana).")
]


def load_aligner(
    model: str | None, preset: str | None, parser: str | None, gpu_id: int = -1
) -> "Aligner":
    """The pipeline's aligner. A pipeline that has none gets one."""
    import spacy

    from ..pipeline.base import Aligner
    from ..pipeline.presets import PRESETS

    if preset is not None and preset not in PRESETS:
        raise typer.BadParameter(f"choose from {list(PRESETS)}.", param_hint="--preset")
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            advice = "Install CuPy and a CUDA build of torch, or leave the option out."
            raise typer.BadParameter(f"{error}. {advice}", param_hint="--gpu-id") from error
    config = {key: value for key, value in (("preset", preset), ("parser", parser)) if value}
    nlp = spacy.blank("en") if model is None else spacy.load(model)
    found = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Aligner)]
    if found and config:
        raise typer.BadParameter(
            "it has its own aligner, so leave out --preset and --parser.", param_hint="--model"
        )
    aligner = found[0] if found else nlp.add_pipe("phrase_aligner", config=config)
    assert isinstance(aligner, Aligner)
    return aligner
