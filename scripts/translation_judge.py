"""Fit and calibrate the multilingual judge on the lessons that `prepare-translations` wrote."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from scipy.special import expit
from spacy.util import minibatch
from torch.nn.functional import softplus

from benchmarks.gold.meaning_metrics import area_under_curve
from spacy_phrasealign.networks.encoding.checker import MULTILINGUAL_CHECKER, Checker
from spacy_phrasealign.networks.scoring.mistranslation import KIND, Committee, WordHead
from spacy_phrasealign.weights import dump_weights
from spacy_phrasealign.weights.presets import PRESETS

from .fitting import Precision, computing_in, rate_at
from .translation_lessons import RIGHT, WRONG

logger = logging.getLogger(__name__)

_FOLDS, _EPOCHS, _BATCH = 4, 4, 32
_LEARN_RATE, _DECAY = 4e-3, 0.05
# The states have far more weights than there are lessons, so theirs move slowly and shrink fast.
_STATE_RATE, _STATE_DECAY = 3e-4, 40.0
_REAL_WEIGHT = 2.0  # of real machine translations, against made errors
_WORD_WEIGHT = 0.1  # of each word by itself, so that a longer error is a surer one
_REST_WEIGHT = 0.5  # of the right words around an error
# Added to a corpus's logits, so that the network need not learn how it was labelled. WMT21 marks
# only critical errors. REFreSD marks slight ones too, and its dev half has no right pair.
_OFFSETS = {"wmt": -0.8, "refresd": 1.2}
# The chances are for texts in which this share of the pairs is wrong.
_PRIOR = 0.2
_LISTED = 0.8  # of the held-out critical errors


class Pair(NamedTuple):
    """A row for each judged word. `is_decided`: a value or a whole sentence is a change anyway."""

    features: torch.Tensor
    states: torch.Tensor
    labels: torch.Tensor
    same: bool
    corpus: str
    fold: int
    is_decided: bool


def train_translations(lessons: Path, output: Path, precision: Precision = "float32") -> None:
    """Train the multilingual judge, and log its cross-validated scores."""
    names, pairs = read_lessons(lessons)
    portable = [name for name in names if "cosine" not in name]
    committees = {
        "full": Committee(names, pairs[0].states.shape[1], _FOLDS),
        "portable": Committee(portable, 0, _FOLDS),
    }
    for name, committee in committees.items():
        columns = [names.index(own) for own in committee.names]
        own = [pair._replace(features=pair.features[:, columns]) for pair in pairs]
        logits = cross_validate(committee, own, precision)
        for line in calibrate(committee, own, logits):
            logger.info("%s, %s", name, line)
    encoder = PRESETS["multilingual"].encoder
    info = {
        "kind": KIND,
        "encoder": {"fingerprint": encoder["expected"], "layers": encoder["layers"]},
        "checker": Checker(MULTILINGUAL_CHECKER).fingerprint,
        "networks": {
            name: {"names": own.names, "width": own.width, "heads": _FOLDS, "doubt": own.doubt}
            for name, own in committees.items()
        },
    }
    output.write_bytes(dump_weights(torch.nn.ModuleDict(committees), info, half=True))


def read_lessons(folder: Path) -> tuple[list[str], list[Pair]]:
    """A pair without a passage leaves nothing to judge."""
    rows = [row for path in sorted(folder.glob("*.pt")) for row in torch.load(path)]
    rows = [row for row in rows if any(len(own["labels"]) for own in row["passages"])]
    return rows[0]["passages"][0]["names"], list(map(_pair, rows))


def _pair(row: dict[str, Any]) -> Pair:
    passages = row.pop("passages")
    features, states, labels = (torch.cat([p[key] for p in passages]) for key in Pair._fields[:3])
    fold = row["family"] % _FOLDS
    return Pair(features, states, labels, row["same"], row["corpus"], fold, row["is_decided"])


def cross_validate(committee: Committee, pairs: Sequence[Pair], precision: Precision) -> np.ndarray:
    """Trains each head without one fold. Returns each pair's logit by the head that lacked it."""
    sample = torch.cat(
        [torch.cat([own.features, own.states[:, : committee.width]], 1) for own in pairs[::5]]
    )
    committee.centre, committee.spread = sample.mean(0), sample.std(0).clamp(min=0.1)
    dtype = getattr(torch, precision)
    pairs = [
        pair._replace(features=features.clone(), states=states.to(dtype))
        for pair in pairs
        for features, states in [committee.standard(pair.features, pair.states)]
    ]
    for fold in range(len(committee.heads)):
        torch.manual_seed(fold)
        committee.heads[fold] = head = WordHead(len(committee.names), committee.width)
        _fit(head, [own for own in pairs if own.fold != fold], random.Random(fold), precision)
    with torch.no_grad(), computing_in(precision):
        found = (committee.heads[own.fold](own.features, own.states) for own in pairs)
        return np.array([float(own.logsumexp(0)) for own in found])


