"""What an aligner finds in some pairs, before it is judged."""

from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_phrasealign.alignment import Alignment
from spacy_phrasealign.alignment.draft import Draft
from spacy_phrasealign.meaning.case import with_differences
from spacy_phrasealign.pipeline.base import Aligner
from spacy_phrasealign.pipeline.stages import run_stages


def drafts_of(aligner: Aligner, docs: Sequence[Doc]) -> list[Draft]:
    """For the first Doc and the second, the third and the fourth, and so on."""
    drafts: list[Draft] = []

    def keep(found: Sequence[Draft]) -> list[Alignment]:
        drafts.extend(found)
        return [with_differences(draft, []) for draft in found]

    run_stages(docs, aligner.stages(aligner.threshold)._replace(judge=keep))
    return drafts
