"""SmartArt, as a list that is nested as the diagram is."""

from collections import defaultdict
from collections.abc import Iterator

from ....text.notation import unread
from ..elements import Element, squeezed
from .fingerprints import related_content
from .line import Piece, lines
from .markup import A, Node, R, integer
from .package import Package
from .styles import STRUCK, Look


def diagram_blocks(reference: Node, package: Package) -> list[Element]:
    data = package.related_xml(reference, reference.get(R + "dm"))
    points = {point.get("modelId"): point for point in data.iterfind("{*}ptLst/{*}pt")}
    children: dict[str, list[str]] = defaultdict(list)
    for link in sorted(data.iterfind(".//{*}cxn"), key=lambda own: integer(own.get("srcOrd"))):
        if link.get("type", "parOf") == "parOf":
            ends = (link.get(name) for name in ("parTransId", "destId", "sibTransId"))
            children[link.get("srcId")] += ends

    def items(identifier: str, depth: int) -> Iterator[Element]:
        if (point := points.pop(identifier, None)) is not None:
            pictures = (_picture(blip, package) for blip in point.iter(A + "blip"))
            if text := squeezed(" ".join([drawn_text(point), *pictures])):
                yield Element("item", f"- {text}", max(depth, 1))
            for child in children[identifier]:
                yield from items(child, depth + 1)

    tops_first = sorted(points, key=lambda identifier: points[identifier].get("type") != "doc")
    blocks = [item for identifier in tops_first for item in items(identifier, 0)]
    # Other programs show the drawing that Word keeps beside the data.
    known = " ".join(block.text for block in blocks)
    for cache in data.iterfind(".//{*}dataModelExt"):
        related = package.related(reference, cache.get("relId"))
        if related is not None and related.target in package:
            texts = map(drawn_text, package.xml(related.target).iter(A + "p"))
            blocks += [Element("item", f"- {text}", 1) for text in texts if text not in known]
    # The same words say something else as a cycle than as a hierarchy.
    kinds = [own.get("loTypeId", "").partition("#")[0] for own in data.iterfind(".//{*}prSet")]
    return [Element("paragraph", unread("diagram", "".join(kinds).encode())), *blocks]


def drawn_text(node: Node) -> str:
    """Text in the markup of drawings, which is not that of the body."""
    pieces = []
    for own in node.iter(A + "p", A + "br", A + "t", "{*}oMath"):
        properties = own.getparent().find(A + "rPr")
        written = {} if properties is None else properties.attrib
        raised = integer(written.get("baseline"))
        text = "".join(own.itertext()) if own.tag not in (A + "p", A + "br") else " "
        marks = () if written.get("strike", "noStrike") == "noStrike" else (STRUCK,)
        pieces.append(Piece(text, Look(marks, "^" if raised > 0 else "_" if raised else "")))
    return squeezed(" ".join(lines(pieces)))


def _picture(blip: Node, package: Package) -> str:
    return unread("picture", related_content(blip, blip.get(R + "embed"), package))
