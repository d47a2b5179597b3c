"""A table as rows with one cell for each column of its grid."""

from collections.abc import Callable, Iterable, Iterator

from ....text.notation import MERGED_LEFT, MERGED_UP, marked
from ..details import Reading, shading
from ..elements import Element, row
from .markup import Node, W, integer, is_on, unwrapped, value
from .styles import HIDDEN, WHITE, Setting, Styles, background

_MOST_COLUMNS = 1000  # far more than Word allows
_LOOK_BITS = {
    "firstRow": 0x20,
    "lastRow": 0x40,
    "firstColumn": 0x80,
    "lastColumn": 0x100,
    "noHBand": 0x200,
    "noVBand": 0x400,
}

# Reads these nodes as text that stands in this setting.
Read = Callable[[Iterable[Node], Setting], list[Element]]


def table_blocks(table: Node, styles: Styles, setting: Setting, read: Read) -> Reading:
    rows, others = _split(table, "tr")
    chain = styles.chain("table", value(table, "tblPr", "tblStyle"))
    grid: list[dict[int, list[Element]]] = []  # each row's cells, by the column that they start in
    extents, details = [], []
    for row_number, own_row in enumerate(rows):
        cells, strays = _split(own_row, "tc")
        others += strays
        around = setting.marking(HIDDEN) if is_on(value(own_row, "trPr", "hidden")) else setting
        first = column = _count(value(own_row, "trPr", "gridBefore"), 0)
        grid.append({})
        colours = []
        for number, cell in enumerate(cells):
            regions = _regions(table, row_number, len(rows), number, len(cells))
            blocks = read(cell, _in_cell(cell, table, chain, regions, around))
            # Not that of the table's style, which colours whole rows and columns.
            colour = background([cell.find(f"{W}tcPr/{W}shd")], WHITE).upper()
            is_plain = colour == WHITE or _continues(cell, "vMerge")
            colours.append((flat(blocks), "" if is_plain else f"#{colour}"))
            if _continues(cell, "hMerge") and number:
                grid[-1][max(grid[-1])] += _covered(blocks)
            elif _continues(cell, "vMerge") and row_number:
                grid[-1][column] = [Element("paragraph", MERGED_UP), *_covered(blocks)]
            else:
                grid[-1][column] = blocks
            column += _count(value(cell, "tcPr", "gridSpan"), 1)
        extents.append(range(first, column))
        details.append(shading(colours))
    # A line of the grid at which no cell starts is a trace of how the widths were set.
    columns = sorted({column for own in grid for column in own})
    if len(columns) == 1:  # a frame around paragraphs
        found = [block for own in grid for blocks in own.values() for block in blocks]
    else:
        found = [
            row(flat(own[n]) if n in own else MERGED_LEFT * (n in extent) for n in columns)
            for own, extent in zip(grid, extents, strict=True)
            if any(own.values())
        ]
    return Reading([block for block in found if block.text] + read(others, setting), details)


def flat(blocks: Iterable[Element]) -> str:
    """As one line, for a cell or a note. The rows of a table in it keep their cells apart."""
    return " ".join(
        "[" + block.text.replace("\t", " ¦ ") + "]" if block.kind == "row" else block.text
        for block in blocks
    )


def _split(parent: Node, name: str) -> tuple[list[Node], list[Node]]:
    children = list(unwrapped(parent))
    wanted = [child for child in children if child.tag == W + name]
    return wanted, [child for child in children if child.tag != W + name]


def _count(written: str | None, least: int) -> int:
    return min(max(integer(written), least), _MOST_COLUMNS)


def _continues(cell: Node, merge: str) -> bool:
    return value(cell, "tcPr", merge) in ("", "continue")


def _covered(blocks: list[Element]) -> list[Element]:
    """Word does not show what is left in a cell that was merged into another."""
    return [Element("paragraph", marked(HIDDEN, flat(blocks)))] if blocks else []


def _regions(table: Node, row: int, rows: int, column: int, columns: int) -> Iterator[str]:
    """The parts of a table's style that apply to a cell, weakest first."""
    look = table.find(f"{W}tblPr/{W}tblLook")
    bits = 0x4A0 if look is None else int(look.get(W + "val") or "0", 16)
    named = {} if look is None else look.attrib
    on = {
        name: is_on(named[W + name]) if W + name in named else bool(bits & bit)
        for name, bit in _LOOK_BITS.items()
    }
    applies = {
        f"band{(column - on['firstColumn']) % 2 + 1}Vert": not on["noVBand"],
        f"band{(row - on['firstRow']) % 2 + 1}Horz": not on["noHBand"],
        "firstCol": on["firstColumn"] and column == 0,
        "lastCol": on["lastColumn"] and column == columns - 1,
        "firstRow": on["firstRow"] and row == 0,
        "lastRow": on["lastRow"] and row == rows - 1,
    }
    return filter(applies.get, applies)


def _in_cell(
    cell: Node, table: Node, chain: list[Node], regions: Iterable[str], around: Setting
) -> Setting:
    styles = chain[::-1]
    sources = styles + [
        part
        for region in regions
        for style in styles
        for part in style.iterchildren(W + "tblStylePr")
        if part.get(W + "type") == region
    ]
    shadings = [
        source.find(f"{W}{properties}/{W}shd")
        for source in (cell, table, *reversed(sources))
        for properties in ("tcPr", "tblPr")
    ]
    formats = tuple(own for source in sources for own in source.iterchildren(W + "rPr"))
    return Setting(background(shadings, around.background), around.marks, formats)
