"""A pair of texts as it lies before the networks, and the differences that their scores make."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.index import AlignmentIndex
from ..alignment.relation import Relations
from ..alignment.rows import Chances, Difference, Kind, LinkRow, PairRow
from ..text.ranges import Ranges
from .evidence import features
from .kinds import kind_of, mirrored
from .matches import Matching, is_silent
from .passages import Passage, changed_passages
from .suspects import Suspect, conflicts, find_suspects


class Item(NamedTuple):
    """A suspect for the networks to judge."""

    matching: Matching
    suspect: Suspect
    features: list[float]


@dataclass(frozen=True, eq=False)
class Case:
    """`certain` needs no judging: values that differ, and whole sentences that one text lacks.

    The networks know English. Passages in any other language are `foreign`, and have no items.
    """

    draft: Draft
    items: list[Item]
    certain: list[Difference]
    foreign: list[Matching]

    @classmethod
    def of(cls, draft: Draft) -> "Case":
        case = cls(draft, [], [], [])
        for passage in changed_passages(draft):
            if passage.is_one_sided:
                case.certain.extend(case._whole(passage))
                continue
            matching = Matching(passage)
            if not case.is_english:
                case.foreign.append(matching)
            suspects = find_suspects(matching) if case.is_english else conflicts(matching)
            open_ones = [suspect for suspect in suspects if not suspect.conflict]
            case.certain.extend(case._difference(matching, s, 1.0) for s in suspects if s.conflict)
            for suspect, row in zip(open_ones, features(matching, open_ones), strict=True):
                case.items.append(Item(matching, suspect, row))
        return case

    @property
    def is_english(self) -> bool:
        return all(text.words.lexicon.is_english for text in self.draft.texts)

    def differences(self, scores: Iterable[float]) -> list[Difference]:
        """All of them, given the chance of a change for each item."""
        return self.certain + [
            self._difference(matching, suspect, score)
            for (matching, suspect, _), score in zip(self.items, scores, strict=True)
            if score > 0.5
        ]

    def ranges(self, matching: Matching, suspect: Suspect) -> Ranges:
        """A suspect's tokens in the source and in the target."""
        old, new = (s.token_range(*e) for s, e in zip(matching.sides, suspect.extents, strict=True))
        return self.draft.reorder(old, new)

    def kind(self, kind: Kind) -> Kind:
        return mirrored(kind) if self.draft.reversed else kind

    def _difference(self, matching: Matching, suspect: Suspect, score: float) -> Difference:
        return Difference(
            self.ranges(matching, suspect), self.kind(kind_of(matching, suspect)), score
        )

    def _whole(self, passage: Passage) -> Iterator[Difference]:
        old, new = passage.sides
        if not all(map(is_silent, old.words + new.words)):
            ranges = self.draft.reorder(old.sentences[0], new.sentences[0])
            yield Difference(ranges, self.kind("dropped" if old.words else "added"), 1.0)


def with_differences(
    draft: Draft, differences: Sequence[Difference], chances: Chances | None = None
) -> Alignment:
    relations = Relations(AlignmentIndex(draft.texts, [], []), differences)
    pairs = [PairRow(*row, relations.of(row[0])) for row in draft.pairs]
    links = [
        LinkRow((i, j), score, relations.of(((i, i + 1), (j, j + 1))) == "related")
        for (i, j), score in draft.links.items()
    ]
    return Alignment(draft.parts(pairs, links)._replace(differences=differences, chances=chances))
