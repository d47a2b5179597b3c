"""What the stages of the PDF reader hand on. Lengths are points, from the page's top left."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from pdfminer.utils import Matrix

from ..details import Detail
from .styles import Style, unstyled

Point = tuple[float, float]
Colour = tuple[float, ...]  # red, green and blue, from 0 to 1
WHITE: Colour = (1.0, 1.0, 1.0)
_MAX_RULE_WIDTH = 3.1
_BAND_HEIGHT = 16
_MAX_PAGE_HEIGHT = 14_400


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2

    def holds(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def gap_across(self, other: "Box") -> float:
        """Negative where one lies over or under the other."""
        return max(self.left, other.left) - min(self.right, other.right)

    def gap_down(self, other: "Box") -> float:
        """Negative where they lie side by side."""
        return max(self.top, other.top) - min(self.bottom, other.bottom)

    def gap(self, other: "Box") -> float:
        return max(self.gap_across(other), self.gap_down(other))

    def within(self, other: "Box") -> "Box":
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, max(left, right), max(top, bottom))


def around(points: Iterable[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def hull(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


def alike(first: Colour | None, second: Colour | None) -> bool:
    if first is None or second is None:
        return False
    return all(abs(a - b) < 0.04 for a, b in zip(first, second, strict=True))


@dataclass(slots=True, eq=False)
class Glyph:
    """A letter, or anything that takes a letter's place, such as a field's value.

    start, end, baseline: along and across the direction of writing, which `angle` gives.
    order: counts all that is painted on the page.
    """

    text: str
    box: Box
    start: float
    end: float
    baseline: float
    size: float
    angle: int = 0
    bold: bool = False
    colour: Colour | None = None
    order: int = 0
    style: Style = Style()
    inserted: bool = False  # not of the page's own text, and so a word of its own


@dataclass(slots=True, eq=False)
class Shape:
    """A path or a picture. `steps` has a letter for each of a path's operators."""

    box: Box
    order: int
    steps: str = ""
    points: Sequence[Point] = ()
    fill: Colour | None = None
    stroke: Colour | None = None
    opaque: bool = True
    rectangular: bool = False
    content: bytes = b""  # of a picture, or of the pattern that fills a path

    @property
    def is_picture(self) -> bool:
        return not self.steps

    @property
    def is_coloured(self) -> bool:
        return bool(self.content) or (self.fill is not None and not alike(self.fill, WHITE))

    @property
    def is_rule(self) -> bool:
        thin, long = sorted((self.box.width, self.box.height))
        is_dot = "c" in self.steps and long < 3 * thin
        is_thin = thin < _MAX_RULE_WIDTH or (thin < 2 * _MAX_RULE_WIDTH and long > 60 * thin)
        return not self.is_picture and is_thin and not is_dot


class Inset(NamedTuple):
    """What has a place on the page but none in its text: a field's value, a picture.

    One that is `inline` joins the line that it stands on, however far from its words.
    """

    text: str
    box: Box
    inline: bool = False
    style: Style = Style()
    scan: str = ""  # a picture's text, should it prove to be a scanned page


@dataclass(eq=False)
class Line:
    """Words on one baseline with no wide gap, or a row of a table."""

    text: str
    box: Box
    size: float = 0
    bold: bool = False
    first_width: float = 0  # of the first word, up to where it could be broken
    tabbed: bool = False  # whether more than a space follows the first word
    headroom: float = 0  # how far a picture in the line rises above its letters
    cells: list[str] = field(default_factory=list)  # each with the ends of its lines
    floating: bool = False  # outside the flow of the text, like a picture or a turned label
    starts_table: bool = False
    scan: str = ""
    page: int = 0

    @property
    def plain(self) -> str:
        return unstyled(self.text)


class Destination(NamedTuple):
    """`page` is an object's number. The lengths are PDF's own, and None if left open."""

    name: str
    page: int | None
    left: float | None = None
    top: float | None = None


@dataclass
class Page:
    """The lines are in the order of reading, columns included."""

    lines: list[Line]
    box: Box
    watermarks: list[str]
    comments: list[tuple[Box, str]]
    inner_links: list[tuple[str, Destination]]  # with their words
    identifier: object
    matrix: Matrix  # from PDF's own lengths
    letters: int
    unknown_glyphs: int
    details: list[Detail]


Placed = TypeVar("Placed", Glyph, Shape)


class Bands(Generic[Placed]):
    """Finds what lies at some height without a look at all that is on the page."""

    def __init__(self, items: Iterable[Placed]):
        self._bands: dict[int, list[Placed]] = defaultdict(list)
        for item in items:
            for band in _bands_of(item.box.top, item.box.bottom):
                self._bands[band].append(item)

    def at(self, height: float) -> Sequence[Placed]:
        """In the order given. Some may only be close to that height."""
        return self._bands.get(int(height // _BAND_HEIGHT), ())

    def beside(self, box: Box) -> list[Placed]:
        bands = (self._bands.get(band, ()) for band in _bands_of(box.top, box.bottom))
        found = dict.fromkeys(item for band in bands for item in band)
        return [item for item in found if item.box.gap_down(box) <= 0]

    def inside(self, box: Box) -> list[Placed]:
        return [item for item in self.beside(box) if box.holds(item.box.centre)]


def _bands_of(top: float, bottom: float) -> range:
    top, bottom = max(top, -_MAX_PAGE_HEIGHT), min(bottom, _MAX_PAGE_HEIGHT)
    return range(int(top // _BAND_HEIGHT), int(bottom // _BAND_HEIGHT) + 1)
