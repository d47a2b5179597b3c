"""Fit the line that gives `supported`, on summaries and on rewordings."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import spacy
import torch
from spacy.util import minibatch
from torch.nn.functional import binary_cross_entropy_with_logits

from benchmarks.gold.judged import QAGS_DEV, JudgedPair, read_qags
from benchmarks.gold.meaning_metrics import area_under_curve
from spacy_phrasealign.meaning.case import Case
from spacy_phrasealign.meaning.support import sentence_claims, support_inputs
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner

from .drafts import drafts_of
from .lessons import read_lessons

logger = logging.getLogger(__name__)

_PAIRS = 250  # of each kind of rewording
_SUMMARY_WEIGHT = 3.0


def fit_support(line: torch.nn.Linear, corpora: Path, wordnet: Path, limit: int | None) -> None:
    """QAGS's summaries mostly copy. Alone they would teach it to trust only copies."""
    aligner = PhraseAligner(spacy.blank("en"))
    lessons = {name: own[:limit] for name, own in read_lessons(corpora, wordnet).items()}
    summaries = read_qags(corpora / "qags/mturk_cnndm.jsonl")[:QAGS_DEV][:limit]
    quoted = [JudgedPair(own.article, *sentence) for own in summaries for sentence in own.sentences]
    parts = [_rows(aligner, own) for own in (quoted, list(_rewordings(lessons)))]
    inputs, backed = (torch.cat(own) for own in zip(*parts, strict=True))
    weights = torch.where(torch.arange(len(backed)) < len(parts[0][1]), _SUMMARY_WEIGHT, 1.0)
    optimizer = torch.optim.LBFGS(line.parameters(), max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = binary_cross_entropy_with_logits(
            line(inputs)[:, 0], backed, weights, reduction="sum"
        )
        total = total + line.weight.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    for name, (own, labels) in zip(("summaries", "rewordings"), parts, strict=True):
        area = area_under_curve(line(own)[:, 0].tolist(), labels.bool().tolist())
        logger.info("supported, on the %d %s that it was fitted to: AUC %.3f", len(own), name, area)


def _rewordings(lessons: Mapping[str, Sequence[JudgedPair]]) -> Iterator[JudgedPair]:
    """Here `same` stands for: the target follows from the source."""
    yield from lessons["paws"][:_PAIRS]
    yield from (pair._replace(same=True) for pair in lessons["mtref"][:_PAIRS])
    for name in ("renamed", "negated"):
        yield from lessons[name][: _PAIRS // 5]
    for longer, shorter, *_ in lessons["shortened"][: _PAIRS // 2]:
        yield from (JudgedPair(longer, shorter, True), JudgedPair(shorter, longer, False))


def _rows(aligner: PhraseAligner, pairs: Sequence[JudgedPair]) -> tuple[torch.Tensor, torch.Tensor]:
    claims, backed = [], []
    for batch in minibatch(pairs, 64):
        docs = {text: aligner.nlp.make_doc(text) for pair in batch for text in pair[:2]}
        drafts = drafts_of(aligner, [docs[text] for pair in batch for text in pair[:2]])
        for pair, draft in zip(batch, drafts, strict=True):
            found = list(sentence_claims(case := Case.of(draft)))
            if len(found) == 1 and all(own.kind in ("added", "dropped") for own in case.certain):
                claims += found
                backed.append(float(pair.same))
    return support_inputs(aligner.checker, claims), torch.tensor(backed)
