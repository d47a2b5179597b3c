"""The check: an NLI model reads each changed passage, and single edits where that leaves doubt."""

from collections.abc import Sequence
from itertools import groupby

import torch

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.rows import Chances
from ..networks.encoding.checker import Ask, Checker
from ..networks.scoring.relation import Judge
from .case import Case, Item, with_differences
from .claims import both_ways, edit_claim, passage_claim
from .foreign import check_foreign
from .matches import Matching
from .model import RelationModel, by_case, plain_inputs
from .support import SentenceClaim, sentence_claims, support_inputs

_SURE = 8.0  # as a logit
# Each edit costs two more passes, so only the most doubtful few of a passage get them.
_MAX_EDITS = 3
_DOUBTFUL = (0.04, 0.97)


def check_meaning(
    drafts: Sequence[Draft], relation: RelationModel, checker: Checker, judge: Judge | None = None
) -> list[Alignment]:
    judge, ask = judge or relation.judge, checker.remembering()
    cases = list(map(Case.of, drafts))
    english = iter(_check_english([c for c in cases if c.is_english], relation, judge, ask))
    foreign = iter(check_foreign([case for case in cases if not case.is_english], ask))
    return [next(english if case.is_english else foreign) for case in cases]


def _check_english(
    cases: Sequence[Case], relation: RelationModel, judge: Judge, ask: Ask
) -> list[Alignment]:
    items = [item for case in cases for item in case.items]
    with torch.no_grad():
        scores = _scores(items, relation, judge, ask)
        claims = [list(sentence_claims(case)) for case in cases]
        backing = iter(_backing(judge, ask, [claim for own in claims for claim in own]))
    alignments = []
    for case, own, sentences in zip(cases, by_case(cases, scores), claims, strict=True):
        differences = case.differences(own)
        same = 1 - max([*own, *(difference.score for difference in differences)], default=0.0)
        supported = min([next(backing) for _ in sentences], default=1.0)
        alignments.append(
            with_differences(case.draft, differences, Chances(same, max(same, supported)))
        )
    return alignments


def passage_numbers(items: Sequence[Item]) -> tuple[torch.Tensor, torch.Tensor]:
    """For each item: its passage's first item, and whether values differ in that passage."""
    firsts: dict[Matching, int] = {}
    numbers = [firsts.setdefault(item.matching, number) for number, item in enumerate(items)]
    conflicts = [any(m.state not in ("same", "other") for m in i.matching.matches) for i in items]
    return torch.tensor(numbers, dtype=torch.long), torch.tensor(conflicts, dtype=torch.bool)


def judge_inputs(
    logits: torch.Tensor,
    features: torch.Tensor,
    passages: torch.Tensor,
    conflicts: torch.Tensor,
    whole: torch.Tensor,
    edits: torch.Tensor,
) -> torch.Tensor:
    """What the checker says of a whole passage is a rival's doing, if one is likelier to blame.

    `edits` is zero for an item whose edit was not checked.
    """
    rivals = []
    for _, run in groupby(zip(passages.tolist(), logits.tolist(), strict=True), lambda x: x[0]):
        own = [logit for _, logit in run]
        first, second, *_ = *sorted(own, reverse=True), -_SURE
        rivals += [(second if logit == first else first, len(own)) for logit in own]
    best, count = torch.tensor(rivals).reshape(-1, 2).T
    best = best.masked_fill(conflicts, _SURE)
    context = torch.stack(
        [logits.clamp(-_SURE, _SURE) / 4, best.clamp(-_SURE, _SURE) / 4, 1 / count], 1
    )
    return torch.cat([context, features, _nli_inputs(whole), _nli_inputs(edits)], 1)


def _nli_inputs(chances: torch.Tensor) -> torch.Tensor:
    logits = chances.logit(1e-4) / 4 * (chances.sum(2, keepdim=True) > 0)
    return torch.cat([chances.flatten(1), logits.flatten(1), logits.amin(1), logits.amax(1)], 1)


def _scores(items: Sequence[Item], relation: RelationModel, judge: Judge, ask: Ask) -> list[float]:
    known = relation.logits(items).cpu(), plain_inputs(items)[0], *passage_numbers(items)
    whole = torch.from_numpy(both_ways(ask, [passage_claim(item.matching) for item in items]))
    edits = torch.zeros_like(whole)
    scores = judge(judge_inputs(*known, whole, edits)).sigmoid().tolist()
    doubtful = [
        number
        for _, numbers in groupby(range(len(items)), lambda n: items[n].matching)
        for number in sorted(numbers, key=lambda n: abs(scores[n] - 0.5))[:_MAX_EDITS]
        if _DOUBTFUL[0] < scores[number] < _DOUBTFUL[1]
    ]
    edits[doubtful] = torch.from_numpy(
        both_ways(ask, [edit_claim(*items[n][:2]) for n in doubtful])
    )
    return judge(judge_inputs(*known, whole, edits)).sigmoid().tolist()


def _backing(judge: Judge, ask: Ask, claims: Sequence[SentenceClaim]) -> list[float]:
    chances = judge.sentences(support_inputs(ask, claims))[:, 0].sigmoid().tolist()
    return [0.0 if c.conflict else chance for c, chance in zip(claims, chances, strict=True)]
