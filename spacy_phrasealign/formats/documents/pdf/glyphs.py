"""The glyphs as a reader sees them: once each, with their accents, struck out or not at all."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from .model import WHITE, Bands, Glyph, Shape, alike

_ACCENTS = {
    accent: unicodedata.lookup(f"COMBINING {name}")
    for accents, name in [
        ("`ˋ", "GRAVE ACCENT"),
        ("´ˊ", "ACUTE ACCENT"),
        ("^ˆ", "CIRCUMFLEX ACCENT"),
        ("~˜", "TILDE"),
        ("¯ˉ", "MACRON"),
        ("˘", "BREVE"),
        ("˙", "DOT ABOVE"),
        ("¨", "DIAERESIS"),
        ("˚", "RING ABOVE"),
        ("˝", "DOUBLE ACUTE ACCENT"),
        ("ˇ", "CARON"),
        ("¸", "CEDILLA"),
        ("˛", "OGONEK"),
    ]
    for accent in accents
}
_DOTTED = {"ı": "i", "ȷ": "j"}


def mark_hidden(glyphs: Sequence[Glyph], shapes: Sequence[Shape]) -> None:
    """Text is hidden under what covers it, and on a ground of its own colour."""
    areas = Bands(own for own in shapes if (own.fill or own.content) and not own.is_rule)
    for glyph in glyphs:
        centre = glyph.box.centre
        here = [area for area in areas.at(centre[1]) if area.box.holds(centre)]
        covered = any(
            area.order > glyph.order
            and area.opaque
            and area.rectangular
            and -area.box.gap_down(glyph.box) > glyph.box.height / 2
            for area in here
        )
        under = [area for area in here if area.order < glyph.order]
        ground = under[-1].fill if under else WHITE
        # Which parts of its box another shape fills is not known.
        is_even = not under or (under[-1].opaque and under[-1].rectangular)
        if covered or (is_even and alike(glyph.colour, ground)):
            glyph.style = glyph.style._replace(hidden=True)


def mark_struck(glyphs: Sequence[Glyph], shapes: Sequence[Shape]) -> list[Shape]:
    """Marks the glyphs that a line runs through, and gives the other shapes."""
    bands, others = Bands(glyphs), []
    for shape in shapes:
        ink = shape.stroke or shape.fill
        is_thin = shape.is_rule or (shape.rectangular and shape.fill and shape.box.height < 6)
        is_line = is_thin and not alike(ink, WHITE)
        near = bands.beside(shape.box) if is_line else []
        struck = [glyph for glyph in near if _runs_through(shape, glyph)]
        for glyph in struck:
            glyph.style = glyph.style._replace(struck=True)
        others += [shape] * (not struck)
    return others


def _runs_through(line: Shape, glyph: Glyph) -> bool:
    (x, y), box = glyph.box.centre, line.box
    if glyph.angle == 0 and box.height < min(box.width, glyph.size / 2):
        rise = (glyph.baseline - box.centre[1]) / glyph.size
        return box.left <= x <= box.right and 0.12 < rise < 0.55
    if glyph.angle in (90, 270) and box.height > box.width:
        return box.top <= y <= box.bottom and abs(box.centre[0] - x) < 0.2 * glyph.size
    return False


def without_overprints(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Text is drawn twice to look bold, or to cast a shadow."""
    places: dict[tuple[str, int, int], list[Glyph]] = defaultdict(list)
    kept = []
    for glyph in glyphs:
        reach = min(0.15 * glyph.size, 0.6 * (glyph.end - glyph.start))
        bands = {int((glyph.baseline + shift) // 8) for shift in (-reach, 0, reach)}
        twins = [
            other
            for band in bands
            for other in places[glyph.text, glyph.angle, band]
            if abs(other.start - glyph.start) < reach
            and abs(other.baseline - glyph.baseline) < reach
            and abs(other.size - glyph.size) < reach
        ]
        # What was covered and written anew is there twice: once hidden, and once seen.
        if all(twin.style.hidden != glyph.style.hidden for twin in twins):
            places[glyph.text, glyph.angle, int(glyph.baseline // 8)].append(glyph)
            kept.append(glyph)
    return kept


def with_accents(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """An accent that is drawn by itself joins the letter that it stands over or under."""
    kept = []
    for n, glyph in enumerate(glyphs):
        is_mark = all(map(unicodedata.combining, glyph.text))
        if not is_mark and glyph.text not in _ACCENTS:
            kept.append(glyph)
            continue
        middle = (glyph.start + glyph.end) / 2
        reach = glyph.size / 20 if is_mark else 0
        bases = [
            own
            for own in glyphs[max(0, n - 3) : n + 4]
            if own.text[0].isalpha()
            and own.text not in _ACCENTS
            and own.start - reach < middle < own.end + reach
            and abs(own.baseline - glyph.baseline) < 0.7 * own.size
        ]
        if not bases:
            kept.append(glyph)
            continue
        # A mark without a width lies where one letter ends and the next begins.
        base = next((own for own in bases if own.order < glyph.order), bases[0])
        if unicodedata.bidirectional(base.text[0]) in ("R", "AL"):
            base = max(bases, key=lambda own: own.start)
        accented = _DOTTED.get(base.text, base.text) + _ACCENTS.get(glyph.text, glyph.text)
        base.text = unicodedata.normalize("NFC", accented)
    return kept
