"""Carry any range of tokens to the other text."""

from collections.abc import Container
from statistics import fmean

from .index import AlignmentIndex
from .relation import Relations
from .rows import PairRow, Range

# More unlinked words than this in a row are an insertion, not a part of the phrase.
_MAX_GAP = 6
# Below this share of the linked words in one place, the content counts as scattered.
_MIN_SHARE = 2 / 3


def project_range(
    relations: Relations, side: int, tokens: Range, taken: Container[int] = ()
) -> PairRow | None:
    """The aligned pair with this extent, or else the stretch that its links point to.

    The counterpart holds none of the `taken` tokens.
    """
    index = relations.index
    text = index.texts[side]
    words = set(text.words_in(tokens))
    if not words:
        return None
    tokens = min(words), max(words) + 1
    pair = index.pair_at[side].get(tokens)
    if pair and not any(token in taken for token in range(*pair.ranges[1 - side])):
        return pair
    telling = {word for word in words if text.is_content(word)} or words
    linked = telling & index.links_at[side].keys()
    if not linked:
        return None

    def support(run: list[int]) -> tuple[int, float]:
        links = [link for token in run for link in index.links_at[1 - side][token]]
        links = [link for link in links if link.tokens[side] in telling]
        return len({link.tokens[side] for link in links}), sum(link.score for link in links)

    partners = {partner for word in words for partner in index.partners(side, word)}
    runs = _runs(index, 1 - side, sorted(p for p in partners if p not in taken), taken)
    best = max(runs, key=support, default=[])
    share = support(best)[0] / len(linked)
    if share < _MIN_SHARE:
        return None
    found = best[0], best[-1] + 1
    strongest = [
        max(link.score for link in index.links_at[1 - side][token] if link.tokens[side] in words)
        for token in best
    ]
    ranges = (found, tokens) if side else (tokens, found)
    return PairRow(ranges, ("", ""), share * fmean(strongest), True, relations.of(ranges))


def _runs(
    index: AlignmentIndex, side: int, tokens: list[int], taken: Container[int]
) -> list[list[int]]:
    """Split sorted tokens where other content, or a long insertion, lies between them."""
    text = index.texts[side]
    runs: list[list[int]] = []
    for token in tokens:
        between = text.words_in((runs[-1][-1] + 1, token)) if runs else []
        interrupted = len(between) > _MAX_GAP or any(
            word in taken or (word in index.links_at[side] and text.is_content(word))
            for word in between
        )
        if runs and not interrupted:
            runs[-1].append(token)
        else:
            runs.append([token])
    return runs
