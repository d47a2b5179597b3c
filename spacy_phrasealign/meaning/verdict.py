"""The check: an NLI model reads each changed passage, and single edits where that leaves doubt."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np
import torch

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.rows import Chances
from ..encoding.checker import Ask, Checker, Claim
from ..models.relation import Judge
from ..weights import FOLDER, load_weights
from .case import Case, Item
from .model import RelationModel, by_case, plain_inputs
from .relate import with_differences
from .support import SentenceClaim, sentence_claims, support_inputs

KIND = "judge"

_CONTEXT_WORDS = 5
# Each edit costs two more passes, so only the most doubtful few of a passage get them.
_MAX_EDITS = 3
_DOUBTFUL = (0.04, 0.97)


def check_meaning(
    drafts: Sequence[Draft], relation: RelationModel, checker: Checker, judge: Judge | None = None
) -> list[Alignment]:
    judge, ask = judge or _bundled_judge(), checker.remembering()
    cases = list(map(Case.of, drafts))
    items = [item for case in cases for item in case.items]
    with torch.no_grad():
        logits = relation.logits(items).cpu()
        whole = both_ways(ask, [passage_claim(item) for item in items])
        edits = np.zeros_like(whole)
        chosen = _doubtful(
            items, judge(judge_inputs(items, logits, whole, edits)).sigmoid().tolist()
        )
        edits[chosen] = both_ways(ask, [edit_claim(items[number]) for number in chosen])
        scores = judge(judge_inputs(items, logits, whole, edits)).sigmoid().tolist()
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


def passage_claim(item: Item) -> Claim:
    old, new = item.matching.sides
    return old.string(), new.string()


def edit_claim(item: Item) -> Claim:
    """A few words around the suspect, with its words from either side."""
    sides, extents = item.matching.sides, item.suspect.extents
    host = 0 if item.suspect.words[0] else 1
    start, end = extents[host]
    before = sides[host].string(max(0, start - _CONTEXT_WORDS), start)
    after = sides[host].string(end, end + _CONTEXT_WORDS)
    old, new = (
        " ".join(filter(None, (before, side.string(*extent), after)))
        for side, extent in zip(sides, extents, strict=True)
    )
    return old, new


def both_ways(ask: Ask, claims: Sequence[Claim]) -> np.ndarray:
    """(claims, 2, 3): the checker's chances from the first text to the second, and back."""
    return ask([own for claim in claims for own in (claim, (claim[1], claim[0]))]).reshape(-1, 2, 3)


def judge_inputs(
    items: Sequence[Item], logits: torch.Tensor, whole: np.ndarray, edits: np.ndarray
) -> torch.Tensor:
    """`edits` is zero for an item whose edit was not checked."""
    rivals: list[tuple[float, float]] = []
    for numbers in _by_passage(items):
        own = logits[numbers].tolist()
        first, second, *_ = *sorted(own, reverse=True), -8.0
        conflict = any(m.state not in ("same", "other") for m in items[numbers[0]].matching.matches)
        rivals += [(8.0 if conflict else second if x == first else first, len(own)) for x in own]
    best, count = torch.tensor(rivals).reshape(-1, 2).T
    context = torch.stack([logits / 4, best.clamp(-8, 8) / 4, 1 / count], 1)
    return torch.cat([context, plain_inputs(items)[0], nli_inputs(whole), nli_inputs(edits)], 1)


def nli_inputs(chances: np.ndarray) -> torch.Tensor:
    given = torch.from_numpy(chances)
    logits = given.logit(1e-4) / 4 * (given.sum(2, keepdim=True) > 0)
    return torch.cat([given.flatten(1), logits.flatten(1), logits.amin(1), logits.amax(1)], 1)


def _by_passage(items: Sequence[Item]) -> list[list[int]]:
    return [list(run) for _, run in groupby(range(len(items)), lambda n: items[n].matching)]


def _doubtful(items: Sequence[Item], scores: list[float]) -> list[int]:
    return [
        number
        for numbers in _by_passage(items)
        for number in sorted(numbers, key=lambda n: abs(scores[n] - 0.5))[:_MAX_EDITS]
        if _DOUBTFUL[0] < scores[number] < _DOUBTFUL[1]
    ]


def _backing(judge: Judge, ask: Ask, claims: Sequence[SentenceClaim]) -> list[float]:
    chances = judge.sentences(support_inputs(ask, claims))[:, 0].sigmoid().tolist()
    return [0.0 if c.conflict else chance for c, chance in zip(claims, chances, strict=True)]


@cache
def _bundled_judge() -> Judge:
    """On the CPU, where the checker's answers are: it is tiny."""
    tensors, info = load_weights((FOLDER / "judge.safetensors").read_bytes(), kind=KIND)
    with torch.random.fork_rng(devices=[]):
        judge = Judge(**info["network"])
    judge.load_state_dict(tensors)
    return judge.cpu()
