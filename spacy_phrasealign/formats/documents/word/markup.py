"""The namespaces of a Word file, and how its properties are written."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from lxml import etree

Node: TypeAlias = etree._Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
W15 = "{http://schemas.microsoft.com/office/word/2012/wordml}"
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
VML = "{urn:schemas-microsoft-com:vml}"
OFFICE = "{urn:schemas-microsoft-com:office:office}"

OFF = ("0", "false", "off", "f")


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def tags(namespace: str, names: str) -> frozenset[str]:
    return frozenset(namespace + name for name in names.split())


def value(parent: Node | None, *path: str, namespace: str = W) -> str | None:
    """The `val` of the element at `path`. It is "" if that has none, and None without it."""
    for name in path:
        parent = None if parent is None else next(parent.iterchildren(namespace + name), None)
    return None if parent is None else parent.get(namespace + "val", "")


def is_on(switch: str | None) -> bool:
    return switch is not None and switch not in OFF


def integer(text: str | None, default: int = 0) -> int:
    return int(text) if text and re.fullmatch(r"-?[0-9]{1,15}", text) else default


def by_id(parent: Node, tag: str, key: str) -> dict[str | None, Node]:
    return {child.get(W + key): child for child in parent.iter(W + tag)}


def bare_text(node: Node) -> str:
    return "".join(text.text or "" for text in node.iter(W + "t"))


def unwrapped(parent: Node) -> Iterator[Node]:
    """The children, with content controls and custom tags replaced by what they hold."""
    for child in parent:
        if child.tag in (W + "sdt", W + "sdtContent", W + "customXml"):
            yield from unwrapped(child)
        else:
            yield child


def remove(node: Node) -> None:
    if (parent := node.getparent()) is not None:
        parent.remove(node)


def replace(node: Node, others: list[Node]) -> None:
    if node.getparent() is not None:
        for other in others:
            node.addprevious(other)
        remove(node)


# Marks and properties that show nothing where they stand.
LAYOUT = tags(
    W,
    """annotationRef bookmarkEnd bookmarkStart continuationSeparator customXmlDelRangeEnd
    customXmlDelRangeStart customXmlInsRangeEnd customXmlInsRangeStart customXmlMoveFromRangeEnd
    customXmlMoveFromRangeStart customXmlMoveToRangeEnd customXmlMoveToRangeStart customXmlPr
    endnoteRef fldData footnoteRef lastRenderedPageBreak moveFromRangeEnd moveFromRangeStart
    moveToRangeEnd moveToRangeStart permEnd permStart pPr proofErr rPr rubyPr sdtEndPr sdtPr
    sectPr separator smartTagPr softHyphen tblGrid tblPr tblPrEx tcPr trPr""",
)
