"""The links, arcs and pairs of text that did not change. They are certain, and need no model."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.rows import PairRow
from ..text.analysed import AnalysedText, Texts
from ..text.ranges import Link, Range, Ranges
from ..text.spelling import same_spelling
from ..text.tree import chains_by_links


def links_of_copies(texts: Sequence[AnalysedText], copy: Ranges) -> list[Link]:
    """`copy` is in words, and the links in tokens."""
    source, target = (text.words.tokens for text in texts)
    return [(int(source[i]), int(target[j])) for i, j in _word_links(texts, copy)]


def arcs_of_copies(texts: Sequence[AnalysedText], links: Sequence[Link]) -> list[Link]:
    source, target = (text.doc for text in texts)
    linked, found = set(links), {}
    for i, j in links:
        heads = source[i].head.i, target[j].head.i
        if heads in linked and heads[0] != i and heads[1] != j and j not in found:
            found[j] = i
    return list({i: j for j, i in found.items()}.items())


def pairs_of_copies(
    alignment: Alignment, texts: Texts, copies: Sequence[Ranges]
) -> Iterator[PairRow]:
    """Nested as the trees of `texts` are, or for the joint aligner word by word."""
    flat = alignment.optimal is not None
    for copy in copies:
        trees = [text.tree.select([own]) for text, own in zip(texts, copy, strict=True)]
        links = [(i - copy[0][0], j - copy[1][0]) for i, j in _word_links(texts, copy)]
        for chains in chains_by_links(trees[0], trees[1], links):
            for nodes in zip(*chains, strict=False):
                if flat and min(t.widths[n] for t, n in zip(trees, nodes, strict=True)) > 1:
                    continue
                source, target = (
                    text.words.token_range(shift + tree.starts[node], shift + tree.ends[node])
                    for text, tree, node, (shift, _) in zip(texts, trees, nodes, copy, strict=True)
                )
                labels = trees[0].labels[nodes[0]], trees[1].labels[nodes[1]]
                relation = alignment.relations.of((source, target))
                yield PairRow((source, target), labels, 1.0, True, relation)


def mend_broken_words(draft: Draft) -> None:
    """In a changed sentence, link all of a word that a line's end broke to all of its copy."""
    for side, text in enumerate(draft.texts):
        words, other = text.words, draft.texts[1 - side].words
        if not words.broken:
            continue
        step = -1 if side else 1
        terms = [_terms_by_token(own) for own in draft.texts[::step]]
        for link in list(draft.links):
            own, partner = terms[0][link[side]], terms[1][link[1 - side]]
            if not words.broken.isdisjoint(range(*own)) and same_spelling(
                words.spelling(*own), other.spelling(*partner)
            ):
                tokens = words.tokens[slice(*own)].tolist(), other.tokens[slice(*partner)].tolist()
                draft.links.update(dict.fromkeys(product(*tokens[::step]), 1.0))  # type: ignore[arg-type]


def _terms_by_token(text: AnalysedText) -> dict[int, Range]:
    terms = pairwise(text.words.term_bounds(*text.word_range))
    return {int(text.words.tokens[word]): term for term in terms for word in range(*term)}


def _word_links(texts: Sequence[AnalysedText], copy: Ranges) -> Iterator[Link]:
    source, target = (text.words for text in texts)
    left, right = (range(*own) for own in copy)
    if (
        len(left) == len(right)
        and source.broken.isdisjoint(left)
        and target.broken.isdisjoint(right)
    ):
        yield from zip(left, right, strict=True)
        return
    terms = pairwise(source.term_bounds(*copy[0])), pairwise(target.term_bounds(*copy[1]))
    for (a, b), (c, d) in zip(*terms, strict=True):
        if source.folded[a:b] == target.folded[c:d]:
            yield from zip(range(a, b), range(c, d), strict=True)
        else:
            yield from product(range(a, b), range(c, d))
