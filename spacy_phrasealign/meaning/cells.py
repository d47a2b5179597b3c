"""What changed in two versions of a table, apart from the words within a cell."""

import re
from collections.abc import Iterator, Sequence

from ..alignment.draft import Draft
from ..alignment.rows import UNSURE, Difference
from ..lang.lexicon import WORDS
from ..text.analysed import AnalysedText, Texts
from ..text.ranges import Range, Ranges
from ..text.tables import Row, TablePair

_AMOUNTS = frozenset([*WORDS["tables"]["amounts"].split(), *"$£€¥%"])
_DECIMAL = re.compile(r"-?\d+[.,]\d\d?")  # three digits may be thousands


def changed_cells(draft: Draft) -> Iterator[Ranges]:
    """In tokens: the cells that hold words in both versions, but not the same ones."""
    for table in draft.tables:
        for rows in table.row_pairs():
            for column, cells in table.cells_of(*rows):
                if column != table.counter and all(start < end for start, end in cells):
                    old, new = map(_tokens, draft.texts, cells)
                    is_other = draft.texts[0].written(old) != draft.texts[1].written(new)
                    header = draft.texts[1].words.folded[
                        slice(*table.tables[1][0].cells[column[1]])
                    ]
                    if is_other and not _is_same_amount(draft.texts, (old, new), header):
                        yield old, new


def _is_same_amount(texts: Texts, cells: Ranges, header: Sequence[str]) -> bool:
    """A spreadsheet saves 2.50 as 2.5."""
    written = [text.span(own).text for text, own in zip(texts, cells, strict=True)]
    if _AMOUNTS.isdisjoint(header) or not all(map(_DECIMAL.fullmatch, written)):
        return False
    return written[0].rstrip("0") == written[1].rstrip("0")


def cell_differences(draft: Draft) -> Iterator[Difference]:
    for table in draft.tables:
        for side in (0, 1):
            yield from _lone_columns(draft.texts, table, side)
        for rows in table.row_pairs():
            yield from _filled_and_emptied(draft.texts, table, rows)
    yield from _rows_without_columns(draft)


def _lone_columns(texts: Texts, table: TablePair, side: int) -> Iterator[Difference]:
    """One for each, at its first cell."""
    for column in table.lone_columns(side):
        filled = (rows for rows in table.row_pairs() if len(range(*rows[side].cells[column])))
        if rows := next(filled, None):
            yield _alone(texts, rows, side, rows[side].cells[column])


def _filled_and_emptied(
    texts: Texts, table: TablePair, rows: tuple[Row, Row]
) -> Iterator[Difference]:
    """A value that left one cell for another is one difference."""
    pairs = [cells for column, cells in table.cells_of(*rows) if column != table.counter]
    emptied, filled = (
        [own[side] for own in pairs if range(*own[side]) and not range(*own[1 - side])]
        for side in (0, 1)
    )
    for old in emptied:
        spelling = texts[0].words.spelling(*old)
        new = next((own for own in filled if texts[1].words.spelling(*own) == spelling), None)
        if new is None:
            yield _alone(texts, rows, 0, old)
        else:
            filled.remove(new)
            yield Difference((_tokens(texts[0], old), _tokens(texts[1], new)), "placement", 1.0)
    yield from (_alone(texts, rows, 1, new) for new in filled)


def _rows_without_columns(draft: Draft) -> Iterator[Difference]:
    """Rows that only their words have paired. Nothing has shown that those kept their columns."""
    paired = {
        _tokens(draft.texts[0], old.words)[0] for own in draft.tables for old, _ in own.row_pairs()
    }
    for group in draft.groups:
        old, new = ((own[0][0], own[-1][1]) for own in draft.sentences_of(group))
        if old[0] not in paired:
            left, right = map(_columns_of_words, draft.texts, (old, new))
            if any(left[word] != right[word] for word in left.keys() & right):
                yield Difference((old, new), "placement", UNSURE)


def _columns_of_words(text: AnalysedText, tokens: Range) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for column, cell in enumerate(text.outline.blocks[text.block_of(tokens[0])].cells):
        found.setdefault(text.outline.text[slice(*cell)], []).append(column)
    return {word: columns for word, columns in found.items() if word}


def _alone(texts: Texts, rows: tuple[Row, Row], side: int, cell: Range) -> Difference:
    own, place = _tokens(texts[side], cell), _tokens(texts[1 - side], rows[1 - side].words)[1]
    if side:
        return Difference(((place, place), own), "added", 1.0)
    return Difference((own, (place, place)), "dropped", 1.0)


def _tokens(text: AnalysedText, words: Range) -> Range:
    return text.words.token_range(*words)
