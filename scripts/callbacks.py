"""What the presets' configs need of `spacy train --code scripts/callbacks.py`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import registry

from spacy_phrasealign.networks.scoring.types import Block, Targets
from spacy_phrasealign.weights import read_weights

from .disguises import disguised


@registry.callbacks("scripts.start_from.v1")
def start_from(parser: str | None, scorer: str | None = None, disguise: bool = False) -> Callable:
    """`parser` and `scorer` are weights that are not bundled yet.

    disguise: make English pairs look like translations, with the dropout as each way's chance.
    """

    def prepare(nlp: Language) -> None:
        aligner: Any = nlp.get_pipe("phrase_aligner")
        add_gradients = aligner.model.add_gradients

        def in_disguise(
            blocks: Sequence[Block], targets: Sequence[Targets], chance: float
        ) -> float:
            shown = [disguised(*item, chance) for item in zip(blocks, targets, strict=True)]
            return add_gradients([own[0] for own in shown], [own[1] for own in shown], 0.0)

        if parser:
            aligner.analyzer.parser.from_bytes(read_weights(Path(parser)))
        if scorer:
            aligner.model.load(read_weights(Path(scorer)))
        if disguise:
            aligner.model.add_gradients = in_disguise

    return prepare
