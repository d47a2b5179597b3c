"""A clause as it is shown in the list: whole sentences, so that no amount is cut off."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ...text.analysed import Texts
from ...text.notation import FINGERPRINT
from .lines import Atom, Line, wording

_MAX_WHOLE_WORDS = 60  # of a longer clause, only the sentences that differ are shown
_MAX_WHOLE_COLUMNS = 8


class Run(NamedTuple):
    """`look` is a mark's, "moved", or "label" for our own words. `listed`: a finding lies here."""

    look: str
    old: str
    new: str
    listed: bool = False


def excerpt(
    texts: Texts, clause: Sequence[Line], differing: Collection[Line], listed: Collection[Atom]
) -> list[list[Run]]:
    """The runs of each paragraph."""
    size = sum(
        end - start for line in clause for start, end in (atom.tokens for atom in line.atoms)
    )
    wanted = set(clause if size <= _MAX_WHOLE_WORDS else differing)
    paragraphs: list[list[Run]] = []
    has_moved = all(line.has_moved for line in clause if line.side)  # which its place then says
    before, is_cut = None, False
    for line in clause:
        is_same_block = before is not None and (
            before.side != line.side or before.block == line.block
        )
        if line not in wanted:
            if is_same_block and not is_cut and before in wanted:
                paragraphs[-1].append(Run("label", "", " …"))
            is_cut = True
            continue
        opens = _opens_block(texts, line)
        if opens or not is_same_block:
            paragraphs.append([Run("label", "", "…")] * (not opens and is_cut))
        paragraphs[-1] += _runs(texts, line, listed, is_first=not paragraphs[-1])
        before, is_cut = line, False
    if has_moved:
        paragraphs = [
            [r._replace(look="kept") if r.look == "moved" else r for r in own] for own in paragraphs
        ]
    return [own for own in paragraphs if own]


def _opens_block(texts: Texts, line: Line) -> bool:
    text = texts[line.side]
    return not line.sentence or text.block_of(text.sentences[line.sentence - 1][0]) != line.block


def _runs(texts: Texts, line: Line, listed: Collection[Atom], is_first: bool) -> Iterator[Run]:
    cells = [(column, list(own)) for column, own in groupby(line.atoms, lambda atom: atom.column)]
    if len(cells) > _MAX_WHOLE_COLUMNS:
        cells[1:] = [
            c for c in cells[1:] if any(a.mark.look != "kept" or a in listed for a in c[1])
        ]
    for number, (column, atoms) in enumerate(cells):
        if column is not None:
            yield Run("label", "", "; " * bool(number) + f"{column}: " * bool(column))
            is_first = True
        before = None
        for atom in atoms:
            run = _run(texts, atom, atom in listed)
            if run.old or run.new:
                yield from [Run("kept", "", " ")] * (
                    not is_first and _is_apart(texts, before, atom)
                )
                yield run
                is_first, before = False, atom


def _run(texts: Texts, atom: Atom, listed: bool) -> Run:
    mark, own = atom.mark, wording(texts[atom.side], atom.tokens)
    if mark.look == "kept":
        return Run("moved" if mark.move else "kept", "", own, listed)
    if not mark.paired:
        return Run(mark.look, "" if atom.side else own, own if atom.side else "", listed)
    old = wording(texts[0], mark.on(0))
    if FINGERPRINT.fullmatch(texts[1].span(atom.tokens).text):
        old, own = old or "one", "another"
    if not (old and own):
        return Run("dropped" if old else "added", old, own, listed)
    return Run(mark.look if old != own else "kept", old, own, listed)


def _is_apart(texts: Texts, before: Atom | None, atom: Atom) -> bool:
    text, start = texts[atom.side], atom.tokens[0]
    if before is None or not start or text.outline.text[text.offsets[start][0] - 1].isspace():
        return True
    return before.side != atom.side and text.doc[start].text[0].isalnum()
