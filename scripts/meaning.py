"""Train the relation head of a preset, and the judge that joins it with the checker."""

import logging
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
import torch
from spacy.util import minibatch

from benchmarks.gold.judged import JudgedPair
from spacy_phrasealign.meaning.bags import Bag, bag_loss
from spacy_phrasealign.meaning.evidence import DOUBTS, KINSHIP, LISTED
from spacy_phrasealign.meaning.model import dump_relation
from spacy_phrasealign.meaning.support import N_INPUTS
from spacy_phrasealign.meaning.verdict import judge_inputs
from spacy_phrasealign.networks.encoding.checker import Checker
from spacy_phrasealign.networks.scoring.relation import Judge, RelationHead
from spacy_phrasealign.pipeline.calibration import platt_line
from spacy_phrasealign.pipeline.phrase_aligner import PhraseAligner
from spacy_phrasealign.weights.presets import get_preset

from .answers import FOLDS, Answers, Table, answers_for, joined
from .drafts import drafts_of
from .fitting import Precision
from .lessons import read_lessons
from .support import fit_support

logger = logging.getLogger(__name__)

Bags = Mapping[str, Sequence[Bag]]
Logits = Callable[[torch.Tensor], torch.Tensor]

_BATCH_BAGS = 128
_EPOCHS = 8
_DROPOUT = 0.3
# How often each kind of evidence is left out.
_LEFT_OUT = ((KINSHIP, 0.25), (LISTED, 0.15), (DOUBTS, 0.25))
_WITHOUT_VECTORS = 0.15
_WITHOUT_EDIT = 0.3


def train_meaning(
    corpora: Path,
    wordnet: Path,
    output: Path,
    preset: str = "default",
    cache: Path | None = None,
    precision: Precision = "float32",
    limit: int | None = None,
) -> None:
    """Write a preset's relation head, with its judge, into a folder.

    --precision bfloat16 runs the frozen models in that type: give it a cache of its own.
    """
    aligner = PhraseAligner(spacy.blank("en"), preset=preset)
    aligner.initialize(cache=cache)
    checker, encoder = Checker(cache=cache), aligner.model.encoder
    if precision == "bfloat16":
        encoder.backbone.model().transformer.bfloat16()
        checker.model()[1].bfloat16()
    lessons = {name: pairs[:limit] for name, pairs in read_lessons(corpora, wordnet).items()}
    answers = joined([
        answers_for(name, batch, drafts_for(aligner, batch), checker)
        for name, pairs in lessons.items()
        for batch in minibatch(pairs, 512)
    ])  # fmt: skip
    output.mkdir(parents=True, exist_ok=True)
    head = fit_head(*answers)
    logits = cross_validated(answers, lambda bags: head_logits(answers.table, bags))
    judge = calibrated_judge(answers, logits)
    fit_support(judge.sentences, aligner, checker, corpora, lessons, limit)
    weights = dump_relation(head, judge, encoder.description)
    (output / get_preset(preset).relation).write_bytes(weights)


def drafts_for(aligner: PhraseAligner, pairs: Sequence[JudgedPair]) -> list[Any]:
    return drafts_of(aligner, [aligner.nlp.make_doc(text) for pair in pairs for text in pair[:2]])


def fit_head(table: Table, bags: Bags) -> RelationHead:
    torch.manual_seed(0)
    head = RelationHead(table.features.shape[1], *table.vectors.shape[-2:])
    words = table.vectors[::7, 0, 0].float()
    words = words[words.flatten(1).any(1)]
    head.centre.copy_(words.mean(0))
    head.spread.copy_(words.std(0) + 0.05)

    def logits(rows: torch.Tensor) -> torch.Tensor:
        features, vectors = table.features[rows], table.vectors[rows]
        for columns, chance in _LEFT_OUT:
            features[torch.rand(len(rows)) < chance, columns] = 0
        vectors[torch.rand(len(rows)) < _WITHOUT_VECTORS] = 0
        return head(features, table.is_swap[rows], vectors, _DROPOUT)

    groups: list[dict[str, Any]] = [
        {"params": head.project.parameters(), "lr": 4e-4, "weight_decay": 3.0},
        {"params": [*head.words.parameters(), *head.order.parameters()]},
    ]
    _fit(groups, logits, bags)
    return head


