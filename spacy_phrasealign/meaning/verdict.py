"""The check: each edit is changed, unsure or cleared, by one reading of its passage."""

import math
from collections.abc import Sequence
from functools import partial

import torch

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.rows import UNSURE, Chances
from ..devices import current_device
from ..networks.encoding.checker import Checker
from ..networks.encoding.encoder import Encoder
from ..networks.encoding.judge import Tuning, load_tuning
from .case import Case, with_differences
from .entries import readable
from .marks import windows
from .model import RelationModel
from .support import read_claims
from .suspects import Suspect
from .translated import knows, translated_scores
from .unread import needs_a_person
from .untuned import DOUBT, untuned_scores

_CERTAIN = 0.92  # another number may be only a reference to another text


def check_meaning(
    drafts: Sequence[Draft], checker: Checker, relation: RelationModel | None, encoder: Encoder
) -> list[Alignment]:
    """`relation` has the last word on what a user taught it."""
    cases, tuning = list(map(Case.of, drafts)), load_tuning()
    if not all(case.is_english for case in cases):
        checker.warn_unless_multilingual()
    english = [case for case in cases if case.items and case.is_english]
    tuned = english if english and checker.fingerprint == tuning.checker else []
    rest = [case for case in cases if case.items and case not in tuned]
    multilingual = [case for case in rest if not case.is_english or knows(encoder, checker)]
    scores, doubt = translated_scores(multilingual, encoder, checker) if multilingual else ({}, 0)
    doubts = dict.fromkeys(tuned, tuning.doubt) | dict.fromkeys(multilingual, doubt)
    scores |= untuned_scores([case for case in rest if case not in multilingual], checker)
    scores |= _tuned_scores(tuned, checker, tuning) if tuned else {}
    items = [item for case in english for item in case.items]
    scores |= {s: max(scores[s], UNSURE) for m, s, _ in items if needs_a_person(m, s)}
    scores |= relation.as_taught(items) if relation else {}
    listed = {c: c.differences(scores, doubts.get(c, DOUBT)) for c in cases}
    listed = {case: found + case.capitals for case, found in listed.items()}
    alignments = []
    for case, found in listed.items():
        chances = [scores[item.suspect] for item in case.items]
        chances += [min(own.score, _CERTAIN) for own in case.certain + case.capitals]
        changes = [1 - chance for chance in chances if chance > 0.5]
        same = math.prod(changes) if changes else 1 - max(chances, default=0.0)
        least_listed = doubts.get(case, DOUBT)
        cleared = 1 - max((chance for chance in chances if chance < least_listed), default=0.0)
        alignment = with_differences(case.draft, readable(case.draft, found), Chances(same, same))
        alignment.read_claims = partial(
            read_claims, case.draft, found, same, cleared, checker, current_device()
        )
        alignments.append(alignment)
    return alignments


def _tuned_scores(cases: Sequence[Case], checker: Checker, tuning: Tuning) -> dict[Suspect, float]:
    """Each item's chance of a change. One that was not read whole is at least unsure."""
    parts = [(own, *w) for case in cases for m, own in case.passages for w in windows(m, own)]
    odds = checker.judge([marked for _, marked, _ in parts], tuning)
    found: dict[Suspect, list[float]] = {item.suspect: [] for c in cases for item in c.items}
    for (suspects, _, places), own in zip(parts, odds, strict=True):
        for suspect, words in zip(suspects, places, strict=True):
            found[suspect] += own[words, int(suspect.form == "swap")].tolist() if words else []
    scores = {}
    for suspect, words in zip(found, map(torch.tensor, found.values()), strict=True):
        is_read = len(words) == sum(map(len, suspect.words)) and not words.isnan().any()
        chance = float((tuning.slope * words.nansum().log()).sigmoid())
        scores[suspect] = chance if is_read else max(chance, UNSURE)
    return scores
