"""What formatting does to the reading of text: it hides, strikes, raises, or makes symbols."""

import re
from typing import Literal, NamedTuple

from .markup import W14, Node, W, by_id, integer, is_on, value

HIDDEN, STRUCK = "hidden", "struck out"
WHITE, _BLACK = "FFFFFF", "000000"

_COLOUR = re.compile("[0-9A-Fa-f]{6}")
_CODE_STYLE = re.compile(r"(source )?code( block)?|html preformatted|preformatted text", re.I)
_HIGHLIGHTS = {
    "black": _BLACK,
    "blue": "0000FF",
    "cyan": "00FFFF",
    "darkBlue": "000080",
    "darkCyan": "008080",
    "darkGray": "808080",
    "darkGreen": "008000",
    "darkMagenta": "800080",
    "darkRed": "800000",
    "darkYellow": "808000",
    "green": "00FF00",
    "lightGray": "C0C0C0",
    "magenta": "FF00FF",
    "red": "FF0000",
    "white": WHITE,
    "yellow": "FFFF00",
}
_LEAST_CONTRAST = 16  # of 255, in the channel that differs most
_LEAST_POINTS = 3.5
_LEAST_WIDTH = 20  # per cent
_LEAST_SHIFT = 2  # points

Properties = dict[str, Node]


class Setting(NamedTuple):
    """What text takes from the page, cell or shape that it stands in.

    background: a colour, or "" if it is not known.
    table_formats: the `rPr` of a table's style that apply, weakest first.
    """

    background: str = WHITE
    marks: tuple[str, ...] = ()
    table_formats: tuple[Node, ...] = ()

    def marking(self, mark: str) -> "Setting":
        return self._replace(marks=tuple(sorted({*self.marks, mark})))


class Look(NamedTuple):
    marks: tuple[str, ...] = ()
    script: Literal["^", "_", ""] = ""
    font: str = ""
    shifted: bool = False  # the script is made by hand, by a shift of the baseline
    vanished: bool = False  # hidden so that it takes no room, not just too faint or small to see


class Styles:
    def __init__(self, styles: Node):
        self._styles = by_id(styles, "style", "styleId")
        self._default_ids = {
            style.get(W + "type"): identifier
            for identifier, style in self._styles.items()
            if is_on(style.get(W + "default"))
        }
        self._defaults = _merged(styles.findall(f"{W}docDefaults/{W}rPrDefault/{W}rPr"))
        self._formats: dict[tuple[str, str | None], Properties] = {}

    def chain(self, kind: str, identifier: str | None) -> list[Node]:
        """A style, and then those that it is based on."""
        chain: list[Node] = []
        style = self._styles.get(
            identifier if identifier in self._styles else self._default_ids.get(kind)
        )
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(value(style, "basedOn"))
        return chain

    def of_paragraph(self, paragraph: Node) -> list[Node]:
        """The paragraph and its styles. Each may have a `pPr`, and the first overrules the rest."""
        return [paragraph, *self.chain("paragraph", value(paragraph, "pPr", "pStyle"))]

    def heading_level(self, paragraph: Node) -> int:
        for style in self.of_paragraph(paragraph)[1:]:
            if named := re.fullmatch("title|heading ([1-6])", (value(style, "name") or "").lower()):
                return int(named[1] or 1)
            if outline := value(style, "pPr", "outlineLvl"):
                return integer(outline) + 1 if 0 <= integer(outline) < 6 else 0
        return 0

    def is_code(self, paragraph: Node) -> bool:
        names = (value(style, "name") or "" for style in self.of_paragraph(paragraph)[1:])
        return any(map(_CODE_STYLE.fullmatch, names))

    def within(self, paragraph: Node, setting: Setting) -> Setting:
        shadings = [own.find(f"{W}pPr/{W}shd") for own in self.of_paragraph(paragraph)]
        return setting._replace(background=background(shadings, setting.background))

    def look(self, direct: list[Node], paragraph_style: str | None, setting: Setting) -> Look:
        """Of text with the `rPr` in `direct` as its own, weakest first."""
        own = _merged(direct)
        layers = [
            _merged(list(setting.table_formats)),
            self._format("paragraph", paragraph_style),
            self._format("character", _value(own, "rStyle")),
        ]
        final = self._defaults | layers[0] | layers[1] | layers[2] | own

        def toggled(name: str) -> bool:
            """Two kinds of style that both switch it on cancel each other."""
            if W + name in own or not any(W + name in layer for layer in layers):
                return is_on(_value(final, name))
            return sum(is_on(_value(layer, name)) for layer in layers) % 2 == 1

        marks = set(setting.marks)
        if toggled("strike") or is_on(_value(final, "dstrike")):
            marks.add(STRUCK)
        vanished = toggled("vanish")
        if vanished or _is_tiny(final) or _blends_in(final, setting.background):
            marks.add(HIDDEN)
        font = final[W + "rFonts"].get(W + "ascii", "") if W + "rFonts" in final else ""
        look = Look(tuple(sorted(marks)), font=font, vanished=vanished)
        if (alignment := _value(final, "vertAlign")) in ("superscript", "subscript"):
            return look._replace(script="^" if alignment == "superscript" else "_")
        if abs(shift := _points(_value(final, "position"), 0)) >= _LEAST_SHIFT:
            return look._replace(script="^" if shift > 0 else "_", shifted=True)
        return look

    def _format(self, kind: str, identifier: str | None) -> Properties:
        if (kind, identifier) not in self._formats:
            chain = reversed(self.chain(kind, identifier))
            formats = [own for style in chain for own in style.iterchildren(W + "rPr")]
            self._formats[kind, identifier] = _merged(formats)
        return self._formats[kind, identifier]


