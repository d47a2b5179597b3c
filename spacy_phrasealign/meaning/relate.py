"""From a draft and the places where its meaning differs, to an Alignment."""

from collections.abc import Sequence

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.index import AlignmentIndex
from ..alignment.relation import Relations
from ..alignment.rows import Chances, Difference, LinkRow, PairRow


def with_differences(
    draft: Draft, differences: Sequence[Difference], chances: Chances | None = None
) -> Alignment:
    relations = Relations(AlignmentIndex(draft.texts, [], []), differences)
    pairs = [PairRow(*row, relations.of(row[0])) for row in draft.pairs]
    links = [
        LinkRow((i, j), score, relations.of(((i, i + 1), (j, j + 1))) == "related")
        for (i, j), score in draft.links.items()
    ]
    more = differences, chances, draft.faint_links
    return Alignment(draft.texts, pairs, links, draft.arcs, draft.optimal, *more)
