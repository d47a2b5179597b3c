"""Tables without rules, and tables that run over the end of a page."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from ....text.notation import MERGED_LEFT, MERGED_UP
from ....text.ranges import runs_of
from .lines import LABEL
from .model import Box, Line, hull
from .styles import joined

Cell = list[Line]
Row = list[Cell]

_MAX_CELL_LINES = 8
_MAX_WRAPPED_STEP = 1.5  # in sizes of the font
_MIN_WRAPPED_WORDS = 4
_MAX_ROW_GAP = 3
_MAX_ROWS_BETWEEN = 8


def with_unruled_tables(lines: Sequence[Line]) -> Iterator[Line]:
    """Cells that stand side by side become a row. Two that no other row adjoins are one line."""
    rows = _rows(lines)
    start = 0
    above: list[Box] = []  # the columns of the last table
    last = 0
    while start < len(rows):
        end = _end_of_table(rows, start)
        run = rows[start:end]
        # A table goes on after a subtitle or a gap, and there may leave columns empty.
        if start - last < _MAX_ROWS_BETWEEN and _keep_to(above, run):
            yield from _table(run, above)
            last = end
        elif len(run) > 1 or len(run[0]) > 2:
            above, last = _columns(run), end
            yield from _table(run, above)
        else:
            yield from _as_prose(run[0])
        start = end


def _keep_to(columns: list[Box], rows: list[Row]) -> bool:
    """Whether each cell is aligned in one of these columns, and not all in the first."""
    if not columns or not _is_text(rows[0][0][0]):
        return False
    used = set()
    for box in (_box(cell) for row in rows for cell in row):
        met = [own for own in columns if own.gap_across(box) < 0]
        if len(met) != 1:
            return False
        (column,) = met
        shifts = column.left - box.left, column.right - box.right, column.centre[0] - box.centre[0]
        if min(map(abs, shifts)) > 1.5:
            return False
        used.add(column)
    return used != {columns[0]}


def _rows(lines: Sequence[Line]) -> list[Row]:
    """A line of prose is a row of one cell."""
    rows: list[Row] = []
    seen = set()
    for line in lines:
        last = rows[-1][-1][-1] if rows else None
        if last and _is_beside(last, line):
            if len(rows[-1]) == 1:
                count = _lines_in_first_cell(rows, line)
                rows[-count:] = [[[own for row in rows[-count:] for own in row[0]]]]
            rows[-1].append([line])
            continue
        if last and len(rows[-1]) > 1:
            texts = tuple(own.text for cell in rows[-1] for own in cell)
            # What stands under a repeated header is the rest of a row from the page before.
            is_header = texts in seen and rows[-2][0][0].page != last.page
            if _wraps(last, line) and _is_right_of(rows[-1][-2], line) and not is_header:
                rows[-1][-1].append(line)
                continue
            seen.add(texts)
        rows.append([[line]])
    return rows


def _is_text(line: Line) -> bool:
    return not (line.cells or line.floating)


def _is_beside(line: Line, following: Line) -> bool:
    """Whether the drawing goes on in the next cell: to the right, and not further down."""
    rise = line.box.top - following.box.top
    return (
        _is_text(line)
        and _is_text(following)
        and line.page == following.page
        and following.box.left > line.box.right
        and -line.size * 0.8 < rise < 1.3 * _MAX_CELL_LINES * line.size
    )


def _wraps(line: Line, following: Line) -> bool:
    step = following.box.top - line.box.top
    are_text = _is_text(line) and _is_text(following) and line.page == following.page
    is_under = line.box.gap_across(following.box) < 0
    return are_text and is_under and 0 < step < _MAX_WRAPPED_STEP * line.size


def _is_right_of(cell: Cell, line: Line) -> bool:
    return line.box.left > max(own.box.right for own in cell)


def _lines_in_first_cell(rows: list[Row], second: Line) -> int:
    """The second cell starts level with the first, or is centred on it."""
    stack = [rows[-1][0][0]]
    for row in reversed(rows[-_MAX_CELL_LINES:-1]):
        if len(row) > 1 or not _wraps(row[0][-1], stack[-1]) or not _is_right_of(row[0], second):
            break
        stack.append(row[0][0])
    level = sum(own.box.top > second.box.top - second.size / 4 for own in stack)
    below = (stack[0].box.top - second.box.top) / second.size
    above = (second.box.top - stack[-1].box.top) / second.size
    return len(stack) if 0.25 < above < below + 0.25 else max(level, 1)


def _box(cell: Cell) -> Box:
    return hull(line.box for line in cell)


def _end_of_table(rows: list[Row], start: int) -> int:
    end = start + 1
    if len(rows[start]) == 1:
        return end
    for number in range(end, len(rows)):
        row, first = rows[number], rows[number][0][0]
        if not _is_text(first) or not _follows(rows[number - 1], row):
            break
        if _heads_other_table(row, rows[start:end]):
            break
        if len(row) > 1:
            end = number + 1
            continue
        # A row may have one cell filled. In the first column it looks like the prose that follows.
        widest = max(rows[start:end], key=len)
        if sum(_box(cell).gap_across(first.box) < 0 for cell in widest) > 1 or number > end + 1:
            break
        label, space, _ = first.plain.partition(" ")
        is_in_column = any(_box(cell).gap_across(first.box) < 0 for cell in widest[1:])
        if _is_right_of(widest[0], first) and (
            is_in_column or not (space and LABEL.fullmatch(label))
        ):
            end = number + 1
        elif first.size > 1.1 * widest[0][0].size:
            break
    return end


def _heads_other_table(row: Row, above: list[Row]) -> bool:
    """Whether it is a row of words, with other columns than the table above it has."""
    if len(above) < 2 or len(row) in (1, len(above[0])):
        return False
    if any(character.isdigit() for cell in row for own in cell for character in own.plain):
        return False
    later_cells = [_box(cell) for own in above for cell in own[1:]]
    return any(all(_box(cell).gap_across(own) > 0 for own in later_cells) for cell in row[1:])


def _follows(above: Row, row: Row) -> bool:
    last, first = above[0][0], row[0][0]
    if first.page != last.page:
        return True
    gap = hull(map(_box, row)).top - hull(map(_box, above)).bottom
    return -first.size < gap < _MAX_ROW_GAP * first.size


def _as_prose(row: Row) -> list[Line]:
    lines = [line for cell in row for line in cell]
    if len(row) == 1 or len(lines) > len(row):
        return lines
    longest = max(lines, key=lambda line: len(line.text))
    box = longest.box._replace(left=lines[0].box.left, right=lines[-1].box.right)
    text = " ".join(line.text for line in lines)
    return [replace(lines[0], text=text, box=box, size=longest.size)]


def _table(rows: list[Row], columns: list[Box]) -> Iterator[Line]:
    for row in _with_rests_joined(rows):
        texts = [""] * len(columns)
        for cell in row:
            box = _box(cell)
            gaps = [column.gap_across(box) for column in columns]
            first, *rest = [n for n, gap in enumerate(gaps) if gap < 0] or [gaps.index(min(gaps))]
            text = joined([line.text for line in cell], "\n")
            texts[first] = f"{texts[first].removeprefix(MERGED_LEFT)} {text}".strip()
            for number in rest:
                texts[number] = texts[number] or MERGED_LEFT
        yield replace(row[0][0], cells=texts, starts_table=row[0][0] is rows[0][0][0])


def _with_rests_joined(rows: list[Row]) -> Iterator[Row]:
    """The rest of a cell from the page before has no other cell beside it to hold it together."""

    def is_rest(run: list[Row], row: Row) -> bool:
        last, line = run[-1][0][-1], row[0][0]
        are_lone = len(run[-1]) == len(row) == 1 and _is_right_of(rows[0][0], line)
        return are_lone and _wraps(last, line) and len(last.text.split()) >= _MIN_WRAPPED_WORDS

    for run in runs_of(rows, is_rest):
        yield run[0] if len(run) == 1 else [[line for row in run for line in row[0]]]


def _columns(rows: list[Row]) -> list[Box]:
    """Cells that lie over each other share a column. The fullest rows lay the columns down."""
    columns: list[Box] = []
    for row in sorted(rows, key=len, reverse=True):
        boxes = list(map(_box, row))
        for box in boxes:
            met = [n for n, column in enumerate(columns) if column.gap_across(box) < 0]
            if not met:
                columns.append(box)
            elif len(met) == 1 and sum(columns[met[0]].gap_across(own) < 0 for own in boxes) == 1:
                columns[met[0]] = hull([columns[met[0]], box])
    full = [row for row in rows if len(row) > 1]  # a lone cell may be the rest of a row
    if full and len(columns) > len(full[0]) and all(len(row) == len(full[0]) for row in full):
        # A header that is aligned otherwise than its cells may not reach them.
        counted = [hull(map(_box, cells)) for cells in zip(*full, strict=True)]
        are_apart = all(first.right < second.left for first, second in pairwise(counted))
        if are_apart and all(any(a.gap_across(b) < 0 for a in counted) for b in columns):
            return counted
    return sorted(columns)


def row_key(cells: Sequence[str]) -> str:
    """What a row has in every version, wherever its lines end."""
    return "\t".join("".join(filter(str.isalnum, cell)) for cell in cells)


def with_tables_joined(
    lines: Sequence[Line], whole_rows: Mapping[str, list[str]], borders: Container[tuple[str, str]]
) -> list[Line]:
    """A table that runs over a page's end repeats its header, and may cut a row in two.

    `whole_rows` are the rows that other versions have, by their keys. `borders` are the keys of
    two rows between which one table there ends and another starts.
    """
    kept: list[Line] = []
    header: list[str] = []
    headed = -1  # the last page on which the header stood
    for line in lines:
        last = kept[-1] if kept else None
        if last and last.cells and line.cells and line.page != last.page:
            is_other = line.starts_table and len(line.cells) != len(last.cells)
            is_known = (row_key(last.cells), row_key(line.cells)) in borders
            line = replace(line, starts_table=is_other or is_known)
        if not (last and last.cells and line.cells) or line.starts_table:
            header, headed = line.cells, line.page
        elif line.page != last.page:
            if line.cells == header and line.page != headed:
                headed = line.page
                continue
            if whole := _rejoined(last.cells, line.cells, whole_rows):
                kept[-1] = replace(last, cells=whole, page=line.page)
                continue
            # A page's end also hides that a cell is merged with the one above.
            pairs = zip(line.cells, whole_rows.get(row_key(line.cells), line.cells), strict=True)
            cells = [other if other == MERGED_UP and not own else own for own, other in pairs]
            line = replace(line, cells=cells)
        kept.append(line)
    return kept


def _rejoined(first: list[str], second: list[str], whole_rows: Container[str]) -> list[str]:
    """Empty if the second is a row of its own."""
    if len(first) != len(second):
        return []
    rests = ["" if cell in (MERGED_LEFT, MERGED_UP) else cell for cell in second]
    whole = [joined(halves, "\n") for halves in zip(first, rests, strict=True)]
    if row_key(whole) in whole_rows:
        return whole
    goes_on = any(rest[:1].islower() for rest in rests)
    is_cut = first[0] and not second[0] and goes_on and row_key(second) not in whole_rows
    return whole if is_cut else []
