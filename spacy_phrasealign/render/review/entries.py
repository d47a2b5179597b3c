"""One entry for each clause that differs, and one for each edit that recurs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...alignment import Alignment
from ...text.tables import column_under
from ..marks import Mark, counted, marks_of
from .clauses import Clause, Clauses
from .excerpts import Run, excerpt
from .findings import VAGUE, Finding, findings_of
from .lines import Atom, Line, lines_of, wording

State = Literal["changed", "unsure", "cleared", "unchecked"]

_STATES: tuple[State, ...] = "changed", "unsure", "unchecked", "cleared"
_MIN_RECURRENCES = 3
_MAX_RECURRING_WORDS = 6


class Entry(NamedTuple):
    """place: in the document's own terms. It may be empty.

    at: the side and the token where it starts.
    details: the findings that say more than the marks in `text` do.
    text: a list of runs for each paragraph.
    """

    state: State
    place: str
    at: tuple[int, int]
    findings: list[Finding]
    details: list[Finding]
    text: list[list[Run]]
    count: int = 1

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(own.kind for own in self.findings))

    @property
    def score(self) -> float:
        return max((own.difference.score for own in self.findings), default=0.0)


@dataclass
class _Gathered:
    """What will be an entry. `title` is set for what is no clause."""

    title: str = ""
    lines: dict[Line, None] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    marks: set[Mark] = field(default_factory=set)
    is_column: bool = False


def entries_of(alignment: Alignment, marks: Sequence[Mark] | None = None) -> list[Entry]:
    """The changes, then the doubts, then the rest, each in the order of the document."""
    return _Review(alignment, marks_of(alignment) if marks is None else marks).entries()


class _Review:
    def __init__(self, alignment: Alignment, marks: Sequence[Mark]):
        self.texts, self.is_checked = alignment.texts, alignment.verdict is not None
        self.findings, self.clauses = findings_of(alignment), Clauses(alignment)
        self.lines = lines_of(alignment, marks, self.clauses)
        self.rank = {line: n for n, line in enumerate(self.lines)}
        self._of_clause: dict[Clause, list[Line]] = {}
        self._at: list[dict[int, tuple[Line, Atom]]] = [{}, {}]
        for line in self.lines:
            self._of_clause.setdefault(line.clause, []).append(line)
            for atom in line.atoms:
                self._at[atom.side].update(dict.fromkeys(range(*atom.tokens), (line, atom)))
                if atom.mark.paired and atom.mark.look != "kept":
                    self._at[0].update(dict.fromkeys(range(*atom.mark.on(0)), (line, atom)))

    def entries(self) -> list[Entry]:
        across = [*self._columns(), *self._recurring()]
        owners = {mark: own for own in across for mark in own.marks}
        by_clause: dict[Clause, _Gathered] = {}
        for line in self.lines:
            if any(_is_marked(atom) and atom.mark not in owners for atom in line.atoms):
                by_clause.setdefault(line.clause, _Gathered()).lines[line] = None
        for finding in self.findings:
            touched = self._touched(finding)
            homes = [owners.get(atom.mark) for _, atom in touched if _is_marked(atom)]
            in_words = finding.difference.kind not in ("placement", "reference", "swap")
            if in_words and homes and all(homes) and homes[0]:
                homes[0].findings.append(finding)
            else:
                lines = [line for line, _ in touched] or [self._nearest(finding)]
                own = by_clause.setdefault(lines[0].clause, _Gathered())
                own.findings.append(finding)
                own.lines.update(dict.fromkeys(lines))
        found = sorted(
            [*across, *by_clause.values()],
            key=lambda own: min(map(self.rank.__getitem__, own.lines)),
        )
        return sorted(map(self._entry, found), key=lambda entry: _STATES.index(entry.state))

    def _touched(self, finding: Finding) -> list[tuple[Line, Atom]]:
        """Those of the new text first."""
        old, new = finding.difference.ranges
        tokens = [*((1, t) for t in range(*new)), *((0, t) for t in range(*old))]
        return list(dict.fromkeys(self._at[side][t] for side, t in tokens if t in self._at[side]))

    def _nearest(self, finding: Finding) -> Line:
        token = finding.difference.ranges[1][0]
        before = max((t for t in self._at[1] if t <= token), default=None)
        return self.lines[0] if before is None else self._at[1][before][0]

    def _columns(self) -> Iterator[_Gathered]:
        for finding in self.findings:
            side = int(finding.difference.kind == "added")
            if finding.difference.kind in ("added", "dropped"):
                cells = column_under(self.texts[side], finding.difference.ranges[side])
                held = [
                    self._at[side][t] for cell in cells for t in range(*cell) if t in self._at[side]
                ]
                held = [
                    own
                    for own in held
                    if self.clauses.former.get(own[0].clause[1]) is not None and own[0].side
                ]
                if held:
                    lines, marks = (
                        dict.fromkeys(line for line, _ in held),
                        {atom.mark for _, atom in held},
                    )
                    yield _Gathered(
                        finding.says.capitalize()[0] + finding.says[1:], lines, [], marks, True
                    )

    def _recurring(self) -> Iterator[_Gathered]:
        found: dict[tuple[str, ...], _Gathered] = {}
        for line in self.lines:
            for atom in line.atoms:
                if _is_marked(atom) and (edit := self._edit(atom)):
                    own = found.setdefault(
                        tuple(map(str.casefold, edit)), _Gathered(_titled(*edit))
                    )
                    own.lines[line] = None
                    own.marks.add(atom.mark)
        return (own for own in found.values() if len(own.lines) >= _MIN_RECURRENCES)

    def _edit(self, atom: Atom) -> tuple[str, str] | None:
        """Its words on each side, without what only fits a term into its sentence."""
        sides = []
        for text, tokens in zip(self.texts, atom.mark.ranges, strict=True):
            words, idle = (
                text.words_in(tokens) if tokens else [],
                {*text.words.lexicon.articles, "'s", "'", ",", ".", '"'},
            )
            telling = [token for token in words if text.folded[token] not in idle]
            sides.append(wording(text, (telling[0], telling[-1] + 1)) if telling else "")
        is_short = all(len(own.split()) <= _MAX_RECURRING_WORDS for own in sides)
        text = self.texts[atom.side]
        is_term = all(sides) or any(map(text.is_content, text.words_in(atom.tokens)))
        is_worded = any(map(str.isalpha, "".join(sides))) or (
            atom.column is None and not self._is_number(atom)
        )
        is_whole = (
            text.sentences[text.sentence_at(atom.tokens[0])][0] == atom.tokens[0]
            and not atom.mark.paired
        )
        if is_short and is_term and is_worded and sides[0] != sides[1] and not is_whole:
            return sides[0], sides[1]
        return None

    def _is_number(self, atom: Atom) -> bool:
        """That of an item."""
        words = self.texts[atom.side].words
        start, end = words.word_range(*atom.tokens)
        return end <= words.markers.get(words.block_starts[words.block_number(start)], 0)

    def _entry(self, own: _Gathered) -> Entry:
        lines, findings = sorted(own.lines, key=self.rank.__getitem__), own.findings
        flagged = {atom for finding in findings for _, atom in self._touched(finding)}
        near = [*lines, *self._of_clause[lines[0].clause]]
        first = next((a for line in near for a in line.atoms if a.side), lines[0].atoms[0])
        details = list({(f.kind, f.says): f for f in findings if self._needs_telling(f)}.values())
        if not own.title:
            place, count = self.clauses.place(lines[0].clause), 1
            whole = sorted({*self._of_clause[lines[0].clause], *lines}, key=self.rank.__getitem__)
            if any(line.has_moved for line in whole) and all(
                own.has_moved for own in whole if own.side
            ):
                place = f"{place}, moved" if place else "Moved"
            text = excerpt(self.texts, whole, lines, flagged)
        else:
            places = dict.fromkeys(
                filter(None, (self.clauses.place(line.clause) for line in lines))
            )
            count = 1 if own.is_column else len(own.marks)
            place = own.title if own.is_column else f"{own.title}, {counted(count, 'time')}"
            place += f" ({'; '.join(places)})" * bool(places and not own.is_column)
            # A term means the same wherever it stands. What a number or a "not" does, does not.
            is_term = not own.is_column and all(
                f.difference.kind in (*VAGUE, "name") for f in findings
            )
            shown = lines[:1] if is_term else lines
            text = [part for line in shown for part in excerpt(self.texts, [line], [line], flagged)]
            details = []
        return Entry(
            self._state(findings),
            place,
            (first.side, first.tokens[0]),
            findings,
            details,
            text,
            count,
        )

    def _needs_telling(self, finding: Finding) -> bool:
        atoms = [atom for _, atom in self._touched(finding)]
        is_plain = (
            all(atom.column is None for atom in atoms) and "cannot be read" not in finding.says
        )
        is_seen = any(atom.mark.look not in ("kept", "form") or atom.mark.move for atom in atoms)
        is_whole_row = atoms and len({atom.column for atom in atoms}) > 1
        return not (finding.difference.kind in VAGUE and is_seen and (is_plain or is_whole_row))

    def _state(self, findings: Iterable[Finding]) -> State:
        if not (changes := [own.difference.is_change for own in findings]):
            return "cleared" if self.is_checked else "unchecked"
        return "changed" if any(changes) else "unsure"


def _is_marked(atom: Atom) -> bool:
    return atom.mark.look != "kept" or bool(atom.mark.move)


def _titled(old: str, new: str) -> str:
    if old and new:
        return f'"{old}" -> "{new}"'
    return f'"{old}" dropped' if old else f'"{new}" added'
