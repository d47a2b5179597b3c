"""Records the glyphs, paths and pictures that a page paints, and whether they are seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdftypes import PDFStream
from pdfminer.utils import Matrix, apply_matrix_pt

from .destinations import Destinations
from .fonts import Fonts, in_plain_letters
from .geometry import as_bar, colour_of, is_rectangle
from .model import Box, Colour, Glyph, Point, Shape, around, hull
from .objects import digest, entry, items, picture_digest, string
from .styles import Style

_ASCENT, _DESCENT = 0.8, 0.2
_MAX_SKEW = 4  # degrees, as of the text of a scan
_MIN_SIZE = 1
_GREY: Colour = (0.5, 0.5, 0.5)
_STROKING_MODES, _FILLING_MODES = (1, 2, 5, 6), (0, 2, 4, 6)


@dataclass
class Resources:
    """What the pages of a file share."""

    catalog: dict[str, Any]
    fonts: Fonts = field(default_factory=Fonts)
    pictures: dict[int, bytes] = field(default_factory=dict)

    @cached_property
    def destinations(self) -> Destinations:
        return Destinations(self.catalog)

    def is_off(self, layer: Any) -> bool:
        """Whether optional content is switched off when the file is opened."""
        if layer is None:
            return False
        settings = entry(self.catalog, "OCProperties", "D")
        off, on = ({id(own) for own in items(entry(settings, key))} for key in ("OFF", "ON"))
        groups = list(map(id, items(entry(layer, "OCGs")) or [layer]))
        if string(entry(settings, "BaseState")) == "OFF":
            return on.isdisjoint(groups)
        return off.issuperset(groups)


class State(NamedTuple):
    clip: Box
    fill_alpha: float = 1
    stroke_alpha: float = 1
    group_alpha: float = 1
    blends: bool = False
    masked: bool = False
    off: bool = False


class _Section(NamedTuple):
    """Marked content."""

    first_glyph: int
    actual_text: str
    off: bool


class Canvas(PDFTextDevice):
    def __init__(self, resources: Resources, box: Box):
        super().__init__(resources.fonts)
        self.resources, self.box = resources, box
        self.glyphs: list[Glyph] = []
        self.shapes: list[Shape] = []
        self.state = State(box)
        self.sections: list[_Section] = []
        self.patterns: Any = None
        self._mode = 0

    @property
    def order(self) -> int:
        return len(self.glyphs) + len(self.shapes)

    @property
    def _off(self) -> bool:
        return self.state.off or bool(self.sections and self.sections[-1].off)

    def open_section(self, actual_text: str, off: bool) -> None:
        self.sections.append(_Section(len(self.glyphs), actual_text, off or self._off))

    def end_tag(self) -> None:
        """Glyphs that join in a syllable or a ligature have their letters stated for them all."""
        if not self.sections:
            return
        first, text, _ = self.sections.pop()
        own = self.glyphs[first:]
        if text and not all(glyph.text.isascii() for glyph in own):
            self.glyphs[first] = replace(
                own[0],
                text=in_plain_letters(text),
                box=hull(glyph.box for glyph in own),
                start=min(glyph.start for glyph in own),
                end=max(glyph.end for glyph in own),
                baseline=max(own, key=lambda glyph: glyph.end - glyph.start).baseline,
            )
            for glyph in own[1:]:
                glyph.text = ""

    def render_string(self, textstate: Any, seq: Any, ncs: Any, graphicstate: Any) -> None:
        self._mode = textstate.render
        super().render_string(textstate, seq, ncs, graphicstate)

    def render_char(
        self,
        matrix: Matrix,
        font: Any,
        fontsize: float,
        scaling: float,
        rise: float,
        cid: int,
        ncs: Any,
        graphicstate: Any,
    ) -> float:
        typeface = self.resources.fonts.typefaces[font]
        advance = font.char_width(cid) * fontsize * scaling
        a, b, c, d, x, y = matrix
        x, y = x + c * rise, y + d * rise
        along = (-c, -d) if font.is_vertical() else (a * scaling, b * scaling)
        angle = round(math.degrees(math.atan2(along[1] * fontsize, along[0] * fontsize))) % 360
        stretch = math.hypot(a, b)
        size = abs(fontsize * typeface.scale * (a * d - b * c)) / (stretch or 1)
        width = abs(advance) * stretch
        if min(angle, 360 - angle) <= _MAX_SKEW:
            angle, start, baseline = 0, x, y
            box = Box(x, y - _ASCENT * size, x + width, y + _DESCENT * size)
        else:
            cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
            start, baseline = x * cos + y * sin, y * cos - x * sin
            box = around(
                (x + forward * cos - down * sin, y + forward * sin + down * cos)
                for forward in (0, width)
                for down in (-_ASCENT * size, _DESCENT * size)
            )
        state = self.state
        filled = self._mode in _FILLING_MODES and state.fill_alpha * state.group_alpha > 0.02
        stroked = self._mode in _STROKING_MODES and state.stroke_alpha * state.group_alpha > 0.02
        seen = (filled or stroked) and size >= _MIN_SIZE and state.clip.holds(box.centre)
        colour = colour_of(graphicstate.ncolor, graphicstate.ncs)
        if stroked:
            outline = colour_of(graphicstate.scolor, graphicstate.scs)
            colour = None if filled and outline != colour else outline
        self.glyphs.append(
            Glyph(
                typeface.text(cid),
                box,
                start,
                start + width,
                baseline,
                max(size, _MIN_SIZE),
                angle,
                typeface.bold,
                colour,
                self.order,
                Style(hidden=self._off or not seen),
            )
        )
        return advance

    def paint_path(
        self, graphicstate: Any, stroke: bool, fill: bool, evenodd: bool, path: Sequence[Any]
    ) -> None:
        state = self.state
        fill = fill and state.fill_alpha * state.group_alpha > 0.02
        stroke = stroke and state.stroke_alpha * state.group_alpha > 0.02
        if self._off or not (fill or stroke):
            return
        inside = colour_of(graphicstate.ncolor, graphicstate.ncs) if fill else None
        outline = (colour_of(graphicstate.scolor, graphicstate.scs) or _GREY) if stroke else None
        pattern = self._pattern(graphicstate.ncolor) if fill and inside is None else b""
        parts = self.subpaths(path)
        boxes = [around(points) for _, points in parts]
        # The second part of a frame is its hole.
        is_frame = len(boxes) == 2 and hull(boxes) in boxes
        for (steps, points), box in zip(parts, boxes, strict=True):
            shape = Shape(box, self.order, steps, points, inside, outline, content=pattern)
            shape.rectangular = is_rectangle(steps, points)
            shape.opaque = self._covers and not pattern
            if is_frame and fill:
                shape.fill, shape.stroke = None, inside or _GREY
            elif stroke and not fill and shape.is_rule and graphicstate.linewidth > 4:
                shape = as_bar(shape, graphicstate.linewidth)
            self._add(shape)

    def paint_gradient(self, gradient: Any) -> None:
        if not self._off:
            box, content = self.state.clip, digest(entry(gradient, "Function") or gradient)
            corners = [(box.left, box.top), (box.right, box.bottom)]
            self._add(Shape(box, self.order, "s", corners, None, None, False, True, content))

    def render_image(self, name: str, stream: PDFStream) -> None:
        if self._off or self.state.fill_alpha * self.state.group_alpha <= 0.02:
            return
        known = self.resources.pictures
        content = known.get(stream.objid or 0) or picture_digest(stream)
        if stream.objid:
            known[stream.objid] = content
        assert self.ctm is not None
        box = around(apply_matrix_pt(self.ctm, (x, y)) for x in (0, 1) for y in (0, 1))
        shown = box.within(self.state.clip)
        if not (shown.width and shown.height):
            return
        # A picture that is cropped, turned or mirrored shows something else.
        lengths = box.width, box.height, box.width, box.height
        crop = [round(25 * (a - b) / n) for a, b, n in zip(shown, box, lengths, strict=True)]
        turn = [round(4 * own / n) for own, n in zip(self.ctm[:4], lengths, strict=True)]
        has_holes = any(entry(stream, key) for key in ("SMask", "Mask", "ImageMask", "IM"))
        opaque = self._covers and not has_holes
        content += repr((crop, turn)).encode()
        self._add(Shape(shown, self.order, opaque=opaque, rectangular=True, content=content))

    def subpaths(self, path: Sequence[Any]) -> list[tuple[str, list[Point]]]:
        assert self.ctm is not None
        parts: list[tuple[list[str], list[Point]]] = []
        for step, *values in path:
            if step == "m" or not parts:
                parts.append(([], []))
            parts[-1][0].append("c" if step in "vy" else step)
            pairs = zip(values[::2], values[1::2], strict=True)
            points = [apply_matrix_pt(self.ctm, pair) for pair in pairs]
            parts[-1][1].extend(points[:1] * (step in "vy") + points)
        return [("".join(steps), points) for steps, points in parts if len(points) > 1]

    def clip_to(self, points: Sequence[Point]) -> None:
        if points:
            self.state = self.state._replace(clip=around(points).within(self.state.clip))

    @property
    def _covers(self) -> bool:
        state = self.state
        return state.fill_alpha * state.group_alpha > 0.95 and not (state.blends or state.masked)

    def _pattern(self, colour: Any) -> bytes:
        pattern = entry(self.patterns, str(colour[-1] if isinstance(colour, tuple) else colour))
        if isinstance(pattern, PDFStream):  # without the matrix, which only places it
            return digest([pattern.get_data(), entry(pattern, "Resources", "XObject")])
        return digest(entry(pattern, "Shading", "Function") or repr(colour))

    def _add(self, shape: Shape) -> None:
        if shape.box.gap(self.state.clip) <= 1:
            shape.box = shape.box.within(self.state.clip)
            self.shapes.append(shape)
