"""The text that a browser would show of some HTML, as blocks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple

from ...text.layout import indent_of
from ...text.notation import QUOTED, marked
from .details import Reading
from .elements import TABLE_END, Element, address_after, note, row, scripted, squeezed
from .web.details import page_details
from .web.embedded import opening, stand_in
from .web.grid import grid
from .web.node import Node, shown_address
from .web.page import LISTS, Page
from .web.pictures import shown_files
from .web.runs import LINE_BREAK, Run, lines, merged

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hgroup hr legend li listing main nav p plaintext pre search
    section summary table tbody td tfoot th thead tr xmp""".split()
).union(_HEADINGS, LISTS)
_ROW_GROUPS = "thead", "tbody", "tfoot"
_SET_APART = re.compile(r"block|flex|grid|list-item|table.*")
_KEEPS_SPACES = "pre", "pre-wrap", "break-spaces"
_SCRIPTS: dict[str, Literal["^", "_"]] = {"sup": "^", "super": "^", "sub": "_"}

Part = Run | Element


class _Nesting(NamedTuple):
    """How many lists and quotations something stands in."""

    lists: int = 0
    quotes: int = 0
    in_code: bool = False

    @property
    def level(self) -> int:
        return self.lists + max(self.quotes, bool(self.lists))


def read_html(html: str, folders: Sequence[Path] = ()) -> Reading:
    """Linked files are looked for in `folders`.

    Raises ValueError or RecursionError for HTML that is too large or too deep to read.
    """
    page = Page(html, folders)
    addresses = [*page.shown_files, *page.sheets.pictures, *page.sheets.missing]
    details, remarks = shown_files(addresses, folders)
    details += page_details(page)
    blocks = _blocks(_parts(page.root, _Nesting()), _Nesting())
    body = [block for block in blocks if block.kind != "note"]
    footnotes = [block for block in blocks if block.kind == "note"]
    footnotes.sort(key=lambda block: (len(block.number), block.number))
    return Reading(body + footnotes + [own for own in page.notes() if own.text], details, remarks)


def _blocks(parts: Iterable[Part], nesting: _Nesting) -> list[Element]:
    blocks: list[Element] = []
    for _, group in groupby(parts, type):
        alike = list(group)
        blocks += [part for part in alike if isinstance(part, Element)]
        for line in map(squeezed, lines(part for part in alike if isinstance(part, Run))):
            if line:
                blocks.append(
                    Element("paragraph", f"{QUOTED} " * nesting.quotes + line, nesting.level)
                )
    return blocks


def _parts(node: Node, nesting: _Nesting) -> list[Part]:
    is_block = node.tag in _BLOCKS
    if (text := stand_in(node)) is not None:
        extras = "".join(own.text for own in node.elements if own.tag == "::extras")
        return [Run(text + extras, node.marks)]
    if nesting.in_code:
        parts = _inline(node, nesting)
        texts = [part.text for part in parts if part.text]
        ends_line = is_block and not (texts and texts[-1].endswith(LINE_BREAK))
        return parts + [Run(LINE_BREAK)] * ends_line
    quoted = [Element("paragraph", QUOTED * nesting.quotes, nesting.level)] * bool(nesting.quotes)
    if _is_code(node):
        return [*quoted, _code(node, nesting)]
    if node.tag == "table" or any(map(_is_row, node.elements)):
        return [*quoted, *_table(node, nesting), TABLE_END]
    if not is_block:
        return _inline(node, nesting)
    # The breaks keep the text around an empty block apart.
    return [Run(LINE_BREAK), *_block(node, nesting), Run(LINE_BREAK)]


def _block(node: Node, nesting: _Nesting) -> list[Element]:
    if node.tag in _HEADINGS:
        text = _flat(node)
        return [
            Element("heading", text and f"{QUOTED} " * nesting.quotes + text, _HEADINGS[node.tag])
        ]
    if "data-note" in node.attributes:
        return [note(node.get("data-note"), _flat(node))]
    if node.tag == "li":
        return _item(node, nesting._replace(lists=max(nesting.lists, 1)))
    if node.tag in (*LISTS, "dd"):
        nesting = nesting._replace(lists=nesting.lists + 1)
    elif node.tag == "blockquote":
        nesting = nesting._replace(quotes=nesting.quotes + 1)
    return _blocks(_content(node, nesting), nesting)


def _content(node: Node, nesting: _Nesting) -> list[Part]:
    keeps_lines = node.style.get("white-space") in (*_KEEPS_SPACES, "pre-line")
    parts: list[Part] = [Run(opening(node), node.marks)]
    for child in node.children:
        if isinstance(child, Node):
            parts += _parts(child, nesting)
        else:
            text = child.replace("\n", LINE_BREAK) if keeps_lines else re.sub(r"\n\s*", " ", child)
            parts.append(Run(text, node.marks))
    return parts


