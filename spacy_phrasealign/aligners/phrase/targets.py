"""What a scorer should say about a labelled pair."""

from collections.abc import Iterator

import numpy as np

from ...corpora.gold import GoldPair
from ...networks.scoring.types import UNKNOWN, Block, Targets
from ...text.tree import chains_by_links
from ..blocks import Part

# People's own phrase labels are few, and worth more than those derived from links.
_CHUNK_WEIGHT = 5.0

WordLinks = dict[tuple[int, int], str]


def targets_of(block: Block[Part], gold: GoldPair) -> Targets:
    if gold.kind == "phrases":
        return _from_phrases(block, gold)
    left, right = ({token: n for n, token in enumerate(part.text.folded)} for part in block)
    links = {(left[i], right[j]): x for (i, j), x in gold.links.items() if i in left and j in right}
    if gold.kind == "links":
        return _from_links(block, links)
    return _from_chunks(block, links, gold)


def _matrices(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """Nothing aligned, and no relation known."""
    return np.zeros((rows, columns), np.int8), np.full((rows, columns), UNKNOWN, np.int8)


def _from_links(block: Block, links: WordLinks) -> Targets:
    """A node pair is right if a link lies inside it and none crosses its border."""
    source, target = block
    linked, related_links = _matrices(len(source.words), len(target.words))
    for (i, j), label in links.items():
        linked[i, j] = 1
        related_links[i, j] = label == "related"
    one_to_one = (linked.sum(1)[:, None] == 1) & (linked.sum(0) == 1)
    for i, j in links:
        values = source.lexicon.number(source.words[i]), target.lexicon.number(target.words[j])
        if one_to_one[i, j] and None not in values and values[0] != values[1]:
            related_links[i, j] = 1
    # Content differs where a link says so, or where a content word has no link.
    differs = [
        side.membership @ ((related_links == 1).any(axis) | (content & ~linked.any(axis)))
        for side, axis in ((source, 1), (target, 0))
        for content in [np.array([side.lexicon.is_content(word) for word in side.words])]
    ]
    pairs, related_pairs = _matrices(len(source.tree), len(target.tree))
    for left, right in chains_by_links(source.tree, target.tree, links):
        pairs[np.ix_(left, right)] = 1
        related_pairs[np.ix_(left, right)] = differs[0][left, None] | differs[1][right]
    return Targets(pairs, related_pairs, linked, related_links)


def _from_chunks(block: Block[Part], links: WordLinks, gold: GoldPair) -> Targets:
    """Chunks pair as labelled. Words pair as far as the chunks tell."""
    linked, related_links = _links_within_chunks(block, links)
    trees = [part.text.tree for part in block]
    pairs, related_pairs = _matrices(*map(len, trees))
    pairs[np.ix_(trees[0].roots, trees[1].roots)] = UNKNOWN if links else 0
    inner = [np.flatnonzero((t.widths == 1) & ~np.isin(t.parents, t.roots)) for t in trees]
    cells = np.ix_(trees[0].starts[inner[0]], trees[1].starts[inner[1]])
    pairs[np.ix_(*inner)], related_pairs[np.ix_(*inner)] = linked[cells], related_links[cells]
    for cell, relation in _labelled_cells(block, gold):
        pairs[cell], related_pairs[cell] = 1, relation == "related"
    return Targets(pairs, related_pairs, linked, related_links, _CHUNK_WEIGHT)


def _from_phrases(block: Block[Part], gold: GoldPair) -> Targets:
    """Each node pair gets the share of annotators who gave it. Nothing is known of links."""
    source, target = (part.text for part in block)
    pairs, related_pairs = _matrices(len(source.tree), len(target.tree))
    for cell, _ in _labelled_cells(block, gold):
        pairs[cell] += 1
    annotators = len({phrases.annotator for phrases in gold.phrases}) or 1
    unknown = _matrices(len(source.words), len(target.words))[1]
    return Targets(pairs.clip(max=annotators) / annotators, related_pairs, unknown, unknown)


def _labelled_cells(block: Block[Part], gold: GoldPair) -> Iterator[tuple[tuple[int, int], str]]:
    """The node pairs that were labelled, with their relation. Of a chain, the outermost node."""
    left, right = (
        {a.words.token_range(a.tree.starts[n], a.tree.ends[n]): n for n in range(len(a.tree))}
        for a in (block.source.text, block.target.text)
    )
    for phrases in gold.phrases:
        if phrases.source in left and phrases.target in right:
            yield (left[phrases.source], right[phrases.target]), phrases.relation


def _links_within_chunks(block: Block, links: WordLinks) -> tuple[np.ndarray, np.ndarray]:
    """Equal words are linked, and so are two words that are all that is left. Others may be."""
    source, target = block.source.words, block.target.words
    linked, related = _matrices(len(source), len(target))
    open_cells = np.zeros(linked.shape, bool)
    for i, j in links:
        open_cells[i, j] = True
    same = open_cells & np.equal.outer(np.array(source, object), np.array(target, object))
    linked[same] = UNKNOWN
    linked[same & (same.sum(1)[:, None] == 1) & (same.sum(0) == 1)] = 1
    open_cells &= ~same.any(1)[:, None] & ~same.any(0)
    linked[open_cells] = UNKNOWN
    for i, j in np.argwhere(open_cells).tolist():
        alone = open_cells[i].sum() == open_cells[:, j].sum() == 1
        if alone and all(
            s.lexicon.is_content(s.words[n]) for s, n in zip(block, (i, j), strict=True)
        ):
            linked[i, j], related[i, j] = 1, links[i, j] == "related"
        elif links[i, j] == "paraphrase":
            related[i, j] = 0
    return linked, related
