"""What the NLI model is asked: a whole passage, or one edit of it."""

from collections.abc import Sequence

import numpy as np

from ..networks.encoding.checker import Ask, Claim
from .matches import Matching
from .suspects import Suspect

_CONTEXT_WORDS = 5


def passage_claim(matching: Matching) -> Claim:
    old, new = matching.sides
    return old.string(), new.string()


def edit_claim(matching: Matching, suspect: Suspect) -> Claim:
    """A few words around the suspect, with its words from either side."""
    sides, extents = matching.sides, suspect.extents
    host = 0 if suspect.words[0] else 1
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
