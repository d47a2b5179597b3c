"""A pair of texts as it lies before the networks, and the differences that their scores make."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ..alignment import Alignment
from ..alignment.draft import Draft
from ..alignment.index import AlignmentIndex
from ..alignment.relation import Relations
from ..alignment.rows import UNSURE, Chances, Difference, Kind, LinkRow, PairRow, Parts
from ..text.analysed import same_language
from ..text.notation import UNREAD
from ..text.ranges import Ranges, single, touch
from .evidence import features
from .kinds import MIRRORED, kind_of
from .matches import Matching, Words, is_silent
from .passages import Passage, changed_passages
from .scope import changed_relatives
from .signs import changed_capitals, changed_signs, has_note_mark
from .surroundings import surroundings_of
from .suspects import Suspect, find_suspects
from .unread import is_unreadable


class Item(NamedTuple):
    """A suspect for the networks to judge."""

    matching: Matching
    suspect: Suspect
    features: list[float]


@dataclass(frozen=True, eq=False)
class Case:
    """`certain` is for no network: values that differ, whole sentences that one text lacks, and
    what lies in structure, in code or in a picture. `capitals` count only in a check.

    The networks know English. In any other language the items have no features.
    """

    draft: Draft
    items: list[Item]
    certain: list[Difference]
    capitals: list[Difference]

    @classmethod
    def of(cls, draft: Draft) -> "Case":
        around = surroundings_of(draft)
        case = cls(draft, [], around.differences, [])
        for passage in changed_passages(draft, around.settled):
            if all(side.tokens for side in passage.sides):
                case._add(Matching(passage))
            else:
                case.certain.extend(case._whole(passage))
        return case

    def _add(self, matching: Matching) -> None:
        open_ones = []
        for suspect in find_suspects(matching):
            if suspect.conflict:
                self.certain.append(self._difference(matching, suspect, 1.0))
            elif is_unreadable(matching, suspect):
                ranges = self.ranges(matching, suspect)
                self.certain.append(Difference(ranges, "different", UNSURE))
            else:
                open_ones.append(suspect)
        rows = features(matching, open_ones) if self.is_english else [[]] * len(open_ones)
        self.items.extend(map(partial(Item, matching), open_ones, rows))

        def doubts(places: Iterable[Words]) -> Iterator[Difference]:
            for words in places if same_language(self.draft.texts) else ():
                ranges = self.ranges(matching, Suspect("replacement", words))
                yield Difference(ranges, "different", UNSURE)

        self.certain.extend(doubts([*changed_signs(matching), *changed_relatives(matching)]))
        self.capitals.extend(doubts(changed_capitals(matching)))

    @property
    def is_english(self) -> bool:
        return all(text.words.lexicon.is_english for text in self.draft.texts)

    @property
    def passages(self) -> list[tuple[Matching, list[Suspect]]]:
        """The items, by their passages."""
        runs = groupby(self.items, lambda item: item.matching)
        return [(matching, [item.suspect for item in own]) for matching, own in runs]

    def differences(self, scores: Mapping[Suspect, float], doubt: float = 0) -> list[Difference]:
        """Given the chances of a change. Under `doubt` one is cleared, and without any unsure."""
        return self.certain + [
            self._difference(matching, suspect, score if score > 0.5 else min(score, UNSURE))
            for matching, suspect, _ in self.items
            if (score := scores.get(suspect, UNSURE)) >= doubt
        ]

    def ranges(self, matching: Matching, suspect: Suspect) -> Ranges:
        """A suspect's tokens in the source and in the target."""
        old, new = (s.token_range(*e) for s, e in zip(matching.sides, suspect.extents, strict=True))
        return self.draft.reorder(old, new)

    def items_at(self, place: Ranges) -> list[int]:
        return [n for n, item in enumerate(self.items) if touch(self.ranges(*item[:2]), place)]

    def _difference(self, matching: Matching, suspect: Suspect, score: float) -> Difference:
        kind = kind_of(matching, suspect)
        kind = MIRRORED.get(kind, kind) if self.draft.reversed else kind
        return Difference(self.ranges(matching, suspect), kind, score)

    def _whole(self, passage: Passage) -> Iterator[Difference]:
        old, new = self.draft.reorder(*passage.sides)
        own, ranges = old if old.words else new, (old.sentences[0], new.sentences[0])
        kind: Kind = "dropped" if old.words else "added"
        if not all(map(is_silent, own.words)):
            yield Difference(ranges, kind, UNSURE if UNREAD.fullmatch(own.string()) else 1.0)
        elif "*" in own.words:
            block = own.text.outline.text[own.block.start : own.block.end]
            if has_note_mark(block) and any(map(str.isalnum, block)):
                yield Difference(ranges, kind, UNSURE)


def with_differences(
    draft: Draft, differences: Sequence[Difference], chances: Chances | None = None
) -> Alignment:
    relation_of = Relations(AlignmentIndex(draft.texts, [], []), differences).of
    pairs = [PairRow(*row, relation_of(row[0])) for row in draft.pairs]
    links = [LinkRow(at, p, relation_of(single(*at)) == "related") for at, p in draft.links.items()]
    found = differences, chances, draft.faint_links, draft.groups
    return Alignment(Parts(draft.texts, pairs, links, draft.arcs, draft.optimal, *found))
