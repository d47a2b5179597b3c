"""Train the relation head of a preset: on the lessons' labels, and on what the judge says."""

import logging
import random
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.util import minibatch

from spacy_phrasealign.alignment.rows import UNSURE
from spacy_phrasealign.meaning.model import KIND
from spacy_phrasealign.networks.encoding.encoder import Encoder
from spacy_phrasealign.networks.scoring.relation import Bag, RelationHead, bag_loss
from spacy_phrasealign.weights import dump_weights
from spacy_phrasealign.weights.presets import get_preset

from .answers import Sheet, Sheets, read_sheets
from .fitting import Precision
from .judge import Tuned, trained_judge
from .lessons import DEV, UNCONFIRMED, UNLABELLED
from .outcomes import Scored, choose_doubt, log_outcomes

logger = logging.getLogger(__name__)

_BATCH_BAGS = 128
_EPOCHS = 8
_DROPOUT = 0.3
# Columns of the features, and how often they are left out so that none is leant on alone:
# kinship, the word lists, and the scorer's doubts.
_LEFT_OUT = ((slice(0, 14), 0.25), (slice(14, 32), 0.15), (slice(32, 35), 0.25))
_WITHOUT_VECTORS = 0.15
# Of a harmless label and of a change. A miss costs most in what is reviewed, and a needless doubt
# in ordinary rewordings.
_WEIGHTS = {
    "contracts": (1, 2.5), "papers": (1, 2.5), "clauses": (1, 2), "arxivedits": (1, 2),
    "everyday": (1.5, 3), "etpc": (4, 5), "ists": (8, 1.5), "mtref": (0.8, 0.4), "mrpc": (0.7, 0.7),
    "plaba": (0.4, 0.4), "crossed": (0.3, 0.3), "denied": (0.3, 0.3),
}  # fmt: skip
_LISTED = 0.96  # of the changes in the real revisions of dev


class Table(NamedTuple):
    """A row for each item."""

    features: torch.Tensor
    is_swap: torch.Tensor
    vectors: torch.Tensor

    @classmethod
    def of(cls, sheets: Sequence[Sheet]) -> "Table":
        rows = ((s.features, s.is_swap, s.vectors) for s in sheets if len(s.is_swap))
        columns = zip(*rows, strict=True)
        return cls(*(torch.from_numpy(np.concatenate(own)) for own in columns))


def train_relation(
    sheets: Path,
    judge: Path,
    output: Path,
    preset: str = "default",
    precision: Precision = "float32",
) -> None:
    """From what `prepare-meaning` wrote for the preset, and the checkpoint of `train-judge`."""
    lessons = with_judges_labels(read_sheets(sheets), trained_judge(judge, precision))
    head = fit_head(lessons)
    dev = dev_scores(head, lessons)
    log_outcomes(dev, doubt := choose_doubt(dev, _LISTED))
    encoder = Encoder(**get_preset(preset).encoder).description
    info = {"kind": KIND, "network": head.sizes, "encoder": encoder, "doubt": doubt}
    output.write_bytes(dump_weights(head, info))


def with_judges_labels(lessons: Sheets, judge: Tuned) -> Sheets:
    def relabelled(name: str, sheets: list[Sheet]) -> Iterator[Sheet]:
        for sheet, scores in zip(sheets, judge.scores(sheets), strict=True):
            if name in UNLABELLED:
                yield sheet._replace(bags=[Bag([n], float(p)) for n, p in enumerate(scores)])
            else:
                yield sheet._replace(bags=[_confirmed(bag, scores) for bag in sheet.bags])

    read = [name for name in lessons if name in UNLABELLED or name.endswith(UNCONFIRMED)]
    return lessons | {name: list(relabelled(name, lessons[name])) for name in read}


def _confirmed(bag: Bag, scores: np.ndarray) -> Bag:
    """A word that was put in by its commonest sense may have another in its sentence."""
    return bag._replace(changed=(bag.changed + 2 * float(scores[bag.items].max())) / 3)


def _weight(name: str, bag: Bag) -> float:
    return float(np.interp(bag.changed, (0, 1), _WEIGHTS.get(name, (1, 1))))


def fit_head(lessons: Sheets) -> RelationHead:
    torch.manual_seed(0)
    named = [(n, s) for n, own in lessons.items() if not n.endswith(DEV) for s in own if s.bags]
    table = Table.of([sheet for _, sheet in named])
    starts = accumulate((len(sheet.is_swap) for _, sheet in named), initial=0)
    bags = [
        Bag([start + n for n in bag.items], bag.changed, _weight(name, bag))
        for (name, sheet), start in zip(named, starts, strict=False)
        for bag in sheet.bags
    ]
    head = RelationHead(table.features.shape[1], *table.vectors.shape[-2:])
    words = table.vectors[::7, 0, 0].float()
    words = words[words.flatten(1).any(1)]
    head.centre.copy_(words.mean(0))
    head.spread.copy_(words.std(0) + 0.05)
    groups: list[dict[str, Any]] = [
        {"params": head.project.parameters(), "lr": 4e-4, "weight_decay": 3.0},
        {"params": [*head.words.parameters(), *head.order.parameters()]},
    ]
    optimizer, rng = torch.optim.AdamW(groups, lr=3e-3, weight_decay=0.1), random.Random(0)
    steps = _EPOCHS * (len(bags) // _BATCH_BAGS + 1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(_EPOCHS):
        rng.shuffle(bags)
        for batch in minibatch(bags, _BATCH_BAGS):
            rows = torch.tensor([number for bag in batch for number in bag.items])
            features, is_swap, vectors = (column[rows] for column in table)
            for columns, chance in _LEFT_OUT:
                features[torch.rand(len(rows)) < chance, columns] = 0
            vectors[torch.rand(len(rows)) < _WITHOUT_VECTORS] = 0
            (bag_loss(head(features, is_swap, vectors, _DROPOUT), batch) / _BATCH_BAGS).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    return head


@torch.no_grad()
def dev_scores(head: RelationHead, lessons: Sheets) -> Scored:
    def scores(sheet: Sheet) -> np.ndarray:
        found = head(*Table.of([sheet])).sigmoid().numpy() if len(sheet.is_swap) else np.zeros(0)
        return np.maximum(found, UNSURE * sheet.is_unread)

    return {n: [(s, scores(s)) for s in own] for n, own in lessons.items() if n.endswith(DEV)}
