"""Compare words whatever the line ends did to them."""

import re
from itertools import accumulate

# Stands for a hyphen at a line's end, which the word may or may not have had.
SOFT_HYPHEN = "\xad"
_HYPHEN = re.compile(f"({SOFT_HYPHEN}|- ?)")


def without_hyphens(spelling: str) -> str:
    """Equal for all spellings that are the same, and for a few that are not."""
    return _HYPHEN.sub("", spelling)


def same_spelling(first: str, second: str) -> bool:
    if first == second or SOFT_HYPHEN not in first + second:
        return first == second
    if without_hyphens(first) != without_hyphens(second):
        return False
    left, right = _hyphens(first), _hyphens(second)
    return all(
        left.get(place) == right.get(place) or SOFT_HYPHEN in (left.get(place), right.get(place))
        for place in left.keys() | right.keys()
    )


def _hyphens(spelling: str) -> dict[int, str]:
    """By the number of other characters before them."""
    parts = _HYPHEN.split(spelling)
    found: dict[int, str] = {}
    for place, hyphen in zip(accumulate(map(len, parts[::2])), parts[1::2], strict=False):
        found[place] = found.get(place, "") + hyphen
    return found
