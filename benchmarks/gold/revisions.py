"""Readers of real revisions: arXivEdits' edits, and PLABA's sentence-aligned rewrites."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import srsly
from spacy.tokens import Doc

from spacy_phrasealign import Alignment
from spacy_phrasealign.pipeline.base import Aligner
from spacy_phrasealign.text.ranges import Ranges

_ALTERNATIVES = 3


class Revision(NamedTuple):
    """Each alternative is a set of edits that is right. A side that has nothing is (0, 0)."""

    source: list[str]
    target: list[str]
    alternatives: list[set[Ranges]]


class Rewrite(NamedTuple):
    """Item n of `target` is what became of sentence n of `source`. It may be empty."""

    source: list[str]
    target: list[str]


def read_arxivedits(path: Path) -> list[Revision]:
    revisions = []
    for row in srsly.read_json(path).values():
        alternatives = [
            {
                ((a, b), (c, d))
                for edit in row[f"edits-combination-{number}"].values()
                for (a, b), (c, d) in [
                    [edit[f"sentence-{side}-token-indices"] or (0, 0) for side in (1, 2)]
                ]
            }
            for number in range(_ALTERNATIVES)
        ]
        source, target = row["sentence-1"].split(), row["sentence-2"].split()
        revisions.append(Revision(source, target, list(filter(None, alternatives)) or [set()]))
    return revisions


def read_plaba(path: Path) -> list[Rewrite]:
    return [
        Rewrite(
            [sentence.strip() for sentence in row["abstract"].values()],
            [row["translation1"].get(number, "").strip() for number in row["abstract"]],
        )
        for question in srsly.read_json(path).values()
        for key, row in question.items()
        if key != "question"
    ]


def align_revisions(aligner: Aligner, revisions: Sequence[Revision]) -> list[Alignment]:
    """On the corpus's own tokens."""
    docs = ([Doc(aligner.vocab, words) for words in revision[:2]] for revision in revisions)
    return list(aligner.align_pairs(docs, annotate=False))