def _inline(node: Node, nesting: _Nesting) -> list[Part]:
    if node.tag == "br":
        return [Run(LINE_BREAK)]
    parts = _content(node, nesting)
    runs = [part for part in parts if isinstance(part, Run)]
    script = _SCRIPTS.get(node.tag) or _SCRIPTS.get(node.style.get("vertical-align", ""))
    if script and len(runs) == len(parts):
        parts = [run._replace(text=scripted(squeezed(run.text), script)) for run in merged(runs)]
        parts = [*_space(node.text[:1]), *parts, *_space(node.text[-1:])]
    elif node.tag == "rt":
        parts = [Run(marked("ruby", " ".join(lines(runs))))]
    address = shown_address(node.get("href")) if node.tag == "a" else ""
    if address and (suffix := address_after(squeezed("".join(run.text for run in runs)), address)):
        parts = _with_address(parts, Run(suffix, node.marks))
    if not nesting.in_code and _SET_APART.fullmatch(node.style.get("display", "")):
        parts = [Run(" "), *parts, Run(" ")]
    return parts


def _space(edge: str) -> list[Part]:
    return [Run(" ")] if edge.isspace() else []


def _with_address(parts: list[Part], address: Run) -> list[Part]:
    """Before any space that ends the link, and struck out if its last words are."""
    last = next((part for part in reversed(parts) if part.text), None)
    if not isinstance(last, Run):
        return [*parts, address]
    marks = last.marks if last.text.strip() else address.marks
    return [*parts, address._replace(marks=marks), *_space(last.text[-1])]


def _item(node: Node, nesting: _Nesting) -> list[Element]:
    marker = node.marker
    if not marker and node.elements and node.elements[0].tag == "::before":
        marker = squeezed(node.elements[0].text)  # a style sheet does its own numbering
        node.children.remove(node.elements[0])
    marker = "-" if marker in ("", "•", "◦", "▪") else marker
    number = marker if any(map(str.isalnum, marker)) else ""
    blocks = _blocks(_content(node, nesting), nesting)
    item = Element("item", marker, nesting.lists + nesting.quotes, number)
    if not blocks or blocks[0].kind not in ("paragraph", "heading"):
        return [item, *blocks]
    first = blocks[0]._replace(number=number) if blocks[0].kind == "heading" else item
    return [first._replace(text=f"{marker} {blocks[0].text}"), *blocks[1:]]


def _is_code(node: Node) -> bool:
    if node.tag == "pre" or (node.tag == "code" and any(own.tag == "br" for own in node.elements)):
        return True
    return (
        node.style.get("white-space") in _KEEPS_SPACES
        and "\n" in node.text.strip()
        and node.tag != "li"
        and not any(own.tag in _BLOCKS for own in node.descendants())
    )


def _code(node: Node, nesting: _Nesting) -> Element:
    parts = _inline(node, nesting._replace(in_code=True))
    code = lines(part for part in parts if isinstance(part, Run))
    if node.style.get("white-space") not in _KEEPS_SPACES:  # only no-break spaces indent it
        code = [line.lstrip(" ") for line in code]
    text = "\n".join(line.rstrip().replace("\xa0", " ") for line in code)
    return Element("code", text.strip("\n"), nesting.level)


def _is_row(node: Node) -> bool:
    return node.tag == "tr" or node.style.get("display") == "table-row"


def _table(node: Node, nesting: _Nesting) -> Iterator[Element]:
    sections = [own for own in node.elements if own.tag in _ROW_GROUPS]
    sections.sort(key=lambda own: _ROW_GROUPS.index(own.tag))
    groups = []
    for section in [node, *sections]:
        groups.append([own for own in section.elements if _is_row(own)])
        rest = [
            own
            for own in section.children
            if isinstance(own, str) or not (_is_row(own) or own.tag in _ROW_GROUPS)
        ]
        caption = Node("caption", {}, section.style, section.marks, children=rest)
        yield from _block(caption, nesting)
    rows = grid(groups)
    has_header = any(isinstance(own, Node) and own.tag == "th" for cells in rows for own in cells)
    for cells in rows:
        nodes = [cell for cell in cells if isinstance(cell, Node)]
        inner = {own.tag for cell in nodes for own in cell.descendants()}
        lays_out_page = len(cells) == 1 or not inner.isdisjoint({"table", "pre", *_HEADINGS})
        if lays_out_page and not has_header:
            yield from _blocks((part for own in nodes for part in _parts(own, nesting)), nesting)
        else:
            texts = (cell if isinstance(cell, str) else _flat(cell) for cell in cells)
            yield row(texts)._replace(level=nesting.level)


def _flat(node: Node) -> str:
    """On one line. Tables, lists and code inside keep their cells, levels and indents."""
    top = _Nesting()
    blocks = _blocks(_content(node, top) if node.tag in _BLOCKS else _parts(node, top), top)
    texts = []
    for kind, text, level, _ in blocks:
        if kind == "row":
            text = "[" + text.replace("\t", " | ") + "]"
        elif kind == "code":
            text = re.sub(r"(?m)^[ \t]+", lambda spaces: "·" * indent_of(spaces[0]), text)
            text = text.replace("\n", " ↵ ")
        texts.append("-" * (level - 1) + text if kind == "item" else text)
    return squeezed(" ".join(texts))
