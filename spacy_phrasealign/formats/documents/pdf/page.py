"""All that a page shows, as lines in the order of reading."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby

from pdfminer.pdfpage import PDFPage
from pdfminer.utils import Matrix, mult_matrix

from ....text.notation import OPEN
from ....text.ranges import runs_of
from .annotations import Annotations
from .direction import is_right_to_left
from .drawings import Drawings, figures, pictures
from .fonts import UNKNOWN
from .glyphs import mark_hidden, mark_struck, with_accents, without_overprints
from .lines import lines_of, text_of
from .model import Box, Glyph, Inset, Line, Page, around, hull
from .painting import Canvas, Resources, corners
from .placing import (
    as_glyph,
    put_between,
    put_in_line,
    with_insertions_placed,
    with_late_lines_placed,
)
from .ruled import Table, rows, ruled_tables
from .styles import joined, styled

# From PDF's coordinates, in which y rises, for text that runs in each of four directions.
_TURNS: list[Matrix] = [
    (1, 0, 0, -1, 0, 0),
    (0, -1, -1, 0, 0, 0),
    (-1, 0, 0, 1, 0, 0),
    (0, 1, 1, 0, 0, 0),
]
_MAX_STAMP_LETTERS = 300
_MIN_WATERMARK_SIZE = 20


def read_page(page: PDFPage, resources: Resources, drawings: Drawings) -> Page:
    canvas, matrix = _painted(page, resources, 0)
    # The page is turned as a reader would turn it, whichever way it is stored or shown.
    turns = Counter(round(own.angle / 90) % 4 for own in canvas.glyphs if not _is_diagonal(own))
    if turn := max(turns, key=turns.__getitem__, default=0):
        canvas, matrix = _painted(page, resources, turn)
    canvas.glyphs = [glyph for glyph in canvas.glyphs if glyph.text]
    mark_hidden(canvas.glyphs, canvas.shapes)
    is_scan = _read_as_scan(canvas)
    shapes = mark_struck(canvas.glyphs, canvas.shapes)
    canvas.glyphs = with_accents(without_overprints(canvas.glyphs))
    annotations = Annotations(canvas, matrix, drawings)
    annotations.read(page.annots)

    tables = ruled_tables(shapes)
    cells = [cell for table in tables for cell in table]
    insets = [own if is_scan else own._replace(scan="") for own in pictures(shapes)]
    body = [glyph for glyph in canvas.glyphs if not _is_watermark(glyph)]
    insets += [*figures(shapes, body, cells, drawings), *annotations.insets]
    insets = _linked(canvas.glyphs, insets, annotations.links)
    watermark = text_of([glyph for glyph in canvas.glyphs if _is_watermark(glyph)])
    unknown = sum(glyph.text.startswith(OPEN + UNKNOWN) for glyph in canvas.glyphs)
    return Page(
        _lines(with_insertions_placed(body), insets, tables, canvas.box),
        canvas.box,
        [watermark] * bool(watermark),
        annotations.comments,
        sum(not glyph.text.isspace() for glyph in canvas.glyphs) - unknown,
        unknown,
    )


def _painted(page: PDFPage, resources: Resources, turn: int) -> tuple[Canvas, Matrix]:
    media, crop = (
        around(corners(list(own), _TURNS[turn])) for own in (page.mediabox, page.cropbox)
    )
    shown = crop.within(media)
    matrix = mult_matrix(_TURNS[turn], (1, 0, 0, 1, -shown.left, -shown.top))
    canvas = Canvas(resources, Box(0, 0, shown.width, shown.height))
    canvas.paint(page.contents, page.resources, matrix)
    return canvas, matrix


def _is_diagonal(glyph: Glyph) -> bool:
    return 14 < glyph.angle % 90 < 76


def _is_watermark(glyph: Glyph) -> bool:
    return _is_diagonal(glyph) and glyph.size > _MIN_WATERMARK_SIZE


def _read_as_scan(canvas: Canvas) -> bool:
    """A scan may bear a stamp. If OCR was run, its unseen text stands for what is seen."""
    pictured = sum(own.box.width * own.box.height for own in canvas.shapes if own.is_picture)
    seen = sum(not glyph.style.hidden for glyph in canvas.glyphs)
    if pictured <= canvas.box.width * canvas.box.height / 2 or seen > _MAX_STAMP_LETTERS:
        return False
    unseen = [glyph for glyph in canvas.glyphs if glyph.style.hidden]
    for glyph in unseen if len(unseen) > seen else ():
        glyph.style = glyph.style._replace(hidden=False)
    return True


def _linked(glyphs: list[Glyph], insets: list[Inset], links: list[tuple[Box, str]]) -> list[Inset]:
    """Gives the glyphs and the insets the addresses that they lead to."""
    for area, address in links:
        words = [glyph for glyph in glyphs if area.holds(glyph.box.centre)]
        for glyph in words:
            glyph.style = glyph.style._replace(address=address)
        held = [n for n, inset in enumerate(insets) if area.holds(inset.box.centre)]
        for n in held:
            insets[n] = insets[n]._replace(style=insets[n].style._replace(address=address))
        if not words and not held:
            insets.append(Inset(f"({address})", area))
    return insets


def _lines(glyphs: list[Glyph], insets: list[Inset], tables: list[Table], box: Box) -> list[Line]:
    right_to_left = is_right_to_left(glyphs)
    grids = [(hull(table), table) for table in tables]
    # A table within a cell of another takes its own words.
    grids.sort(key=lambda grid: grid[0].width * grid[0].height)

    def cell_of(place: Box) -> tuple[int, Box] | None:
        centre = place.centre
        for number, (outline, table) in enumerate(grids):
            if outline.holds(centre) and place.height <= outline.height:
                for cell in table:
                    if cell.holds(centre):
                        return number, cell
        return None

    in_cells: dict[Box, list[Glyph]] = defaultdict(list)
    outside: list[Glyph] = []
    first_drawn: dict[int, int] = {}
    for glyph in glyphs:
        if found := cell_of(glyph.box):
            in_cells[found[1]].append(glyph)
            first_drawn.setdefault(found[0], len(outside))
        else:
            outside.append(glyph)
    followers = {n: outside[at] for n, at in first_drawn.items() if at < len(outside)}
    apart = []
    for inset in sorted(insets, key=lambda own: (round(own.box.top), own.box.left)):
        found = None if inset.scan else cell_of(inset.box)
        if not put_in_line(in_cells[found[1]] if found else outside, inset):
            if found:
                in_cells[found[1]].append(as_glyph(inset))
            else:
                apart.append(inset)

    table_rows = [rows(table, in_cells, right_to_left) for _, table in grids]
    lines: list[Line] = []
    cuts = {n: outside.index(g) if g in outside else len(outside) for n, g in followers.items()}
    start = 0
    for number in first_drawn:
        end = max(start, cuts.get(number, len(outside)))
        lines += [*lines_of(outside[start:end], right_to_left), *table_rows[number]]
        start = end
    lines += lines_of(outside[start:], right_to_left)
    floating = _turned_blocks(lines)
    floating += [_as_line(inset) for inset in apart]
    floating += [row for n, own in enumerate(table_rows) if n not in first_drawn for row in own]
    lines = [line for line in lines if not line.floating]
    if right_to_left:  # mirrored, so that every later rule holds for both directions
        for line in lines + floating:
            left, right = box.width - line.box.right, box.width - line.box.left
            line.box = line.box._replace(left=left, right=right)
    lines = with_late_lines_placed(lines)
    for line in floating:
        put_between(lines, line)
    return lines


def _as_line(inset: Inset) -> Line:
    scan = styled(inset.scan, inset.style) if inset.scan else ""
    return Line(styled(inset.text, inset.style), inset.box, floating=True, scan=scan)


def _turned_blocks(lines: Sequence[Line]) -> list[Line]:
    blocks = []
    for is_turned, group in groupby(lines, lambda line: line.floating):
        for run in runs_of(group, _adjoins) if is_turned else ():
            text = joined([line.text for line in run])
            blocks.append(Line(text, hull(line.box for line in run), floating=True))
    return blocks


def _adjoins(run: list[Line], line: Line) -> bool:
    return run[-1].box.gap(line.box) < line.size / 2
