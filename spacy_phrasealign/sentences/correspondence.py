"""The decision: two sentences correspond if one is a version of the other.

All else in this package only narrows down the couples that have to be weighed here.
"""

from collections.abc import Iterable, Mapping
from itertools import compress

from ..networks.symmetric import bundled_scorer
from ..text.analysed import Texts
from ..text.ranges import Group, Link, groups_of
from .features import Comparison

# Between two sentences that each have a partner, this many words' worth is a phrase that moved.
_MIN_MOVED_WORDS = 1.5


def correspond(
    texts: Texts, links: Mapping[Link, float], copied: Iterable[Link]
) -> tuple[list[Group], set[Link]]:
    """The groups, and the couples of sentences whose links hold. Any other link is chance.

    `links` are the scorer's, and `copied` those of unchanged text. Both join tokens.
    """
    if all(len(text.sentences) == 1 for text in texts):  # the user has paired them
        return [((0,), (0,))], {(0, 0)}
    versions = {sentences_of(texts, link) for link in copied}
    if not links:
        return groups_of(versions), set()
    comparison = compare(texts, links, versions)
    scores = bundled_scorer("sentences")(*comparison.features())
    versions.update(compress(comparison.couples, scores > 0))
    moved = {
        couple
        for couple in comparison.couples
        if all(comparison.words_linked(side, couple) >= _MIN_MOVED_WORDS for side in (0, 1))
    }
    if any(len(text.sentences) == 1 for text in texts):  # the user has paired it with the other
        return groups_of(versions | moved), set(comparison.couples)
    groups = groups_of(versions)
    left, right = ({n: group[0] for group in groups for n in group[side]} for side in (0, 1))

    def stays(couple: Link) -> bool:
        if couple[0] not in left or couple[1] not in right:
            return False
        return left[couple[0]] is right[couple[1]] or couple in moved

    return groups, set(filter(stays, comparison.couples))


def compare(texts: Texts, links: Mapping[Link, float], copied: set[Link]) -> Comparison:
    couples: dict[Link, dict[Link, float]] = {}
    for link, score in sorted(links.items()):
        couples.setdefault(sentences_of(texts, link), {})[link] = score
    return Comparison(texts, couples, copied)


def sentences_of(texts: Texts, link: Link) -> Link:
    return texts[0].sentence_at(link[0]), texts[1].sentence_at(link[1])
