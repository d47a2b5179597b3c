"""Pictures, shapes, charts and embedded objects, in DrawingML and in the older VML."""

import re
from collections.abc import Iterable

from ....text.notation import unread
from ..elements import Element, squeezed, with_marks
from .charts import chart_blocks
from .diagrams import diagram_blocks, drawn_text
from .fingerprints import content_of, related_content
from .markup import OFFICE, VML, A, Node, R, W, integer, is_on, local_name, tags
from .package import Package
from .styles import HIDDEN, WHITE, Setting
from .tables import Read

DRAWINGS = tags(W, "drawing pict object")

_LAYOUT = frozenset(
    """bg cNvFrPr cNvGraphicFramePr cNvGrpSpPr cNvPr docPr effectExtent extent extLst grpSpPr lock
    nvGrpSpPr positionH positionV shapetype simplePos sizeRelH sizeRelV whole wrap wrapNone
    wrapSquare wrapThrough wrapTight wrapTopAndBottom xfrm""".split()
)
_FRAMES = frozenset("anchor drawing graphic graphicData graphicFrame inline object pict".split())
_GROUPS = frozenset("group grpSp lockedCanvas wgp wpc".split())
_VML_SHAPES = tags(VML, "arc background curve image line oval polyline rect roundrect shape")
_VML_GEOMETRY = {"oval": "ellipse", "roundrect": "roundRect", "#_x0000_t202": "rect"}
_VML_COLOURS = {
    "BLACK": "000000",
    "BLUE": "0000FF",
    "GRAY": "808080",
    "GREEN": "008000",
    "RED": "FF0000",
    "SILVER": "C0C0C0",
    "WHITE": WHITE,
    "YELLOW": "FFFF00",
}
_UNREAD = {"contentPart": "ink", "control": "control"}
# Around text these are only a frame. Any other shape, such as an arrow, adds to what it says.
_BOXES = ("rect", "roundRect", "ellipse", "shape")
_SIDES = "left", "top", "right", "bottom"
_FULL_TURN = 21_600_000
_THICKEST_RULE = 38_100  # 3 points
_GROUP_STEPS = 20  # how finely a shape's place within a group is told apart


