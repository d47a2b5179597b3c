"""What lies on top of a page: form fields, links, comments, stamps and other annotations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from pdfminer.pdftypes import PDFStream
from pdfminer.utils import Matrix, apply_matrix_pt, mult_matrix

from ....text.notation import marked, unread
from .canvas import Canvas
from .drawings import Drawings
from .geometry import as_rgb, corners, own_matrix
from .glyphs import with_accents, without_overprints
from .interpreter import paint
from .lines import text_of
from .model import Box, Destination, Glyph, Inset, Point, Shape, around
from .objects import digest, entry, items, named, numbers, string
from .styles import Style

_HIDDEN_FLAGS = 0b100010
_PUSH_BUTTON, _COMBO_BOX = 1 << 16, 1 << 17
_MAX_FIELD_DEPTH = 50
_EMPHASIS = "Highlight", "Underline", "Squiggly"
_NAMES = {"Ink": "ink"} | dict.fromkeys("Line Square Circle Polygon PolyLine".split(), "drawing")
# Where an annotation lies, who made it, and what is read apart from it.
_NO_CONTENT = frozenset("Rect QuadPoints RD InkList Vertices L CL AP T F Contents RC Subj".split())


@dataclass
class Annotations:
    """Reads a page's annotations, and marks the glyphs on `canvas` that they strike or cover."""

    canvas: Canvas
    matrix: Matrix
    drawings: Drawings
    insets: list[Inset] = field(default_factory=list)
    links: list[tuple[Box, str]] = field(default_factory=list)
    inner_links: list[tuple[str, Destination]] = field(default_factory=list)
    comments: list[tuple[Box, str]] = field(default_factory=list)

    def read(self, annotations: Any) -> None:
        placed = [
            (around(corners(entry(own, "Rect"), self.matrix) or [(0, 0)]), own)
            for own in items(annotations)
            if isinstance(own, dict)
        ]
        for box, annotation in sorted(placed, key=lambda own: (round(own[0].top), own[0].left)):
            self._read_one(annotation, box)

    def _read_one(self, annotation: dict[str, Any], box: Box) -> None:
        kind = string(entry(annotation, "Subtype"))
        comment = string(entry(annotation, "Contents")) or _rich_text(entry(annotation, "RC"))
        flags = int(sum(numbers(entry(annotation, "F"))))
        hidden = flags & _HIDDEN_FLAGS or self.canvas.resources.is_off(entry(annotation, "OC"))
        text, inline = "", True
        if address := _address(entry(annotation, "A")):
            self.links += [(area, address) for area in self._areas(annotation, box)]
        elif target := self.canvas.resources.destinations.of(annotation):
            self.inner_links.append((text_of(self._mark(annotation, box, kind, True)), target))
        if kind in ("Link", "Popup"):
            return
        if kind == "Widget":
            text, comment = self._field(annotation, box), ""
        elif kind == "FreeText":
            text, comment = _as_shown(comment, self._appearance(annotation, box)), ""
        elif kind in (*_EMPHASIS, "StrikeOut"):
            words = text_of(self._mark(annotation, box, kind, bool(hidden)))
            comment += f" (on “{words}”)" * bool(comment and words and words != comment)
        elif kind == "Stamp":
            shown = self._seen(annotation, box) or string(entry(annotation, "Name")) or "Draft"
            text, inline = marked("stamp", shown), False
        elif kind == "FileAttachment":
            text, inline = attachment(entry(annotation, "FS")), False
        elif kind != "Text":
            self._cover(annotation, box, kind, bool(hidden))
            text = unread(_NAMES.get(kind, "annotation"), self._content(annotation, box))
            inline = box.height < 30
        if text:
            self.insets.append(Inset(text, box, inline, Style(hidden=bool(hidden))))
        if comment:
            self.comments.append((box, marked("hidden", comment) if hidden else comment))

    def _areas(self, annotation: dict[str, Any], box: Box) -> list[Box]:
        points = self._points(entry(annotation, "QuadPoints"))
        return [around(points[n : n + 4]) for n in range(0, len(points), 4)] or [box]

    def _points(self, array: Any) -> list[Point]:
        values = numbers(array)
        pairs = zip(values[::2], values[1::2], strict=False)
        return [apply_matrix_pt(self.matrix, pair) for pair in pairs]

    def _mark(self, annotation: dict[str, Any], box: Box, kind: str, hidden: bool) -> list[Glyph]:
        areas = self._areas(annotation, box)
        glyphs = [g for g in self.canvas.glyphs if any(own.holds(g.box.centre) for own in areas)]
        plain = [
            Glyph(g.text, g.box, g.start, g.end, g.baseline, g.size, g.angle)
            for g in glyphs
            if g.text
        ]
        colour = as_rgb(numbers(entry(annotation, "C")))
        for glyph in () if hidden else glyphs:
            if kind == "StrikeOut":
                glyph.style = glyph.style._replace(struck=True)
            elif kind == "Highlight" and colour and max(colour) < 0.1:
                glyph.style = glyph.style._replace(hidden=True)
        return plain

    def _cover(self, annotation: dict[str, Any], box: Box, kind: str, hidden: bool) -> None:
        is_solid = numbers(entry(annotation, "IC")) and entry(annotation, "CA") in (None, 1)
        if kind == "Square" and is_solid and not hidden:
            for glyph in self.canvas.glyphs:
                if box.holds(glyph.box.centre):
                    glyph.style = glyph.style._replace(hidden=True)
        elif kind == "Redact":
            self._mark(annotation, box, "StrikeOut", hidden)

    def _field(self, widget: dict[str, Any], box: Box) -> str:
        kind, value = string(_inherited(widget, "FT")), _inherited(widget, "V")
        flags = int(sum(numbers(_inherited(widget, "Ff"))))
        if kind == "Btn" and not flags & _PUSH_BUTTON:
            return "☒" if _is_ticked(widget, string(value)) else "☐"
        if kind == "Tx":
            return _as_shown(string(value), self._appearance(widget, box))
        if kind == "Ch":
            options = [items(own) for own in items(_inherited(widget, "Opt"))]
            names = {string(own[0]): string(own[-1]) for own in options if own}
            chosen = ", ".join(names.get(string(own), string(own)) for own in items(value))
            if flags & _COMBO_BOX:
                return _as_shown(chosen, self._appearance(widget, box))
            # A list shows all that could be chosen.
            rest = [name for name in names.values() if name not in chosen.split(", ")]
            return " ".join([f"☒ {chosen}"] * bool(chosen) + [f"☐ {name}" for name in rest])
        shown = self._seen(widget, box) or string(entry(widget, "MK", "CA"))
        if kind == "Sig" and value:
            return marked("signed", shown or string(entry(value, "Name")) or "digitally")
        return shown

    def _appearance(self, annotation: dict[str, Any], box: Box) -> Canvas:
        canvas = Canvas(self.canvas.resources, self.canvas.box)
        form = entry(annotation, "AP", "N")
        if isinstance(form, dict):
            form = entry(form, string(entry(annotation, "AS")))
        if not isinstance(form, PDFStream):
            return canvas
        matrix = mult_matrix(own_matrix(form), self.matrix)
        drawn = around(corners(entry(form, "BBox"), matrix) or [(0, 0)])
        if drawn.width and drawn.height:
            x, y = box.width / drawn.width, box.height / drawn.height
            fit = x, 0, 0, y, box.left - x * drawn.left, box.top - y * drawn.top
            defaults = entry(canvas.resources.catalog, "AcroForm", "DR")
            paint(canvas, [form], entry(form, "Resources") or defaults, mult_matrix(matrix, fit))
        canvas.glyphs = with_accents(without_overprints([g for g in canvas.glyphs if g.text]))
        return canvas

    def _seen(self, annotation: dict[str, Any], box: Box) -> str:
        """The words of its appearance, and a fingerprint if it has more than a frame beside."""
        canvas = self._appearance(annotation, box)
        rest = [own for own in canvas.shapes if own.is_picture or not _is_frame(own)]
        drawing = [unread("drawing", self.drawings.content(rest))] if rest else []
        return " ".join([text_of(canvas.glyphs), *drawing]).strip()

    def _content(self, annotation: dict[str, Any], box: Box) -> bytes:
        canvas = self._appearance(annotation, box)
        arrays = [*items(entry(annotation, "InkList")), *map(annotation.get, ("Vertices", "L"))]
        strokes = [points for points in map(self._points, arrays) if points]
        shapes = canvas.shapes + [Shape(around(own), 0, "l", own) for own in strokes]
        outline = self.drawings.content(shapes or [Shape(box, 0)])
        rest = {key: value for key, value in annotation.items() if key not in _NO_CONTENT}
        return digest([outline, text_of(canvas.glyphs), string(entry(annotation, "Name")), rest])


