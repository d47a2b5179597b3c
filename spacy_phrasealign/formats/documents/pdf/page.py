"""All that a page shows, as lines in the order of reading."""

from collections import Counter

from pdfminer.pdfpage import PDFPage
from pdfminer.utils import Matrix, mult_matrix

from ....text.notation import OPEN
from .annotations import Annotations
from .canvas import Canvas, Resources
from .drawings import Drawings, figures, pictures
from .flow import page_lines
from .fonts import UNKNOWN
from .geometry import corners
from .glyphs import mark_hidden, mark_struck, with_accents, without_overprints
from .interpreter import paint
from .lines import text_of
from .model import Box, Glyph, Inset, Page, around
from .ruled import ruled_tables, shadings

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
    drawn = figures(shapes, body, cells, drawings)
    # A check box lies on its own outline.
    boxes = [own.box for own in annotations.insets if own.text in ("☐", "☒")]
    body = [own for own in body if not _is_outline(own, boxes)]
    insets += [*(own for own in drawn if not _is_outline(own, boxes)), *annotations.insets]
    insets = _linked(canvas.glyphs, insets, annotations.links)
    watermark = text_of([glyph for glyph in canvas.glyphs if _is_watermark(glyph)])
    unknown = sum(glyph.text.startswith(OPEN + UNKNOWN) for glyph in canvas.glyphs)
    lines = page_lines(body, insets, tables, canvas.box)
    return Page(
        lines,
        canvas.box,
        [watermark] * bool(watermark),
        annotations.comments,
        annotations.inner_links,
        page.pageid,
        matrix,
        sum(not glyph.text.isspace() for glyph in canvas.glyphs) - unknown,
        unknown,
        list(shadings(tables, body, shapes)),
    )


def _painted(page: PDFPage, resources: Resources, turn: int) -> tuple[Canvas, Matrix]:
    media, crop = (
        around(corners(list(own), _TURNS[turn])) for own in (page.mediabox, page.cropbox)
    )
    shown = crop.within(media)
    matrix = mult_matrix(_TURNS[turn], (1, 0, 0, 1, -shown.left, -shown.top))
    canvas = Canvas(resources, Box(0, 0, shown.width, shown.height))
    paint(canvas, page.contents, page.resources, matrix)
    return canvas, matrix


def _is_diagonal(glyph: Glyph) -> bool:
    return 14 < glyph.angle % 90 < 76


def _is_watermark(glyph: Glyph) -> bool:
    return _is_diagonal(glyph) and glyph.size > _MIN_WATERMARK_SIZE


def _is_outline(thing: Glyph | Inset, check_boxes: list[Box]) -> bool:
    return thing.text in ("☐", "□") and any(thing.box.gap(box) < 0 for box in check_boxes)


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
