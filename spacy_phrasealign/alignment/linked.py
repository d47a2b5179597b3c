"""The sentence groups of links that came without any: another aligner's, or stored before v4."""

from collections import Counter
from collections.abc import Iterable

from ..text.analysed import Texts
from ..text.ranges import Group, Link, groups_of

# Of the shorter sentence's content words. Older formats mean their groups by it, so it must stay.
_MIN_SHARE = 0.2


def linked_groups(texts: Texts, links: Iterable[Link]) -> list[Group]:
    telling = [
        [set(filter(t.is_content, words)) or set(words) for words in map(t.words_in, t.sentences)]
        for t in texts
    ]
    shared: Counter[Link] = Counter()
    for i, j in links:
        a, b = texts[0].sentence_at(i), texts[1].sentence_at(j)
        shared[a, b] += i in telling[0][a] or j in telling[1][b]
    return groups_of(
        (a, b)
        for (a, b), count in shared.items()
        if count >= _MIN_SHARE * min(len(telling[0][a]), len(telling[1][b]))
    )
