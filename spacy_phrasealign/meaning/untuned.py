"""The check of English by an untuned NLI model, a user's own.

It judges a whole passage, and single edits locate the change. An edit is tried by putting one
side's words into the other's sentence.
"""

from collections.abc import Sequence

import numpy as np

from ..alignment.rows import UNSURE
from ..networks.encoding.checker import CONTRADICTED, ENTAILED, Checker, Inference
from .case import Case
from .matches import Matching
from .suspects import Suspect

DOUBT = 0.25

_CONTEXT_WORDS = 5
# A second change in one passage must be a plain contradiction by itself.
_MIN_FURTHER = 0.9


def untuned_scores(cases: Sequence[Case], checker: Checker) -> dict[Suspect, float]:
    """Each item's chance of a change."""
    passages = [own for case in cases for own in case.passages]
    sides = (matching.sides for matching, _ in passages)
    answers = checker.both_ways([(old.string(), new.string()) for old, new in sides])
    scores: dict[Suspect, float] = {}
    for (matching, suspects), own in zip(passages, answers, strict=True):
        scores |= _located(matching, suspects, float(1 - own[:, ENTAILED].min()), checker)
    return scores


def _located(
    matching: Matching, suspects: list[Suspect], chance: float, checker: Checker
) -> dict[Suspect, float]:
    """A value that differs is to blame for the passage, or else the likeliest suspect."""
    if chance < DOUBT:
        return dict.fromkeys(suspects, chance)
    answers = checker.both_ways([_edit_inference(matching, suspect) for suspect in suspects])
    against, unentailed = answers[..., CONTRADICTED].max(1), 1 - answers[..., ENTAILED].min(1)
    scores = np.where(against > _MIN_FURTHER, chance, unentailed.clip(max=UNSURE))
    if all(match.state in ("same", "other") for match in matching.matches):
        scores[np.argmax(against + unentailed / 2)] = chance
    return dict(zip(suspects, scores.tolist(), strict=True))


def _edit_inference(matching: Matching, suspect: Suspect) -> Inference:
    """A few words around the suspect, with its words from either side."""
    host = 0 if suspect.words[0] else 1
    start, end = suspect.extents[host]
    before = matching.sides[host].string(max(0, start - _CONTEXT_WORDS), start)
    after = matching.sides[host].string(end, end + _CONTEXT_WORDS)
    own = (side.string(*at) for side, at in zip(matching.sides, suspect.extents, strict=True))
    old, new = (" ".join(filter(None, (before, words, after))) for words in own)
    return old, new
