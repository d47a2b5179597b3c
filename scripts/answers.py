"""Align the lessons once, and keep all that the judge and the relation head learn from."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import spacy
import srsly
from spacy.util import minibatch

from benchmarks.gold.judged import Characters, JudgedPair
from spacy_phrasealign.files import replacing
from spacy_phrasealign.meaning.bags import bag_at
from spacy_phrasealign.meaning.case import Case
from spacy_phrasealign.meaning.marks import windows
from spacy_phrasealign.meaning.model import plain_inputs, pooled_vectors
from spacy_phrasealign.meaning.unread import needs_a_person, needs_reading
from spacy_phrasealign.networks.encoding.judge import Marked
from spacy_phrasealign.networks.scoring.relation import Bag
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.text.analysed import AnalysedText

from .drafts import drafts_of
from .fitting import Precision
from .lessons import read_lessons

logger = logging.getLogger(__name__)


class Sheet(NamedTuple):
    """A pair with a row in each array for each of its items.

    places: for each window, the words of each item. certain: it has a change that needs no judge.
    """

    same: bool | None
    certain: bool
    bags: list[Bag]
    windows: list[Marked]
    places: list[list[tuple[int, list[int]]]]
    features: np.ndarray
    is_swap: np.ndarray
    vectors: np.ndarray
    is_unread: np.ndarray
    needs_a_person: np.ndarray


Sheets = dict[str, list[Sheet]]  # by the name of their lessons


def prepare_meaning(
    corpora: Path,
    wordnet: Path,
    output: Path,
    preset: str = "default",
    precision: Precision = "float32",
    limit: int | None = None,
) -> None:
    """Write a file for each kind of lesson into a folder. Those that are there already stay."""
    aligner = PhraseAligner(spacy.blank("en"), preset=preset)
    if precision == "bfloat16":
        aligner.model.encoder.backbone.model().transformer.bfloat16()
    output.mkdir(parents=True, exist_ok=True)
    for name, pairs in read_lessons(corpora, wordnet).items():
        if not (path := output / f"{name}.msgpack").exists():
            batches = minibatch(pairs[:limit], 256)
            sheets = [sheet for batch in batches for sheet in sheets_of(aligner, batch)]
            with replacing(path) as written:
                srsly.write_msgpack(written, [list(sheet) for sheet in sheets])
            logger.info("%s: %d pairs", name, len(sheets))


def read_sheets(folder: Path) -> Sheets:
    def sheet(same: bool | None, certain: bool, bags: Any, marked: Any, *rest: Any) -> Sheet:
        return Sheet(same, certain, [Bag(*b) for b in bags], [Marked(*m) for m in marked], *rest)

    paths = sorted(folder.glob("*.msgpack"))
    return {path.stem: [sheet(*own) for own in srsly.read_msgpack(path)] for path in paths}


def sheets_of(aligner: PhraseAligner, pairs: Sequence[JudgedPair]) -> Iterator[Sheet]:
    docs = {text: aligner.nlp.make_doc(text) for pair in pairs for text in pair[:2]}
    drafts = drafts_of(aligner, [docs[text] for pair in pairs for text in pair[:2]])
    for pair, case in zip(pairs, map(Case.of, drafts), strict=True):
        marked, places, first = [], [], 0
        for matching, suspects in case.passages:
            for window, words in windows(matching, suspects):
                marked.append(window)
                places.append([(first + n, own) for n, own in enumerate(words) if own])
            first += len(suspects)
        features, is_swap = plain_inputs(case.items)
        yield Sheet(
            pair.same,
            bool(case.certain),
            list(_bags(pair, case)),
            marked,
            places,
            features.numpy(),
            is_swap.numpy(),
            pooled_vectors(case.items).half().cpu().numpy() if case.items else np.zeros(0),
            np.array([needs_reading(*item[:2]) for item in case.items], bool),
            np.array([needs_a_person(*item[:2]) for item in case.items], bool),
        )


def _bags(pair: JudgedPair, case: Case) -> Iterator[Bag]:
    if not pair.places:
        if pair.same is not None and case.items and (pair.same or not case.certain):
            yield Bag(list(range(len(case.items))), not pair.same)
        return
    rest = set(range(len(case.items)))
    for characters, same in pair.places:
        old, new = map(_tokens_at, case.draft.texts, characters)
        if pair.is_complete:
            rest.difference_update(case.items_at((old, new)))
        yield from bag_at(case, (old, new), not same, with_swaps=pair.is_complete)
    if pair.is_complete and rest:
        yield Bag(sorted(rest), False)


def _tokens_at(text: AnalysedText, characters: Characters) -> tuple[int, int]:
    starts, ends = text.offsets.T
    return int((ends <= characters[0]).sum()), int((starts < characters[1]).sum())
