"""What cannot be read, as bytes that are the same whenever its content is."""

import hashlib
from collections.abc import Container

from .markup import OFFICE, Node, R, local_name
from .package import Package

_LAYOUT_ELEMENTS = frozenset(
    """axId cNvPr creationId crossAx defRPr dLblPos docPr editId effectExtent endParaRPr extent
    gapWidth lang latin layout lblAlgn lblOffset legendPos majorTickMark minorTickMark printSettings
    roundedCorners rPr showLeaderLines txPr uniqueId useLocalDpi xfrm""".split()
)
_UNSEEN_ATTRIBUTES = frozenset(
    "anchorId editId id paraId textId ObjectID ShapeID shapeid sourceLinked spid".split()
)


def content_of(
    node: Node,
    package: Package,
    seen: dict[str, bytes] | None = None,
    skipped: Container[Node] = (),
) -> bytes:
    """The element with the parts that it refers to. `seen` holds those that were met before."""
    seen = {} if seen is None else seen
    found: list[object] = [node.tag, (node.text or "").strip()]
    for name, written in sorted(node.attrib.items()):
        if name.startswith(R) or name == OFFICE + "relid":
            found += local_name(name), related_content(node, written, package, seen)
        elif local_name(name) not in _UNSEEN_ATTRIBUTES and "}rsid" not in name:
            found += name, written
    for child in node:
        if local_name(child.tag) not in _LAYOUT_ELEMENTS and child not in skipped:
            found += content_of(child, package, seen, skipped), (child.tail or "").strip()
    return hashlib.sha256(repr(found).encode()).digest()


def related_content(
    node: Node, identifier: str | None, package: Package, seen: dict[str, bytes] | None = None
) -> bytes:
    """A part's content, or the address of what lies outside the file."""
    related = package.related(node, identifier)
    if related is not None and related.external:
        return related.target.encode()
    if related is None or related.target not in package:
        return b""
    if not related.target.endswith(".xml"):
        return package.digest(related.target)
    seen = {} if seen is None else seen
    if related.target not in seen:
        seen[related.target] = b""  # in case it leads back to itself
        seen[related.target] = content_of(package.xml(related.target), package, seen)
    return seen[related.target]