def _fit(head: WordHead, pairs: list[Pair], rng: random.Random, precision: Precision) -> None:
    reading = list(head.read.parameters()) if head.read else []
    rest = [own for name, own in head.named_parameters() if not name.startswith("read.")]
    groups: list[dict[str, Any]] = [
        {"params": rest, "lr": _LEARN_RATE, "weight_decay": _DECAY},
        {"params": reading, "lr": _STATE_RATE, "weight_decay": _STATE_DECAY},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    batches = [
        own for _ in range(_EPOCHS) for own in minibatch(rng.sample(pairs, len(pairs)), _BATCH)
    ]
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda n: rate_at(n, len(batches)))
    for batch in batches:
        with computing_in(precision):
            features, states = (torch.cat([own[n] for own in batch]) for n in (0, 1))
            logits = head(features, states)
        optimizer.zero_grad()
        bag_loss(logits, batch).backward()
        optimizer.step()
        schedule.step()
    head.eval()


def bag_loss(logits: torch.Tensor, batch: Sequence[Pair]) -> torch.Tensor:
    """Some of a pair's wrong words must be found, and none of its right ones.

    Where the place of an error is not known, any word may be it, unless a value is.
    """
    labels = torch.cat([pair.labels for pair in batch])
    owners = torch.repeat_interleave(torch.tensor([len(pair.labels) for pair in batch]))
    is_wmt = torch.tensor([pair.corpus == "wmt" for pair in batch])
    logits = logits + torch.tensor([_OFFSETS.get(pair.corpus, 0.0) for pair in batch])[owners]
    is_same = torch.tensor([pair.same for pair in batch])
    is_open = torch.tensor([not (p.same or p.is_decided or (p.labels >= 0).any()) for p in batch])
    wrong, right = (
        logits.new_zeros(len(batch)).index_add(0, owners, logits.clamp(max=30).exp() * own)
        for own in ((labels == WRONG) | is_open[owners], labels == RIGHT)
    )
    missed = softplus(-wrong.clamp(min=1e-12).log()) * (wrong > 0)
    bags = missed + right.log1p() * torch.where(is_same, 1, _REST_WEIGHT)
    words = softplus(torch.where(labels == WRONG, -logits, logits))[(labels >= 0) & ~is_wmt[owners]]
    total = (bags * torch.where(is_wmt, _REAL_WEIGHT, 1)).sum() + _WORD_WEIGHT * words.sum()
    return total / len(batch)


def calibrate(committee: Committee, pairs: Sequence[Pair], logits: np.ndarray) -> list[str]:
    """Sets the line and the threshold for doubts. Returns the scores on each corpus."""
    is_wrong, is_decided, corpora = (
        np.array(column)
        for column in zip(*((not p.same, p.is_decided, p.corpus) for p in pairs), strict=True)
    )
    weights = np.where(is_wrong, _PRIOR / is_wrong.mean(), (1 - _PRIOR) / (1 - is_wrong.mean()))
    weights, signs = weights * ~is_decided, 1 - 2 * is_wrong
    marked = logits + [_OFFSETS.get(corpus, 0.0) for corpus in corpora]
    line = minimize(lambda x: weights @ np.logaddexp(0, signs * (x[0] * marked + x[1])), [1, 0]).x
    chances = np.where(is_decided, 1.0, expit(line[0] * logits + line[1]))
    committee.line = torch.tensor(line).float()
    committee.doubt = float(np.quantile(chances[is_wrong & (corpora == "wmt")], 1 - _LISTED))
    lines = [f"doubts from {committee.doubt:.3f}"]
    for corpus in dict.fromkeys(corpora):
        own, gold = chances[corpora == corpus], is_wrong[corpora == corpus]
        scores = {"listed": fmean(own[gold] >= committee.doubt), "found": fmean(own[gold] > 0.5)}
        if not gold.all():
            scores["cleared"] = fmean(own[~gold] < committee.doubt)
            scores["false changes"] = fmean(own[~gold] > 0.5)
            scores["AUC"] = area_under_curve(list(own), list(gold))
        shares = ", ".join(f"{name} {100 * share:.1f}" for name, share in scores.items())
        lines.append(f"{corpus}, {gold.sum()} wrong of {len(own)}: {shares}")
    return lines
