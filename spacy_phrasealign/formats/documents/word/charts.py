"""A chart as its titles, a table of its values, and a fingerprint of all else."""

from collections.abc import Iterator

from ....text.notation import unread
from ..elements import Element, row
from .diagrams import drawn_text
from .fingerprints import content_of
from .markup import Node, R, integer, local_name
from .package import Package

_LABELS, _VALUES = ("cat", "xVal"), ("val", "yVal", "bubbleSize")
_STORES = "{*}numCache", "{*}strCache", "{*}numLit", "{*}strLit"
# The workbook is not shown, and nor is the range in it that the values came from.
_SOURCES = "{*}externalData", "{*}f", "{*}ptCount"


def chart_blocks(reference: Node, package: Package) -> list[Element]:
    related = package.related(reference, reference.get(R + "id"))
    if related is None or related.target not in package:
        return [Element("paragraph", unread("chart", content_of(reference, package)))]
    chart = package.xml(related.target)
    titles = chart.findall(".//{*}title/{*}tx/{*}rich")
    columns: list[tuple[str, dict[int, str]]] = []
    read = set(titles)
    for series in chart.iter("{*}ser"):
        names = series.findall("{*}tx//{*}v")
        read.update(names)
        for data in (own for own in series if local_name(own.tag) in _LABELS + _VALUES):
            points = list(_points(data))
            read.update(points)
            cells = {integer(own.get("idx")): own.findtext("{*}v", "") for own in points}
            is_label = local_name(data.tag) in _LABELS
            name = "" if is_label else " ".join(own.text or "" for own in names)
            if not (is_label and (name, cells) in columns[:1]):
                columns.append((name, cells))
    indexes = sorted({index for _, cells in columns for index in cells})
    # Without stored values, Word shows those of the workbook.
    rest = content_of(chart, package, skipped=read.union(chart.iter(*_SOURCES) if indexes else ()))
    return [
        Element("paragraph", unread("chart", rest)),
        *(Element("paragraph", drawn_text(title)) for title in titles),
        row(name for name, _ in columns),
        *(row(cells.get(index, "") for _, cells in columns) for index in indexes),
    ]


def _points(data: Node) -> Iterator[Node]:
    for store in data.iter(*_STORES):
        yield from store.iterchildren("{*}pt")
