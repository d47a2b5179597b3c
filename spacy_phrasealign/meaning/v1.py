"""Relate for models without a relation head: by the scorer's doubts, and the word lists."""

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.index import AlignmentIndex
from ..alignment.relation import Relations
from ..alignment.rows import LinkRow, PairRow
from ..text.ranges import Link


def relate_v1(draft: Draft) -> Alignment:
    differing = {link for link in draft.link_doubts if _differs(draft, link)} | _lost_negations(
        draft
    )
    links = [LinkRow(link, score, link in differing) for link, score in draft.links.items()]
    index = AlignmentIndex(draft.texts, [], links)
    doubted = [r for r, doubt in draft.pair_doubts if doubt > 0.5 and not index.same_words(r)]
    relations = Relations(index, None, doubted)
    pairs = [PairRow(*row, relations.of(row[0], paired=True)) for row in draft.pairs]
    return Alignment(draft.parts(pairs, links))


def _differs(draft: Draft, link: Link) -> bool:
    """The lexicon's word stands: training shows listed words and numbers mostly as contrasts."""
    source, target = draft.texts
    old, new, lexicon = source.folded[link[0]], target.folded[link[1]], source.words.lexicon
    if old == new or new in lexicon.synonyms(old):
        return False
    if None not in (values := (lexicon.number(old), target.words.lexicon.number(new))):
        return values[0] != values[1]
    return new in lexicon.contrasts(old) or draft.link_doubts[link] > 0.5


def _lost_negations(draft: Draft) -> set[Link]:
    """The links from a negation that no partner can stand for."""
    lost: set[Link] = set()
    for side, (own, other) in enumerate((draft.texts, draft.texts[::-1])):
        denials: dict[int, list[Link]] = {}
        for link in draft.link_doubts:
            if own.folded[link[side]] in own.words.lexicon.negations:
                denials.setdefault(link[side], []).append(link)
        for links in denials.values():
            if {other.folded[link[1 - side]] for link in links} <= other.words.lexicon.affirmatives:
                lost.update(links)
    return lost