class Drawing:
    """`signs` stand in the line for what cannot be read. `blocks` hold the text of shapes."""

    def __init__(self, node: Node, package: Package, setting: Setting, read: Read):
        self.signs: list[str] = []
        self.blocks: list[Element] = []
        self._package = package
        self._read = read
        self._visit(node, setting)

    def _visit(self, node: Node, setting: Setting) -> None:
        name = local_name(node.tag)
        if _is_hidden(node):
            setting = setting.marking(HIDDEN)
        if name in _FRAMES or name in _GROUPS:
            for child in sorted(node, key=_place) if name in _GROUPS else node:
                self._visit(child, setting)
        elif name == "pic":
            self._sign("picture", [self._picture(node), _turn(node)], setting)
        elif name in ("wsp", "sp", "cxnSp", "txSp"):
            self._shape(node, setting)
        elif node.tag in _VML_SHAPES:
            self._vml_shape(node, setting)
        elif name == "chart":
            self._add(chart_blocks(node, self._package), setting)
        elif name == "relIds":
            self._add(diagram_blocks(node, self._package), setting)
        elif name == "OLEObject":
            data = related_content(node, node.get(R + "id"), self._package)
            self._sign("object", [data], setting)
        elif name not in _LAYOUT:
            self._sign(_UNREAD.get(name, "drawing"), [content_of(node, self._package)], setting)
        self._links(node)

    def _links(self, node: Node) -> None:
        links = node.iterfind(f"./{{*}}docPr/{A}hlinkClick")
        if node.tag.endswith(("}pic", "}wsp")):
            links = node.iterfind(f".//{{*}}cNvPr/{A}hlinkClick")
        related = (self._package.related(link, link.get(R + "id")) for link in links)
        for address in [own.target for own in related if own] + [node.get("href")]:
            if address and not address.startswith("#") and f"({address})" not in self.signs:
                self.signs.append(f"({address})")

    def _picture(self, node: Node) -> list[object]:
        found: list[object] = []
        for blip in node.iterfind(f"{{*}}blipFill/{A}blip"):
            files = [blip, *blip.iterfind(".//{*}svgBlip")]
            content = b"".join(self._file(own, R + "embed", R + "link") for own in files)
            crop = next(blip.getparent().iterchildren(A + "srcRect"), blip)
            effects = [own for own in blip if own.tag != A + "extLst" and (len(own) or own.attrib)]
            found += content, [_fraction(crop.get(side[0]), 100_000) for side in _SIDES]
            found += [content_of(effect, self._package) for effect in effects]
        return found

    def _file(self, node: Node, *attributes: str) -> bytes:
        identifier = next(filter(None, map(node.get, attributes)), None)
        return related_content(node, identifier, self._package) or node.get("src", "").encode()

    def _shape(self, shape: Node, setting: Setting) -> None:
        properties = next(shape.iterchildren("{*}spPr"), shape)
        fill = _fill(shape, properties)
        has_text = self._text(shape, setting, fill, drawn_text(shape))
        if picture := self._picture(properties):
            self._sign("picture", [picture, _turn(shape)], setting)
            return
        preset, paths = properties.find(A + "prstGeom"), properties.find(f".//{A}pathLst")
        geometry = "rect" if preset is None else preset.get("prst", "")
        if not has_text and geometry == "rect" and _is_rule(shape):
            return
        if not has_text or geometry not in _BOXES or paths is not None:
            outline = geometry if paths is None else content_of(paths, self._package)
            ends = (properties.find(f"{A}ln/{A}{end}") for end in ("headEnd", "tailEnd"))
            arrows = [end is not None and end.get("type", "none") != "none" for end in ends]
            fill = "" if geometry == "line" or "Connector" in geometry else fill
            self._sign("shape", [outline, fill, arrows, _turn(shape), _in_group(shape)], setting)

    def _vml_shape(self, shape: Node, setting: Setting) -> None:
        if is_on(shape.get(OFFICE + "hr")):
            return
        fill = shape.get("fillcolor", WHITE).partition(" ")[0].lstrip("#").upper()
        fill = _VML_COLOURS.get(fill, fill)
        fill = "".join(digit * 2 for digit in fill) if len(fill) == 3 else fill
        fill = fill if is_on(shape.get("filled", "t")) else ""
        art = " ".join(own.get("string", "") for own in shape.iterchildren(VML + "textpath"))
        has_text = self._text(shape, setting, fill, squeezed(art))
        turn = _vml_turn(shape)
        images = [shape, *shape.iterchildren(VML + "imagedata", VML + "fill")]
        files = {own: self._file(own, R + "id", OFFICE + "relid", R + "href") for own in images}
        for image, content in files.items():
            if content:
                crop = [_fraction(image.get("crop" + side), 1) for side in _SIDES]
                self._sign("picture", [[content, crop], turn], setting)
        name = shape.get("type") or local_name(shape.tag)
        if not has_text and not any(files.values()) and shape.getparent().tag != W + "object":
            stroke = next(shape.iterchildren(VML + "stroke"), shape)
            arrows = [stroke.get(end, "none") != "none" for end in ("startarrow", "endarrow")]
            outline = shape.get("path") or shape.get("points") or _VML_GEOMETRY.get(name, name)
            fill = "" if name == "line" else fill
            self._sign("shape", [outline, fill, arrows, turn, _in_group(shape)], setting)
        for ink in shape.iterchildren(OFFICE + "ink"):
            self._sign("ink", [content_of(ink, self._package)], setting)

    def _text(self, shape: Node, setting: Setting, fill: str, drawn: str) -> bool:
        """Adds the text of a shape, and says whether it has any."""
        before = len(self.blocks)
        boxes = shape.findall(f"*/{W}txbxContent")
        for box in boxes:
            behind = WHITE if fill in ("BG1", "LT1") else fill or setting.background
            self.blocks += self._read(box, Setting(behind, setting.marks))
        if drawn and not boxes:
            self._add([Element("paragraph", drawn)], setting)
        # A box that holds only a page number has no blocks, and is no shape to report.
        fields = (box.iter(W + "fldChar", W + "fldSimple", W + "pgNum") for box in boxes)
        return len(self.blocks) > before or any(map(list, fields))

    def _add(self, blocks: Iterable[Element], setting: Setting) -> None:
        self.blocks += [
            block._replace(text=with_marks(block.text, setting.marks)) for block in blocks
        ]

    def _sign(self, what: str, content: list[object], setting: Setting) -> None:
        self.signs.append(with_marks(unread(what, repr(content).encode()), setting.marks))


