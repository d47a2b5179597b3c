"""The text that a browser would show of some HTML, as blocks."""

import re
from collections.abc import Iterator
from itertools import groupby

from lxml.html import HtmlElement, HTMLParser, document_fromstring

from .elements import Element, label, row, scripted, squeezed

_UNSEEN = frozenset("head script style template svg".split())
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li main menu nav ol option p pre section
    summary table tbody td tfoot th thead tr ul""".split()
).union(_HEADINGS)
_LINE_BREAK = "\u2028"


def html_blocks(html: str) -> list[Element]:
    """Raises ValueError for HTML that the parser gave up on."""
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = document_fromstring(html.encode("utf-8", "replace") + b"<p>", parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise ValueError(fatal[0].message)
    for unseen in [e for e in root.iter() if e.tag in _UNSEEN or "hidden" in e.attrib]:
        unseen.drop_tree()
    return list(_children(root, 0))


def _children(parent: HtmlElement, depth: int) -> Iterator[Element]:
    parts: list[str | HtmlElement] = [parent.text or ""]
    for child in parent:
        holds_blocks = next(child.iter(*_BLOCKS), None) is not None
        parts += child if holds_blocks else _inline(child), child.tail or ""
    number = _integer(parent.get("start"), 1) - 1
    for inline, run in groupby(parts, lambda part: isinstance(part, str)):
        if inline:
            for line in "".join(run).split(_LINE_BREAK):
                yield Element("paragraph", squeezed(line))
            continue
        for child in run:
            assert not isinstance(child, str)
            if child.tag == "li":
                number = _integer(child.get("value"), number + 1)
                numeral = label(number, parent.get("type", "1"))
                yield from _item(child, numeral + "." if parent.tag == "ol" else "-", depth + 1)
            else:
                yield from _block(child, depth)


def _block(element: HtmlElement, depth: int) -> Iterator[Element]:
    if element.tag in _HEADINGS:
        yield Element("heading", _flat(element), _HEADINGS[element.tag])
    elif element.tag == "pre":
        yield Element("code", re.sub(r"(?m)[ \t]+$", "", element.text_content()).strip("\n"))
    elif element.tag == "tr" and len(element) > 1 and element.find(".//table") is None:
        yield row(map(_flat, element))  # any other row only lays out the page
    elif level := _integer(element.get("data-list-level"), 0):  # it starts with its own label
        yield Element("item", _flat(element), min(level, 9))
    else:
        yield from _children(element, depth)


def _item(element: HtmlElement, marker: str, depth: int) -> Iterator[Element]:
    blocks = [block for block in _children(element, depth) if block.text]
    if blocks and blocks[0].kind == "paragraph":
        blocks[0] = Element("item", f"{marker} {blocks[0].text}", depth, marker.strip("-"))
    return iter(blocks)


def _flat(element: HtmlElement) -> str:
    return squeezed(" ".join(block.text for block in _children(element, 0)))


def _inline(element: HtmlElement) -> str:
    text = (element.text or "") + "".join(_inline(child) + (child.tail or "") for child in element)
    match element.tag:
        case "br":
            return _LINE_BREAK
        case "sup" | "sub":
            return scripted(text, "^" if element.tag == "sup" else "_")
        case "s" | "strike" | "del" if text.strip():
            return text.replace(text.strip(), f"~~{text.strip()}~~")
        case "input" if element.get("type") == "checkbox":
            return "☒" if "checked" in element.attrib else "☐"
        case "img" if element.get("alt"):
            return f"[{element.get('alt')}]"
        case "a" if text.strip():
            address = re.sub("^mailto:", "", element.get("href", "#"))
            shown = address.startswith("#") or _bare(address) == _bare(text)
            return text if shown else f"{text} ({address})"
    return text


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"-?[0-9]{1,9}", value) else default


def _bare(address: str) -> str:
    return re.sub("^https?://", "", address.strip(" /"))