def background(shadings: list[Node | None], behind: str) -> str:
    """The colour of the first `shd` there is, or what shows through it."""
    shading = next((own for own in shadings if own is not None), None)
    if shading is None or (pattern := shading.get(W + "val", "clear")) == "nil":
        return behind
    if pattern not in ("clear", "solid"):
        return ""
    colour = shading.get(W + ("color" if pattern == "solid" else "fill"), "")
    return colour if _COLOUR.fullmatch(colour) else _BLACK if pattern == "solid" else behind


def _merged(formats: list[Node]) -> Properties:
    """Later formats overrule earlier ones. Fonts for other scripts leave the Latin one in force."""
    return {
        child.tag: child
        for own in formats
        for child in own
        if child.tag != W + "rFonts" or child.get(W + "ascii") or child.get(W + "asciiTheme")
    }


def _value(properties: Properties, name: str) -> str | None:
    return value(properties.get(W + name))


def _points(size: str | None, default: float) -> float:
    """A size counts half points, unless it has a unit, as in strict files."""
    found = re.fullmatch(r"(-?[0-9]+(?:\.[0-9]+)?)(pt)?", size or "")
    return float(found[1]) / (1 if found[2] else 2) if found else default


def _is_tiny(properties: Properties) -> bool:
    width = integer((_value(properties, "w") or "").rstrip("%"), 100)
    return _points(_value(properties, "sz"), 10) < _LEAST_POINTS or 0 < width < _LEAST_WIDTH


def _blends_in(properties: Properties, behind: str) -> bool:
    if (fill := properties.get(W14 + "textFill")) is not None:
        outlined = W14 + "textOutline" in properties
        if fill.find(W14 + "noFill") is not None and not outlined:
            return True
    highlight = _HIGHLIGHTS.get(_value(properties, "highlight") or "")
    colour = _value(properties, "color") or ""
    if not _COLOUR.fullmatch(colour):
        return highlight == _BLACK  # the automatic colour adapts to shading, but not to this
    behind = highlight or background([properties.get(W + "shd")], behind)
    if not _COLOUR.fullmatch(behind):
        return False
    channels = zip(bytes.fromhex(colour), bytes.fromhex(behind), strict=True)
    return all(abs(front - back) < _LEAST_CONTRAST for front, back in channels)