@torch.no_grad()
def _in_parts(logits: Logits, count: int) -> torch.Tensor:
    return torch.cat([logits(rows) for rows in torch.arange(count).split(2048)])


def head_logits(table: Table, bags: Bags) -> torch.Tensor:
    head = fit_head(table, bags)
    inputs = table.features, table.is_swap, table.vectors
    return _in_parts(lambda rows: head(*(own[rows] for own in inputs)), len(table.features))


def cross_validated(answers: Answers, fit: Callable[[Bags], torch.Tensor]) -> torch.Tensor:
    """Each row's logit, from a network that never saw its pair. The scores are logged."""
    folds = answers.table.folds.tolist()
    found = torch.zeros(len(folds))
    for fold in range(FOLDS):
        others = {
            n: [b for b in own if folds[b.items[0]] != fold] for n, own in answers.bags.items()
        }
        found = torch.where(answers.table.folds == fold, fit(others), found)
    values = found.tolist()
    for name, bags in answers.bags.items():
        right = [(b.changed, (max(values[n] for n in b.items) > 0) == b.changed) for b in bags]
        shares = [[hit for changed, hit in right if changed == label] for label in (False, True)]
        texts = [f"{100 * fmean(own):.1f}% of {len(own)}" if own else "none" for own in shares]
        logger.info("%s: right on the same %s, on changes %s", name, *texts)
    return found


def calibrated_judge(answers: Answers, head: torch.Tensor) -> Judge:
    """`head` are logits of pairs that the head never saw, as users' pairs will be."""
    table = answers.table
    read = table.whole.flatten(1).any(1).tolist()
    bags = {name: [b for b in own if read[b.items[0]]] for name, own in answers.bags.items()}
    inputs, unedited = (
        judge_inputs(head, table.features, table.passages, table.conflicts, table.whole, own)
        for own in (table.edits, torch.zeros_like(table.edits))
    )

    def fitted(own: Bags) -> Judge:
        torch.manual_seed(0)
        judge = Judge(inputs.shape[1], N_INPUTS)

        def logits(member: torch.nn.Module, rows: torch.Tensor) -> torch.Tensor:
            without = torch.rand(len(rows), 1) < _WITHOUT_EDIT
            return judge(torch.where(without, unedited[rows], inputs[rows]), member)

        for seed, member in enumerate(judge.members):
            _fit([{"params": member.parameters()}], partial(logits, member), own, seed)
        return judge

    unseen = cross_validated(Answers(table, bags), lambda own: fitted(own)(inputs).detach())
    # Training takes a bag's items as independent, and the verdict goes by the worst of them.
    people = [bag for name in ("paws", "etpc") for bag in bags[name]]
    judge = fitted(bags)
    line = platt_line([(float(unseen[b.items].max().sigmoid()), b.changed) for b in people])
    judge.get_buffer("calibration").copy_(line)
    logger.info("the judge's slope and offset: %s", line.tolist())
    return judge


def _fit(groups: list[dict[str, Any]], logits: Logits, bags: Bags, seed: int = 0) -> None:
    every, rng = [bag for own in bags.values() for bag in own], random.Random(seed)
    optimizer = torch.optim.AdamW(groups, lr=3e-3, weight_decay=0.1)
    steps = _EPOCHS * (len(every) // _BATCH_BAGS + 1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(_EPOCHS):
        rng.shuffle(every)
        for batch in minibatch(every, _BATCH_BAGS):
            rows = torch.tensor([number for bag in batch for number in bag.items])
            (bag_loss(logits(rows), batch) / _BATCH_BAGS).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
