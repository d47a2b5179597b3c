"""The smallest stretches that belong together: runs of kept words, and linked rewordings."""

from collections.abc import Iterator

from rapidfuzz.distance import Indel

from ...forms import is_punctuation
from ...text.ranges import Link, Ranges, apart, hull, runs_of, single
from ..rows import Kind
from .terms import TermPair
from .unit import Unit, mark_moves, moved_runs

# Links that are further apart than this do not make one rewording.
_MAX_GAP = 2
# A less sure link makes a rewording, but does not widen one.
_MIN_WIDENING_SCORE = 0.6
_MAX_LINKLESS_WORDS = 4
_NEIGHBOUR_BONUS = 0.3
_MAX_STRAY_RUN = 3


class Units:
    """`owners` has, for each side, the unit of each term that is in one."""

    def __init__(self, pair: TermPair):
        self.pair = pair
        self.owners: tuple[dict[int, Unit], ...] = {}, {}
        self._add_differences()
        self._add_kept_links()
        self._add_other_links()
        self._add_linkless_pairs()
        self._settle()
        self._add_unlinked_copies()
        self._settle()

    def ordered(self) -> list[Unit]:
        return sorted(set(self.owners[0].values()), key=lambda unit: unit.ranges)

    def within(self, ranges: Ranges) -> list[Unit]:
        """The units that have a term in these ranges."""
        found = (self.owners[side].get(term) for side in (0, 1) for term in range(*ranges[side]))
        return list(filter(None, dict.fromkeys(found)))

    def claim(self, unit: Unit) -> None:
        for owners, terms in zip(self.owners, unit.ranges, strict=True):
            owners.update(dict.fromkeys(range(*terms), unit))

    def release(self, unit: Unit) -> None:
        for owners, terms in zip(self.owners, unit.ranges, strict=True):
            for term in range(*terms):
                del owners[term]

    def links_in(self, ranges: Ranges) -> list[Link]:
        (start, end), (first, last) = ranges
        partners = self.pair.partners[0]
        return [(i, j) for i in range(start, end) for j in partners.get(i, ()) if first <= j < last]

    def _add_differences(self) -> None:
        """Words that took each other's place and changed the meaning are one replacement."""
        for difference in self.pair.relations.differences or ():
            ranges = self.pair.covering(difference.ranges)
            if (
                difference.is_change
                and self._is_in_words(difference.kind, ranges)
                and self._is_anchored(ranges)
            ):
                while (whole := hull([ranges, *(u.ranges for u in self.within(ranges))])) != ranges:
                    ranges = whole
                self.claim(Unit(ranges, differs=True))

    def _is_in_words(self, kind: Kind, ranges: Ranges) -> bool:
        """Not if they only stand elsewhere, point elsewhere, or were struck out."""
        old, new = (t.spellings[a:b] for t, (a, b) in zip(self.pair.sides, ranges, strict=True))
        has_stayed = old == new and kind in ("reference", "added", "dropped")
        return kind not in ("swap", "placement") and not has_stayed

    def _is_anchored(self, ranges: Ranges) -> bool:
        """Not if a side is empty, or if the two sentences share no word: those are unrelated."""
        if any(start == end for start, end in ranges):
            return False
        source, target = self.pair.sides
        if ranges[0][0] in source.in_cells and ranges[1][0] in target.in_cells:
            return True
        around = source.sentences[ranges[0][0]], target.sentences[ranges[1][0]]
        links = self.links_in(hull([ranges, around]))
        return any(not is_punctuation(source.spellings[i]) for i, _ in links)

    def _add_kept_links(self) -> None:
        """Of a word's links to copies of itself, the one in the longest run wins."""
        pair = self.pair

        def worth(link: Link) -> float:
            i, j = link
            beside = sum(pair.same(i + step, j + step) for step in (-1, 1))
            return pair.links[link] + _NEIGHBOUR_BONUS * beside

        for i, j in sorted((link for link in pair.links if pair.same(*link)), key=worth)[::-1]:
            if i not in self.owners[0] and j not in self.owners[1]:
                self.claim(Unit(single(i, j), kept=True))

    def _add_other_links(self) -> None:
        """Grow units from the surest link down. A link that would swallow others is left out."""
        surest = sorted(self.pair.links, key=lambda link: -self.pair.links[link])
        pending = [link for link in surest if not self.within(single(*link))]
        open_terms = [{link[side] for link in pending} for side in (0, 1)]
        while True:
            refused = [link for link in pending if not self._absorb(link, open_terms)]
            if len(refused) == len(pending):
                return
            pending = refused

    def _absorb(self, link: Link, open_terms: list[set[int]]) -> bool:
        parts = [single(*link), *(unit.ranges for unit in self.within(single(*link)))]
        if len(parts) > 1 and self.pair.links[link] < _MIN_WIDENING_SCORE:
            return False
        whole = hull(parts)
        for side, (start, end) in enumerate(whole):
            gained = set(range(start, end)).difference(*(range(*part[side]) for part in parts))
            if len(gained) > _MAX_GAP or any(
                term in open_terms[side] or term in self.owners[side] for term in gained
            ):
                return False
        self.claim(Unit(whole))
        return True

    def _add_linkless_pairs(self) -> None:
        rows = self.pair.relations.index.pairs
        short = [r.ranges for r in rows if max(b - a for a, b in r.ranges) <= _MAX_LINKLESS_WORDS]
        paired = sorted(map(self.pair.covering, short))
        for ranges in sorted(paired, key=lambda ranges: sum(b - a for a, b in ranges)):
            if not self.within(ranges):
                (a, b), (c, d) = ranges
                self.claim(Unit(ranges, kept=b - a == d - c == 1 and self.pair.same(a, c)))

    def _add_unlinked_copies(self) -> None:
        """What a plain diff would keep between the units, in sentences that have any."""
        source, target = self.pair.sides
        for (a, b), (c, d) in self.gaps():
            blocks = Indel.opcodes(source.spellings[a:b], target.spellings[c:d])
            for block in blocks.as_matching_blocks():
                for link in ((a + block.a + n, c + block.b + n) for n in range(block.size)):
                    if self.pair.one_language or is_punctuation(source.spellings[link[0]]):
                        self.claim(Unit(single(*link), kept=True))

    def gaps(self) -> Iterator[Ranges]:
        """Free terms that face each other, just before or just after a unit."""
        found = []
        for unit in self.ordered():
            for step in (-1, 1):
                first, second = (self.free_beside(unit.ranges, side, step) for side in (0, 1))
                found.append((first, second))
        facing = [gap for gap in found if all(start < end for start, end in gap)]
        return apart(sorted(facing, key=lambda gap: sum(b - a for a, b in gap)), lambda gap: gap)

    def free_beside(self, ranges: Ranges, side: int, step: int) -> tuple[int, int]:
        """The terms in no unit that lie just before (-1) or after (1), in the same sentence."""
        start, end = ranges[side]
        first, last = self.pair.sides[side].sentences[start if step < 0 else end - 1]
        edge = term = start - 1 if step < 0 else end
        while first <= term < last and term not in self.owners[side]:
            term += step
        return (term + 1, edge + 1) if step < 0 else (edge, term)

    def _settle(self) -> None:
        """Join kept words, and let go of what moved without content."""
        self._join_kept()
        ordered = self.ordered()
        for unit in ordered:
            unit.firm = self._is_firm(unit)
        mark_moves(self.pair, ordered)
        for run in moved_runs(ordered):
            if not any(unit.differs or (unit.firm and self._has_content(unit)) for unit in run):
                for unit in run:
                    self.release(unit)

    def _has_content(self, unit: Unit) -> bool:
        return all(
            any(terms.is_content[start:end])
            for terms, (start, end) in zip(self.pair.sides, unit.ranges, strict=True)
        )

    def _join_kept(self) -> None:
        def goes_on(run: list[Unit], unit: Unit) -> bool:
            return unit.kept and run[-1].kept and unit.follows(run[-1])

        for run in runs_of(self.ordered(), goes_on):
            if len(run) > 1:
                self.claim(Unit(hull([run[0].ranges, run[-1].ranges]), kept=True))

    def _is_firm(self, unit: Unit) -> bool:
        source, target = self.pair.sides
        start, end = unit.ranges[0]
        if unit.differs or (unit.kept and end - start > _MAX_STRAY_RUN):
            return True
        sentences = source.sentences[start:end]
        if unit.kept and any(start <= first and last <= end for first, last in sentences):
            return True
        links = self.links_in(unit.ranges)
        return any(source.is_content[i] and target.is_content[j] for i, j in links)
