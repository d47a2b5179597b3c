"""The ways in which a style hides text or strikes it out."""

import re
from functools import lru_cache

from tinycss2 import parse_component_value_list
from tinycss2.color4 import Color, parse_color

from .css import Style

HIDDEN, STRUCK = "hidden", "struck out"

_ZERO = r"(0+\.?0*|\.0+)([a-z]*|%)"
_SPECK = rf"{_ZERO}|1px"
_FAR_OFF = r"-\d{3,}(\.\d+)?r?em|-(999|\d{4,})(\.\d+)?[a-z]+"
_HIDING = {
    "display": "none",
    "content-visibility": "hidden",
    "opacity": _ZERO,
    "filter": rf".*opacity\({_ZERO}\).*",
    "transform": rf".*(scale[xy]?\({_ZERO}[,)]|translate[xy]?\(({_FAR_OFF})).*",
    "scale": _ZERO,
    "clip": rf"rect\((({_SPECK})[, ]+){{3}}({_SPECK})\)",
    "clip-path": rf"inset\((50|100)%\)|circle\({_ZERO}\)",
} | dict.fromkeys("left right top text-indent margin-left margin-top".split(), _FAR_OFF)
_SIZES = "width", "height", "max-width", "max-height"


def lasting_marks(style: Style) -> list[str]:
    """Those that no element inside can undo."""
    is_cut_off = _is(style, "overflow", "hidden|clip") or _is(style, "overflow-y", "hidden|clip")
    hidden = any(_is(style, name, _HIDING[name]) for name in style if name in _HIDING) or (
        is_cut_off and any(_is(style, size, _SPECK) for size in _SIZES)
    )
    return [HIDDEN] * hidden + [STRUCK] * _is(style, "text-decoration", ".*line-through.*")


def is_invisible(style: Style) -> bool:
    """By inherited properties, which an element inside can set again."""
    if _is(style, "visibility", "hidden|collapse") or _is(style, "font-size", _SPECK):
        return True
    if _is(style, "font", rf"{_ZERO}[/ ].*"):
        return True
    ink = _colour(style.get("color", ""))
    paper = style.get("paper", "white")
    return ink is not None and (ink.alpha == 0 or ink == _colour(paper))


def paper_of(style: Style) -> Style:
    """The background as an inherited property, since it shows through the elements inside."""
    background = style.get("background-image", "none")
    if background == "none":
        background = style.get("background", "none")
    colour = _colour(background)
    is_clear = background in ("none", "inherit", "initial") or (
        colour is not None and colour.alpha == 0
    )
    return {} if is_clear else {"paper": background}


def _is(style: Style, name: str, pattern: str) -> bool:
    return name in style and bool(re.fullmatch(pattern, style[name], re.IGNORECASE))


@lru_cache(maxsize=256)
def _colour(value: str) -> Color | None:
    colours = map(parse_color, parse_component_value_list(value)) if value else ()
    found = next((colour for colour in colours if isinstance(colour, Color)), None)
    return found.to("srgb") if found is not None and found.space in ("hsl", "hwb") else found
