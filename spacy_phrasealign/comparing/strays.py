"""In a longer text, two sentences that share only stray words do not correspond."""

from bisect import bisect_right

from rapidfuzz.distance import LCSseq

from ..alignment.draft import Draft
from ..alignment.rows import Link, Range, Ranges

# Two sentences correspond if their links hold this share of one's content words, or this many,
# or if this share of their words is the same and in the same order.
_MIN_SHARE, _MIN_WORDS = 0.55, 3.0
# Between two that each have a partner, this many words' worth is a phrase that moved.
_MIN_MOVED_WORDS = 1.5


def drop_strays(draft: Draft) -> None:
    starts = [[start for start, _ in text.sentences] for text in draft.texts]
    if min(map(len, starts)) <= 1:
        return
    from networkx.utils import UnionFind  # slow to import

    def sentences_of(link: Link) -> Link:
        return bisect_right(starts[0], link[0]) - 1, bisect_right(starts[1], link[1]) - 1

    shared: dict[Link, list[Link]] = {}
    for link in draft.links:
        shared.setdefault(sentences_of(link), []).append(link)
    groups, partnered, weak = UnionFind(), set(), set()
    for (a, b), links in shared.items():
        ranges = draft.texts[0].sentences[a], draft.texts[1].sentences[b]
        worth = [_worth(draft, side, ranges[side], links) for side in (0, 1)]
        if _correspond(draft, ranges, worth):
            groups.union((0, a), (1, b))
            partnered |= {(0, a), (1, b)}
        elif min(words for words, _ in worth) >= _MIN_MOVED_WORDS:
            weak.add((a, b))

    def stays(link: Link) -> bool:
        a, b = sentences_of(link)
        return groups[0, a] == groups[1, b] or ((a, b) in weak and {(0, a), (1, b)} <= partnered)

    def pair_stays(ranges: Ranges) -> bool:
        (start, end), (first, last) = ranges
        spans_more = sentences_of((start, first)) != sentences_of((end - 1, last - 1))
        return spans_more or stays((start, first))

    draft.links = {link: score for link, score in draft.links.items() if stays(link)}
    draft.link_doubts = {link: doubt for link, doubt in draft.link_doubts.items() if stays(link)}
    draft.faint_links = {link: score for link, score in draft.faint_links.items() if stays(link)}
    draft.arcs = list(filter(stays, draft.arcs))
    draft.pairs = [pair for pair in draft.pairs if pair_stays(pair[0])]
    draft.pair_doubts = [doubt for doubt in draft.pair_doubts if pair_stays(doubt[0])]


def _worth(draft: Draft, side: int, sentence: Range, links: list[Link]) -> tuple[float, int]:
    """How many of a sentence's content words these links hold, and how many it has."""
    source, target = draft.texts
    words = draft.texts[side].words_in(sentence)
    held = dict.fromkeys(list(filter(draft.texts[side].is_content, words)) or words, 0.0)
    for link in links:
        if link[side] in held:
            same = source.folded[link[0]] == target.folded[link[1]]
            held[link[side]] = max(held[link[side]], 1.0 if same else draft.links[link])
    return sum(sorted(held.values())), len(held)


def _correspond(draft: Draft, ranges: Ranges, worth: list[tuple[float, int]]) -> bool:
    if any(words >= _MIN_SHARE * total for words, total in worth):
        return True
    if min(words for words, _ in worth) >= _MIN_WORDS:
        return True
    old, new = (
        [text.folded[token] for token in text.words_in(own)]
        for text, own in zip(draft.texts, ranges, strict=True)
    )
    return LCSseq.similarity(old, new) >= _MIN_SHARE * (len(old) + len(new)) / 2
