"""Labels for sets of suspects: none of them changed the meaning, or at least one did."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch.nn.functional import softplus

from ..alignment.draft import Draft
from ..corpora.gold import GoldPair
from ..text.analysed import AnalysedText
from ..text.ranges import Ranges
from .case import Case


class Bag(NamedTuple):
    items: list[int]
    changed: bool
    weight: float = 1.0


def bag_at(case: Case, place: Ranges | None, changed: bool) -> list[Bag]:
    """For these tokens, or for the whole texts. None if the label is none of the items' affair."""

    def touches(ranges: Ranges) -> bool:
        return place is None or any(
            max(a, c) < min(b, d) for (a, b), (c, d) in zip(ranges, place, strict=True)
        )

    items = [
        number
        for number, (matching, suspect, _) in enumerate(case.items)
        if (place is None or suspect.form != "swap") and touches(case.ranges(matching, suspect))
    ]
    explained = changed and any(touches(difference.ranges) for difference in case.certain)
    return [Bag(items, changed)] if items and not explained else []


class Lesson(NamedTuple):
    case: Case
    bags: list[Bag]


def lesson_of(texts: tuple[AnalysedText, AnalysedText], gold: GoldPair) -> Lesson | None:
    """What a labelled pair, in the canonical order, says of relations. Most say nothing."""
    places = [((row.source, row.target), row.relation) for row in gold.phrases]
    if not places:
        places = [(((i, i + 1), (j, j + 1)), label) for (i, j), label in gold.links.items()]
    places = [(place, label) for place, label in places if label in ("paraphrase", "related")]
    if not places:
        return None
    left, right = (tuple(range(len(text.sentences))) for text in texts)
    links = dict.fromkeys(gold.links, 1.0)
    case = Case.of(Draft(texts, reversed=False, links=links, groups=[(left, right)]))
    return Lesson(case, [b for at, label in places for b in bag_at(case, at, label == "related")])


def bag_loss(logits: torch.Tensor, bags: Sequence[Bag]) -> torch.Tensor:
    """The sum over the bags. `logits` are those of each bag's items in turn."""
    owners = torch.tensor(
        [n for n, bag in enumerate(bags) for _ in bag.items], device=logits.device
    )
    surprise = logits.new_zeros(len(bags)).index_add(0, owners, softplus(logits))
    changed, weights = logits.new_tensor([(bag.changed, bag.weight) for bag in bags]).T
    if_changed = -torch.log(-torch.expm1(-surprise.clamp(min=1e-6)))
    return (weights * torch.where(changed > 0, if_changed, surprise)).sum()