def _is_frame(shape: Shape) -> bool:
    return shape.is_rule or shape.rectangular


def _as_shown(value: str, appearance: Canvas) -> str:
    """A viewer may show the stored value or the stored look of it, and the two may differ."""
    shown = text_of(appearance.glyphs)
    if not shown or shown.replace(" ", "") == value.replace(" ", ""):
        return value
    return f"{shown} {marked('stored as', value)}".strip()


def _is_ticked(widget: dict[str, Any], value: str) -> bool:
    if state := string(entry(widget, "AS")):
        return state != "Off"
    states = entry(widget, "AP", "N")
    return value not in ("", "Off") and (not isinstance(states, dict) or value in states)


def _inherited(widget: Any, key: str) -> Any:
    for _ in range(_MAX_FIELD_DEPTH):
        if widget is None or entry(widget, key) is not None:
            break
        widget = entry(widget, "Parent")
    return entry(widget, key)


def _rich_text(value: Any) -> str:
    return " ".join(re.sub("<[^>]*>", " ", string(value)).split())


def _address(action: Any) -> str:
    """Empty for a link within the file."""
    kind = string(entry(action, "S"))
    if kind == "URI":
        address = entry(action, "URI")
        is_utf8 = isinstance(address, bytes) and not address.startswith(b"\xfe\xff")
        address = string(address.decode(errors="backslashreplace") if is_utf8 else address)
        return "" if address.startswith("#") else address
    if kind == "JavaScript":
        return unread("script", digest(entry(action, "JS")))
    return _file_name(entry(action, "F"))


def _file_name(file: Any) -> str:
    return string(file) or string(entry(file, "UF")) or string(entry(file, "F"))


def attachment(file: Any) -> str:
    data = entry(file, "EF", "F") or entry(file, "EF", "UF")
    content = data.get_data() if isinstance(data, PDFStream) else b""
    return unread("attachment", digest([_file_name(file), content]))


def attachments(catalog: dict[str, Any]) -> Iterator[str]:
    """What belongs to the file and not to a page."""
    yield from (attachment(file) for _, file in named(entry(catalog, "Names", "EmbeddedFiles")))
    if entry(catalog, "NeedsRendering"):  # the pages of such a form only stand in for it
        yield unread("form", digest(entry(catalog, "AcroForm", "XFA")))
