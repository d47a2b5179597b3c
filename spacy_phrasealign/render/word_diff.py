"""The new text with its changes marked, like `git diff --word-diff`."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from rich.text import Text

from ..alignment import Alignment
from .marks import Mark, Piece, marks_of, moves_of, redline
from .plain import one_line, spelt_out, with_invisibles

LEGEND = """[-dropped-] {+added+} [~reworded -> so~] [?unsure -> so?] [!changed -> so!]
[>1 moved away>] {<1 to here<}"""
_SIGNS = {"changed": ("!", "bold magenta"), "unsure": ("?", "bold blue")}


def in_signs(look: str, old: str, new: str) -> Text:
    """A change, as `LEGEND` explains it."""
    if look == "added":
        return Text(f"{{+{new}+}}", "green")
    if look == "dropped":
        return Text(f"[-{old}-]", "red")
    sign, style = _SIGNS.get(look, ("~", "yellow"))
    return Text(f"[{sign}{old} -> {new}{sign}]", style)


def word_diff(alignment: Alignment, context: int | None = None) -> Text:
    """With `context`, only the lines that changed, and so many lines around them."""
    writer = _Writer(alignment, marks_of(alignment))
    return writer.text if context is None else Text("\n").join(_hunks(writer, context))


class _Writer:
    """`changed` and `copied` are places in `text`: of changes, and of the new text's characters."""

    def __init__(self, alignment: Alignment, marks: Sequence[Mark]):
        self._texts, self._moves = alignment.texts, moves_of(marks)
        self.strings = [text.doc.text for text in alignment.texts]
        self.text = Text()
        self.changed: list[tuple[int, int]] = []
        self.copied: list[tuple[int, int]] = [(0, 0)]
        # Such as a swap, which may lie in words that all stayed.
        changes = alignment.verdict.listed if alignment.verdict else []
        self._flagged = [(c.target.start_char, c.target.end_char) for c in changes if c.target]
        self._write(redline(marks))

    def _write(self, pieces: Sequence[Piece]) -> None:
        position, gone = 0, list[Piece]()
        for piece in pieces:
            if piece.side == 0:
                gone.append(piece)
                continue
            start, end = self._chars(piece.mark, 1)
            self._write_gone(gone, self.strings[1][position or start : start])
            position, gone = end, []
            self._write_present(piece.mark)
        self._write_gone(gone, None)

    def _write_gone(self, pieces: Sequence[Piece], gap: str | None) -> None:
        """What stood on lines of its own still does. `gap` is the new text's, None at its end."""
        for piece in pieces:
            marks = self._moves[piece.mark.move] if piece.left else [piece.mark]
            start, end = self._chars(marks[0], 0)[0], self._chars(marks[-1], 0)[1]
            before, after = _spaces_around(self.strings[0], start, end)
            starts_line = not self.text or ("\n" in before and (gap is None or "\n" in gap))
            self.text.append(spelt_out(before if starts_line else " ") if self.text else "")
            if starts_line and gap is not None:
                gap = gap if "\n" in after and gap else after or " "
            self._append(self._gone(piece), changed=True)
        self.text.append(spelt_out(gap or ""))

    def _gone(self, piece: Piece) -> Text:
        if not piece.left:
            return self._marked(piece.mark)
        carried = ""  # without what was dropped on the way, which shows at the new place
        for mark in self._moves[piece.mark.move]:
            spaced = _spaces_around(self.strings[0], *self._chars(mark, 0))[0]
            carried += spaced + self._string(mark, 0)
        words = carried.split()
        shown = words if len(words) <= 8 else [*words[:4], "...", *words[-3:]]
        return Text(f"[>{piece.mark.move} {one_line(' '.join(shown))}>]", "dim cyan")

    def _write_present(self, mark: Mark) -> None:
        move = self._moves.get(mark.move, [])
        start, end = self._chars(mark, 1)
        if move and mark is move[0]:
            self._append(Text(f"{{<{mark.move} ", "cyan"), changed=True)
        if mark.look == "kept":
            new, at = self._string(mark, 1), len(self.text)
            for a, b in self._flagged:
                if a < end and start < b:
                    first, last = (len(spelt_out(new[: max(0, x - start)])) for x in (a, b))
                    self.changed.append((at + first, at + last))
            self.copied.append((at, start))
            self._append(Text(spelt_out(new), "cyan" if move else ""), changed=bool(move))
        else:
            self.copied.append((len(self.text), start))
            self._append(self._marked(mark), changed=True)
        self.copied.append((len(self.text), end))
        if move and mark is move[-1]:
            self._append(Text("<}", "cyan"), changed=True)

    def _marked(self, mark: Mark) -> Text:
        shown = with_invisibles if mark.look == "form" else spelt_out
        old, new = (shown(self._string(mark, n)) if mark.ranges[n] else "" for n in (0, 1))
        return in_signs(mark.look, old, new)

    def _append(self, text: Text, changed: bool) -> None:
        if changed:
            self.changed.append((len(self.text), len(self.text) + len(text)))
        self.text.append_text(text)

    def _chars(self, mark: Mark, side: int) -> tuple[int, int]:
        return self._texts[side].characters(mark.on(side))

    def _string(self, mark: Mark, side: int) -> str:
        return self.strings[side][slice(*self._chars(mark, side))]


def _spaces_around(text: str, start: int, end: int) -> tuple[str, str]:
    before, after = text[max(0, start - 80) : start], text[end : end + 80]
    return before[len(before.rstrip()) :], after[: len(after) - len(after.lstrip())]


def _hunks(writer: _Writer, context: int) -> Iterator[Text]:
    """Each is headed by the number, in the new text, of its first line."""
    lines = writer.text.split("\n", allow_blank=True)
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    breaks = [match.end() for match in re.finditer("\n", writer.strings[1])]
    hunks: list[list[int]] = []
    for start, end in sorted(writer.changed):
        first, last = bisect_right(starts, start) - 1, bisect_right(starts, end - 1) - 1
        first, last = max(0, first - context), min(len(lines) - 1, last + context)
        if hunks and first <= hunks[-1][1] + 1:
            hunks[-1][1] = max(last, hunks[-1][1])
        else:
            hunks.append([first, last])
    for first, last in hunks:
        known = bisect_right(writer.copied, starts[first], key=lambda place: place[0]) - 1
        written, original = writer.copied[known]
        skipped = first - (bisect_right(starts, written) - 1)
        yield Text(f"@@ line {bisect_right(breaks, original) + skipped + 1} @@", "dim")
        yield from lines[first : last + 1]
