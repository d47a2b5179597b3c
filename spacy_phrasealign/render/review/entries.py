"""One entry for each clause that differs, for each new column, and for each edit that recurs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...alignment import Alignment
from ...text.tables import column_under
from ..marks import Mark, counted
from ..translation import marks_to_review
from .clauses import Clause, Clauses
from .excerpts import Excerpt, Run
from .findings import Finding, findings_of
from .lines import Atom, Line, lines_of
from .recurring import recurring_edits

State = Literal["changed", "unsure", "cleared", "unchecked"]
Spot = tuple[Line, Atom]

_HEADINGS: dict[State, str] = {
    "changed": "Changed",
    "unsure": "May have changed",
    "unchecked": "Edited",
    "cleared": "Cleared as the same",
}
_OF_STRUCTURE = "placement", "reference"
_OF_VALUES = "number", "unit", "date"
_OF_SMALL_WORDS = "negation", "modality", "quantifier", "opposite"
_RENUMBERED = "Renumbered"
_MAX_TOLD_WORDS = 7


class Entry(NamedTuple):
    """place: in the document's own terms. It may be empty.

    at, first_edit: the side and the token where it starts, and where it first differs.
    details: the findings that say more than the marks in `text` do.
    text: a list of runs for each paragraph.
    times, places: of an edit that recurs.
    """

    state: State
    place: str
    at: tuple[int, int]
    first_edit: tuple[int, int]
    findings: list[Finding]
    details: list[Finding]
    text: list[list[Run]]
    times: int = 1
    places: Sequence[str] = ()

    @property
    def kinds(self) -> list[str]:
        """A kind that is sure is not also given as a doubt."""
        found = dict.fromkeys(own.kind for own in self.findings)
        return [kind for kind in found if not (kind[-1] == "?" and kind[:-1] in found)]

    @property
    def score(self) -> float:
        return max((own.difference.score for own in self.findings), default=0.0)


@dataclass
class _Gathered:
    """What will be an entry. One that runs across clauses has a `title` and its `spots`."""

    title: str = ""
    spots: Sequence[Spot] = ()
    recurs: bool = False
    lines: set[Line] = field(default_factory=set)
    findings: list[Finding] = field(default_factory=list)

    @property
    def in_order(self) -> list[Line]:
        return _in_order({*self.lines, *(line for line, _ in self.spots)})


def entries_of(alignment: Alignment, marks: Sequence[Mark] | None = None) -> list[Entry]:
    """The changes, then the doubts, then the rest, each in the order of the document."""
    review = _Review(alignment, marks_to_review(alignment) if marks is None else marks)
    entries = map(review.entry, sorted(review.gather(), key=lambda own: own.in_order[0].rank))
    return sorted(entries, key=lambda entry: list(_HEADINGS).index(entry.state))


def heading_of(entries: Sequence[Entry]) -> str:
    """For all that are of one state."""
    return f"{_HEADINGS[entries[0].state]}: {counted(len(entries), 'entry', 'entries')}"


class _Review:
    def __init__(self, alignment: Alignment, marks: Sequence[Mark]):
        self.texts, self.is_checked = alignment.texts, alignment.verdict is not None
        self.findings, self.clauses = findings_of(alignment), Clauses(alignment)
        self.lines = lines_of(alignment, marks, self.clauses)
        self._of_clause: dict[Clause, list[Line]] = {}
        self._at: list[dict[int, Spot]] = [{}, {}]
        for line in self.lines:
            self._of_clause.setdefault(line.clause, []).append(line)
            for atom in line.atoms:
                self._at[atom.side].update(dict.fromkeys(range(*atom.tokens), (line, atom)))
                if atom.mark.paired and atom.mark.look != "kept":
                    self._at[0].update(dict.fromkeys(range(*atom.mark.on(0)), (line, atom)))

    def gather(self) -> list[_Gathered]:
        edits = recurring_edits(self.texts, self.lines).items()
        across = [*self._columns(), *(_Gathered(*own, recurs=True) for own in edits)]
        across.append(_Gathered(_RENUMBERED, list(self._new_numbers())))
        owners = {atom: own for own in reversed(across) for _, atom in own.spots}
        across = [own for own in across if any(owners[atom] is own for _, atom in own.spots)]
        by_clause: dict[Clause, _Gathered] = {}
        for finding in self.findings:
            spots = self._spots(finding)
            homes = [owners.get(a) for _, a in spots if a.mark.look != "kept" and not a.is_number]
            home = homes[0] if homes and all(homes) else None
            if home is None or finding.difference.kind in (*_OF_STRUCTURE, "swap"):
                lines = [line for line, _ in spots] or [self._nearest(finding)]
                home = by_clause.setdefault(lines[0].clause, _Gathered())
                home.lines.update(lines)
            home.findings.append(finding)
        listed = {line for own in by_clause.values() for line in own.lines}
        for line in self.lines:
            if line not in listed and any(_is_news(a) and a not in owners for a in line.atoms):
                by_clause.setdefault(line.clause, _Gathered()).lines.add(line)
        return [*across, *by_clause.values()]

    def entry(self, own: _Gathered) -> Entry:
        lines, findings = own.in_order, own.findings
        clause, state = lines[0].clause, self._state(findings)
        near = [*lines, *self._of_clause[clause]]
        first = next((a for line in near for a in line.atoms if a.side), lines[0].atoms[0])
        edits = [atom for line in lines for atom in line.atoms if atom.differs]
        edit = min(edits, key=lambda atom: atom.is_number, default=first)
        at = [(atom.side, atom.tokens[0]) for atom in (first, edit)]
        listed = {atom for finding in findings for _, atom in self._spots(finding)}
        if own.title:
            return self._across(
                own, Entry(state, own.title, at[0], at[1], findings, [], []), listed
            )
        whole, place = _in_order({*near}), self.clauses.place(clause)
        if set().union(*(line.moves for line in whole)) == {True}:
            place = f"{place}, moved" if place else "Moved"
        details = {(f.kind, f.says): f for f in findings if self._needs_telling(f)}
        named = [clause, (0, self.clauses.former.get(clause[1], -1) if clause[0] else -1)]
        text = Excerpt(self.texts, listed, named).of(whole, lines)
        return Entry(state, place, at[0], at[1], findings, list(details.values()), text)

    def _across(self, own: _Gathered, entry: Entry, listed: set[Atom]) -> Entry:
        lines, excerpt = own.in_order, Excerpt(self.texts, listed)
        if own.title == _RENUMBERED:
            places = dict.fromkeys(self.clauses.place(line.clause) for line in lines)
            has_numbers = any(
                self.texts[own.side].outline.blocks[own.block].number for own in lines
            )
            title = (
                f"{own.title if has_numbers else 'Nested otherwise'}, {counted(len(lines), 'time')}"
            )
            return entry._replace(place=title, times=len(lines), places=list(filter(None, places)))
        if own.recurs:
            count = len(own.spots)
            places = dict.fromkeys(
                self.clauses.names[side].place(n) for side, n in (line.clause for line in lines)
            )
            title = f"{own.title}, {counted(count, 'time')}"
            entry = entry._replace(place=title, times=count, places=list(filter(None, places)))
            # A term means the same wherever it stands. A number, a "not" or a cell does not.
            kinds = {finding.difference.kind for finding in own.findings}
            in_cells = any(atom.column is not None for _, atom in own.spots)
            if kinds.isdisjoint(_OF_VALUES + _OF_SMALL_WORDS) and not in_cells:
                lines = [min(lines, key=lambda line: sum(atom.differs for atom in line.atoms))]
        return entry._replace(text=[part for line in lines for part in excerpt.of([line], [line])])

    def _spots(self, finding: Finding) -> list[Spot]:
        """Those of the new text first."""
        old, new = finding.difference.ranges
        found = [*map(self._at[1].get, range(*new)), *map(self._at[0].get, range(*old))]
        return list(filter(None, dict.fromkeys(found)))

    def _nearest(self, finding: Finding) -> Line:
        token = finding.difference.ranges[1][0]
        before = max((t for t in self._at[1] if t <= token), default=None)
        return self.lines[0] if before is None else self._at[1][before][0]

    def _columns(self) -> Iterator[_Gathered]:
        """Those that only one version has, in the rows that both have."""
        for (ranges, kind, _), _, says in self.findings:
            side = int(kind == "added")
            cells = (
                column_under(self.texts[side], ranges[side]) if kind in ("added", "dropped") else ()
            )
            found = (self._at[side].get(token) for cell in cells for token in range(*cell))
            if spots := [own for own in dict.fromkeys(found) if own and own[0].moves]:
                table = self.clauses.names[1].section(spots[0][0].block)
                yield _Gathered(f"{table} › {says}" if table else says[0].upper() + says[1:], spots)

    def _new_numbers(self) -> Iterator[Spot]:
        for line in (own for own in self.lines if own.moves):
            yield from ((line, a) for a in line.atoms if a.is_number and a.mark.look != "kept")

    def _needs_telling(self, finding: Finding) -> bool:
        kind, atoms = finding.difference.kind, [atom for _, atom in self._spots(finding)]
        is_seen = any(atom.mark.look not in ("kept", "form") or atom.mark.move for atom in atoms)
        is_short = len(finding.says.split()) <= _MAX_TOLD_WORDS
        if kind in _OF_STRUCTURE + _OF_VALUES or not is_seen or finding.is_unread:
            return True
        return is_short and kind in _OF_SMALL_WORDS

    def _state(self, findings: Iterable[Finding]) -> State:
        if not (changes := [own.difference.is_change for own in findings]):
            return "cleared" if self.is_checked else "unchecked"
        return "changed" if any(changes) else "unsure"


def _is_news(atom: Atom) -> bool:
    """A number that stayed seems to move if its item was renumbered."""
    return atom.differs and not (atom.is_number and atom.mark.look == "kept")


def _in_order(lines: Iterable[Line]) -> list[Line]:
    return sorted(lines, key=lambda line: line.rank)
