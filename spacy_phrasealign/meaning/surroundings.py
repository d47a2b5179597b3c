"""The differences that no sentence shows by itself, since they lie in a text's structure."""

from collections.abc import Iterator
from typing import NamedTuple

from ..alignment.draft import Draft
from ..alignment.rows import Difference
from ..text.analysed import same_language
from .cells import cell_differences
from .counterparts import Counterparts
from .markup import MarkupCheck
from .placement import misplaced
from .pronouns import stranded_pronouns
from .references import trace_references
from .unseen import Unseen
from .untranslated import untranslated


class Surroundings(NamedTuple):
    """`settled`: each text's tokens that are accounted for, and need no judging."""

    differences: list[Difference]
    settled: list[set[int]]


def surroundings_of(draft: Draft) -> Surroundings:
    markup = MarkupCheck(draft)
    if not draft.groups:
        return Surroundings(list(markup.differences()), [set(), set()])
    unseen, left = Unseen(draft), list(untranslated(draft))
    found = Surroundings([*unseen.differences(), *markup.differences(), *left], unseen.marks)
    for side, settled in enumerate(found.settled):
        settled.update(markup.settled(side))
        settled.update(token for own in left if own.is_change for token in range(*own.ranges[side]))
    if same_language(draft.texts) and all(len(text.sentences) > 1 for text in draft.texts):
        parts = Counterparts(draft)
        couples, stale = trace_references(parts)
        for side, settled in enumerate(found.settled):
            settled.update(token for couple in couples for token in range(*couple[side]))
            settled.update(_numbers_read_as_words(draft, side))
        found.differences.extend([*stale, *cell_differences(draft)])
        found.differences.extend([*misplaced(parts), *stranded_pronouns(parts)])
    return found


def _numbers_read_as_words(draft: Draft, side: int) -> Iterator[int]:
    """Those that number an item only in the other text, since here it runs on in a line."""
    own, other = draft.texts[side], draft.texts[1 - side]
    numbers = {int(other.words.tokens[n]) for at in other.words.markers.items() for n in range(*at)}
    for link in draft.links if numbers else ():
        if link[1 - side] in numbers and own.folded[link[side]] == other.folded[link[1 - side]]:
            yield link[side]
