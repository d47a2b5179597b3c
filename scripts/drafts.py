"""What an aligner finds in some pairs, before it is judged."""

from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_phrasealign.alignment.draft import Draft
from spacy_phrasealign.pipeline.base import Aligner
from spacy_phrasealign.pipeline.stages import assemble


def drafts_of(aligner: Aligner, docs: Sequence[Doc]) -> list[Draft]:
    """For the first Doc and the second, the third and the fourth, and so on."""
    pairs = assemble(docs, aligner.stages(aligner.threshold))
    for pair in pairs:
        pair.finish(arcs=False, with_evidence=True)
    return [pair.draft for pair in pairs]
