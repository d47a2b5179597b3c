"""A clause as it is shown in the list: whole sentences, so that no amount is cut off."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ...text.analysed import Texts
from ...text.notation import FINGERPRINT
from ..marks import Mark
from .lines import Atom, Line
from .wording import wording

_MAX_WHOLE_TOKENS = 60  # of a longer clause, only the sentences that differ are shown
_MAX_WHOLE_COLUMNS = 8


class Run(NamedTuple):
    """`look` is a mark's, "moved", or "label" for our own words. `listed`: a finding lies here."""

    look: str
    old: str
    new: str
    listed: bool = False


_SPACE = Run("kept", "", " ")


@dataclass
class Excerpt:
    """`listed`: where the findings lie. `named`: the blocks whose numbers are in the place."""

    texts: Texts
    listed: Collection[Atom]
    named: Collection[tuple[int, int]] = ()

    def of(self, clause: Sequence[Line], differing: Collection[Line]) -> list[list[Run]]:
        """The runs of each paragraph."""
        size = sum(len(range(*atom.tokens)) for line in clause for atom in line.atoms)
        is_whole = size <= _MAX_WHOLE_TOKENS
        paragraphs: list[list[Run]] = []
        for lines in self._by_block(clause):
            runs: list[Run] = []
            shown = [line in differing or (is_whole and not self._is_title(line)) for line in lines]
            for is_shown, run in groupby(zip(shown, lines, strict=True), lambda own: own[0]):
                parts = (
                    [list(self._runs(line)) for _, line in run]
                    if is_shown
                    else [[Run("label", "", "…")]]
                )
                for part in filter(None, parts):
                    runs += [_SPACE] * bool(runs) + part
            if any(run.look != "label" for run in runs):
                paragraphs.append(_joined(runs))
        return paragraphs

    def _by_block(self, clause: Sequence[Line]) -> list[list[Line]]:
        """A sentence that was dropped from within a paragraph stays in it."""
        found: list[list[Line]] = []
        for line in clause:
            text = self.texts[line.side]
            before = text.block_of(text.sentences[line.sentence - 1][0]) if line.sentence else None
            is_elsewhere = (
                found and found[-1][-1].side == line.side and found[-1][-1].block != line.block
            )
            if not found or before != line.block or is_elsewhere:
                found.append([])
            found[-1].append(line)
        return found

    def _is_title(self, line: Line) -> bool:
        is_heading = self.texts[line.side].outline.blocks[line.block].kind == "heading"
        return is_heading and (line.side, line.block) in self.named

    def _runs(self, line: Line) -> Iterator[Run]:
        cells = [list(own) for _, own in groupby(self._shown(line), lambda a: a.column)]
        if len(cells) > _MAX_WHOLE_COLUMNS:
            cells[1:] = [
                own for own in cells[1:] if any(a.differs or a in self.listed for a in own)
            ]
        for number, atoms in enumerate(cells):
            if (column := atoms[0].column) is not None:
                yield Run("label", "", "; " * bool(number) + f"{column}: " * bool(column))
            before: Atom | None = None
            for atom in atoms:
                run = self._run(atom, shows_moves=len(line.moves) > 1)
                if run.old or run.new:
                    is_next_cell = (
                        before is not None and column == "" and self._has_border(before, atom)
                    )
                    if before and (is_next_cell or self._is_apart(before, atom)):
                        yield Run("label", "", "; ") if is_next_cell else _SPACE
                    yield run
                    before = atom

    def _shown(self, line: Line) -> Iterator[Atom]:
        """Beside a change of meaning, an item that was renumbered has only its new number."""
        for atom in line.atoms:
            block = atom.side, self.texts[atom.side].block_of(atom.tokens[0])
            if not atom.is_number or (block not in self.named and not (self.listed and line.moves)):
                yield atom
            elif atom.side and block not in self.named:
                yield atom._replace(mark=Mark("kept", (atom.tokens, atom.tokens)))

    def _run(self, atom: Atom, shows_moves: bool) -> Run:
        mark, listed = atom.mark, atom in self.listed
        own = wording(self.texts[atom.side], atom.tokens)
        if not mark.paired:
            return Run(mark.look, "" if atom.side else own, own if atom.side else "", listed)
        # Beside a change of meaning, another kind of apostrophe would only be in the way.
        if mark.look == "kept" or (mark.look == "form" and self.listed and not listed):
            return Run("moved" if mark.move and shows_moves else "kept", "", own, listed)
        if mark.look == "form":  # which may lie in the spaces
            old, own = (
                re.sub(r"\s*\n\s*", " ", t.span(at).text)
                for t, at in zip(self.texts, mark.both, strict=True)
            )
            return Run(mark.look, old, own, listed)
        old = wording(self.texts[0], mark.on(0))
        if FINGERPRINT.fullmatch(self.texts[1].span(atom.tokens).text):
            old, own = old or "one", "another"
        if not (old and own):
            return Run("dropped" if old else "added", old, own, listed)
        return Run(mark.look, old, own, listed) if old != own else Run("kept", "", own, listed)

    def _has_border(self, before: Atom, atom: Atom) -> bool:
        """Between two cells that have no header to tell them apart."""
        text = self.texts[atom.side]
        start = text.characters(atom.tokens)[0]
        opens_cell = any(
            start == a for a, _ in text.outline.blocks[text.block_of(atom.tokens[0])].cells
        )
        return opens_cell and not (atom.side and not before.side)

    def _is_apart(self, before: Atom, atom: Atom) -> bool:
        text = self.texts[atom.side]
        start = text.characters(atom.tokens)[0]
        if not start or text.outline.text[start - 1].isspace():
            return True
        is_opened = self.texts[before.side].doc[before.tokens[1] - 1].is_left_punct
        return before.side != atom.side and text.outline.text[start].isalnum() and not is_opened


def _joined(runs: Sequence[Run]) -> list[Run]:
    """Sentences that were added or dropped together have one mark."""
    found: list[Run] = []
    for run in runs:
        is_alone = run.look in ("added", "dropped")
        gap = int(found[-1:] == [_SPACE])
        if is_alone and len(found) > gap and (last := found[-1 - gap]).look == run.look:
            old, new = (
                f"{a}{' ' * gap}{b}".strip() for a, b in ((last.old, run.old), (last.new, run.new))
            )
            found[-1 - gap :] = [Run(run.look, old, new, last.listed or run.listed)]
        else:
            found.append(run)
    return found
