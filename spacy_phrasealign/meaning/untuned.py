"""The check by an untuned NLI model: a user's own, or the multilingual one.

It judges a whole passage, and single edits locate the change. An edit is tried by putting one
side's words into the other's sentence, whatever their languages.
"""

from collections.abc import Sequence

import numpy as np
from torch.nn.functional import cosine_similarity

from ..alignment.rows import UNSURE
from ..networks.encoding.checker import CONTRADICTED, ENTAILED, Checker, Inference
from .case import Case
from .evidence import content_words
from .kinds import kind_of
from .matches import Matching
from .suspects import Suspect

DOUBT = 0.25

_CONTEXT_WORDS = 5
_MAX_FOREIGN_EDITS = 4
_MIN_LACKING = 3  # content words in a row
# A second change in one passage must be a plain contradiction by itself.
_MIN_FURTHER = 0.9


def untuned_scores(cases: Sequence[Case], checker: Checker) -> dict[Suspect, float]:
    """Each item's chance of a change."""
    passages = [(case, *own) for case in cases for own in case.passages]
    sides = (matching.sides for _, matching, _ in passages)
    answers = checker.both_ways([(old.string(), new.string()) for old, new in sides])
    scores: dict[Suspect, float] = {}
    for (case, matching, suspects), own in zip(passages, answers, strict=True):
        lacking = _lacking(matching, own, case.is_english)
        scores |= _located(matching, suspects, max(lacking), checker, case.is_english)
    return scores


def _lacking(matching: Matching, answers: np.ndarray, is_english: bool) -> list[float]:
    """The chance that the second side says what the first does not, and the reverse.

    Half of all true translations are "neutral" one way, so there that counts only beside a gap.
    """
    chances = []
    for side, own in zip((1, 0), answers, strict=True):
        gaps = (len(content_words(matching, side, gap)) for gap in matching.gaps(side))
        counts = is_english or max(gaps, default=0) >= _MIN_LACKING
        chances.append(float(max(answers[:, CONTRADICTED].max(), (1 - own[ENTAILED]) * counts)))
    return chances


def _located(
    matching: Matching, suspects: list[Suspect], chance: float, checker: Checker, is_english: bool
) -> dict[Suspect, float]:
    """A value that differs is to blame for the passage, or else the likeliest suspect."""
    if chance < DOUBT:
        return dict.fromkeys(suspects, chance)
    tried = suspects if is_english else _least_alike(matching, suspects)[:_MAX_FOREIGN_EDITS]
    answers = checker.both_ways([_edit_inference(matching, suspect) for suspect in tried])
    against, unentailed = answers[..., CONTRADICTED].max(1), 1 - answers[..., ENTAILED].min(1)
    scores = np.where(against > _MIN_FURTHER, chance, unentailed.clip(max=UNSURE) * is_english)
    if all(match.state in ("same", "other") for match in matching.matches):
        scores[np.argmax(against + unentailed / 2)] = chance
    return dict.fromkeys(suspects, 0.0) | dict(zip(tried, scores.tolist(), strict=True))


def _least_alike(matching: Matching, suspects: list[Suspect]) -> list[Suspect]:
    """Negations come first. Content without a counterpart is like nothing."""
    vectors = [side.vectors[:, -1].float() for side in matching.sides]
    vectors = [own - own.mean(0) for own in vectors]

    def likeness(suspect: Suspect) -> float:
        if suspect.form != "replacement":
            content = sum(len(content_words(matching, n, suspect.words[n])) for n in (0, 1))
            return 0.5 / content if content and suspect.form == "gap" else 1.0
        old, new = (table[own].mean(0) for table, own in zip(vectors, suspect.words, strict=True))
        return float(cosine_similarity(old, new, 0))

    return sorted(suspects, key=lambda own: (kind_of(matching, own) != "negation", likeness(own)))


def _edit_inference(matching: Matching, suspect: Suspect) -> Inference:
    """A few words around the suspect, with its words from either side."""
    host = 0 if suspect.words[0] else 1
    start, end = suspect.extents[host]
    before = matching.sides[host].string(max(0, start - _CONTEXT_WORDS), start)
    after = matching.sides[host].string(end, end + _CONTEXT_WORDS)
    own = (side.string(*at) for side, at in zip(matching.sides, suspect.extents, strict=True))
    old, new = (" ".join(filter(None, (before, words, after))) for words in own)
    return old, new
