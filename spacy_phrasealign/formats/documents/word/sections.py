"""Which headers and footers each part of a document has."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ..details import Detail, Target
from ..elements import Element
from .markup import Node, R, W, is_on, value
from .package import Package

_PAGES = {"first": "the first page", "default": "other pages", "even": "even pages"}


class Section(NamedTuple):
    """`parts` has the header and the footer for each kind of page that it tells apart."""

    opening: Target
    parts: dict[str, list[Node]]


def sections(
    main: Node, settings: Node, package: Package, targets: Mapping[Node, Target]
) -> list[Section]:
    """A section takes over the headers and footers of those before it."""
    found = []
    in_force: dict[tuple[str, str], Node] = {}
    for opening, properties in _openings(main, targets):
        for reference in properties.iterchildren(W + "headerReference", W + "footerReference"):
            in_force[reference.get(W + "type", "default"), reference.tag] = reference
        used = {
            "first": is_on(value(properties, "titlePg")),
            "default": True,
            "even": is_on(value(settings, "evenAndOddHeaders")),
        }
        parts: dict[str, list[Node]] = {pages: [] for pages in used if used[pages]}
        for (pages, _), reference in in_force.items():
            if pages in parts:
                parts[pages].append(package.related_xml(reference, reference.get(R + "id")))
        found.append(Section(opening, parts))
    return found


def _openings(main: Node, targets: Mapping[Node, Target]) -> Iterator[tuple[Target, Node]]:
    """A section's properties stand at its end."""
    opening = None
    for node in main.iter(W + "p", W + "sectPr"):
        if node.tag == W + "p":
            opening = opening or targets.get(node)
        else:
            yield opening or Target(""), node
            opening = None


def places(found: list[Section], notes: Mapping[Node, list[Element]]) -> Iterator[Detail]:
    """Told by the words at which a line starts and stops, since a break alone is layout."""
    for note in dict.fromkeys(own for part in notes.values() for own in part if own.text):
        having = {part for part in notes if note in notes[part]}
        stretches: list[str] = []
        for pages, group in groupby(found, partial(_pages, having)):
            start = next(group).opening.brief.quoted if stretches else "the start"
            stretches.append(f"on {pages} from {start}")
        text = note.text.removeprefix(note.number).strip()
        yield Detail(note.number, text, "stands " + ", ".join(stretches))


def _pages(having: set[Node], section: Section) -> str:
    kinds = [pages for pages, parts in section.parts.items() if having.intersection(parts)]
    if len(kinds) == len(section.parts):
        return "every page"
    return " and ".join(_PAGES[own] for own in kinds) or "no page"
