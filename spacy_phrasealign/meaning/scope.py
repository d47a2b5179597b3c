"""Small shifts that the networks pass over, though they decide whom or what a sentence covers."""

import re
from collections.abc import Iterator

from ..lang.lexicon import WORDS
from .matches import Matching, Words
from .suspects import Suspect

_ORDERED, _BINDING = (
    re.compile(rf"\b({WORDS['scope'][name]})\b", re.IGNORECASE) for name in ("ordered", "binding")
)
_FOCUS, _OWNERS, _RELATIVES = (
    frozenset(WORDS["scope"][name].split()) for name in ("focus", "owners", "relatives")
)
_POSSESSIVES = "'s", "'"


def shifts_scope(matching: Matching, suspect: Suspect) -> bool:
    """Another order where the order is said to count; or in a rule, a moved "only" or an owner."""
    if suspect.form == "swap":
        runs = {matching.spelt(run)[0] for run in suspect.runs}
        has_focus = any(len(run) == 1 and run[0] in _FOCUS for run in runs)
        return _says(matching, _ORDERED) or (has_focus and _says(matching, _BINDING))
    if not _says(matching, _BINDING):
        return False
    old, new = map(set, matching.spelt(suspect.words))
    articles = matching.lexicon.articles
    if (old <= _OWNERS and new <= articles) or (old <= articles and new <= _OWNERS):
        return bool(old and new)
    marks = [_possessive(matching, side, suspect.words[side]) for side in (0, 1)]
    return set(marks) == set(_POSSESSIVES)


def changed_relatives(matching: Matching) -> Iterator[Words]:
    """In a rule, "parts that are faulty" are some of them, and "parts, which are faulty" all."""
    old, new = (side.words for side in matching.sides)
    for i, j in sorted(matching.links):
        are_relatives = i and j and {old[i], new[j]} <= _RELATIVES
        is_set_off_once = are_relatives and (old[i - 1] == ",") != (new[j - 1] == ",")
        if is_set_off_once and _says(matching, _BINDING):
            yield [i - 1, i], [j - 1, j]


def _says(matching: Matching, pattern: re.Pattern[str]) -> bool:
    return any(pattern.search(side.string()) for side in matching.sides)


def _possessive(matching: Matching, side: int, words: list[int]) -> str:
    around = matching.sides[side].words[words[0] : words[-1] + 2] if words else []
    return next((word for word in around if word in _POSSESSIVES), "")