def is_watermark(drawing: Node) -> bool:
    """For a drawing in a header. Word names its watermarks, and other programs use WordArt."""
    names = (own.get("id", "") + own.get("name", "") for own in drawing.iter("{*}docPr", VML + "*"))
    named = any("watermark" in name.lower() for name in names)
    return named or drawing.find(f"*/{VML}textpath[@string]") is not None


def _is_rule(shape: Node) -> bool:
    """A thin bar in the line of text, which is how LibreOffice saves a horizontal rule."""
    extent = shape.find("../../../{*}extent")
    if extent is None or local_name(extent.getparent().tag) != "inline":
        return False
    height = integer(extent.get("cy"))
    return height <= _THICKEST_RULE and 10 * height < integer(extent.get("cx"))


def _is_hidden(node: Node) -> bool:
    descriptions = node.iterchildren("{*}docPr", "{*}cNvPr")
    hidden = any(is_on(own.get("hidden")) for own in descriptions)
    return hidden or _vml_style(node).get("visibility") == "hidden"


def _fill(shape: Node, properties: Node) -> str:
    """A colour, the name of one in the theme, the kind of another fill, or "" for none."""
    own = properties.iterchildren(*tags(A, "noFill solidFill gradFill pattFill blipFill"))
    fill = next(own, shape.find(f"{{*}}style/{A}fillRef"))
    if fill is None or fill.tag == A + "noFill" or fill.get("idx") == "0":
        return ""
    colours = [child.get("val", "") for child in fill.iter() if child.tag.endswith("Clr")]
    return " ".join(colours).upper() or local_name(fill.tag)


def _fraction(written: str | None, whole: int) -> float:
    """Rounded, since programs convert a crop to their own units and back."""
    found = re.fullmatch(r"(-?[0-9]*\.?[0-9]+)([%f]?)", written or "")
    if not found:
        return 0.0
    return round(float(found[1]) / {"%": 100, "f": 65_536, "": whole}[found[2]], 3) + 0.0


def _transform(node: Node) -> Node | None:
    return next(node.iterfind("{*}xfrm"), next(node.iterfind(f"*/{A}xfrm"), None))


def _turn(node: Node) -> tuple[int, bool, bool]:
    """The rotation in degrees, and whether it is mirrored either way."""
    transform = _transform(node)
    written = {} if transform is None else transform.attrib
    degrees = round(360 * integer(written.get("rot")) / _FULL_TURN) % 360
    return degrees, is_on(written.get("flipH")), is_on(written.get("flipV"))


def _vml_style(node: Node) -> dict[str, str]:
    return dict(re.findall(r"([\w-]+)\s*:\s*([^;]*)", node.get("style", "")))


def _vml_turn(shape: Node) -> tuple[int, bool, bool]:
    style = _vml_style(shape)
    flip = style.get("flip", "")
    return integer(style.get("rotation")) % 360, "x" in flip, "y" in flip


def _place(node: Node) -> tuple[int, int]:
    """Top and left, in the units of its group."""
    transform = _transform(node)
    if transform is not None and (offset := transform.find(A + "off")) is not None:
        return integer(offset.get("y")), integer(offset.get("x"))
    style = _vml_style(node)
    return integer(style.get("top")), integer(style.get("left"))


def _in_group(shape: Node) -> list[int]:
    """Where a shape lies among the others of its group: an arrow there joins certain boxes."""
    group = shape.getparent()
    if local_name(group.tag) not in _GROUPS:
        return []
    places = [_place(own) for own in group if local_name(own.tag) not in _LAYOUT]
    extent = max(max(axis) - min(axis) for axis in zip(*places, strict=True)) or 1
    corner = map(min, zip(*places, strict=True))
    offsets = zip(_place(shape), corner, strict=True)
    return [round(_GROUP_STEPS * (own - least) / extent) for own, least in offsets]
