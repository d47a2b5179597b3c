"""Edits to the XML in a Word file."""

import io
import re
from collections.abc import Callable, Iterator
from mimetypes import guess_type
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from ..documents.word.markup import Node, W, tags

AUTHOR = "phrasealign"
# What holds the runs that only the old version has, and those of the new.
ONLY_IN = tags(W, "del moveFrom"), tags(W, "ins moveTo")

_MAX_BYTES = 500_000_000
_TYPES = "[Content_Types].xml"
_IN_TYPES = "{http://schemas.openxmlformats.org/package/2006/content-types}"
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.{}+xml"
_MAIN_TYPE = _WORD_TYPE.format("document.main").encode()
_KINDS = {W + "document": "document.main", W + "hdr": "header", W + "ftr": "footer"}
_KINDS |= {W + own: own for own in "comments endnotes footnotes numbering settings styles".split()}


class Unfaithful(Exception):
    """Tracked changes would not give the two versions back. The message says why."""


def parsed(data: bytes) -> Node:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))


def roots(file: bytes) -> list[Node]:
    return [root for _, root in _roots(_unpacked(file))]


def edited(file: bytes, edit: Callable[[Node], object]) -> bytes:
    """With `edit` done to each part that is in Word's own markup."""
    parts = _unpacked(file)
    for name, root in _roots(parts):
        edit(root)
        parts[name] = _written(root)
    return _packed(parts)


def with_types_declared(file: bytes) -> bytes:
    """As those of a document, also for a template. Docxodus drops a part that has no type."""
    parts = _unpacked(file)
    listing = parts.get(_TYPES, f'<Types xmlns="{_IN_TYPES[1:-1]}"/>'.encode())
    if b"vbaProject" in listing:
        raise Unfaithful("a .docx cannot hold their macros")
    types = parsed(re.sub(rb'[^"\']*(template|macroEnabled\w*)\.main\+xml', _MAIN_TYPE, listing))
    declared = {own.get("PartName", own.get("Extension", "")).lower() for own in types}
    kinds = {name: _KINDS.get(root.tag) for name, root in _roots(parts)}
    for name in parts:
        if name == _TYPES or name.endswith("/") or f"/{name.lower()}" in declared:
            continue
        if kind := kinds.get(name):
            content = _WORD_TYPE.format(kind)
        elif name.lower().rpartition(".")[2] not in declared:
            content = guess_type(name)[0] or "application/octet-stream"
        else:
            continue
        etree.SubElement(types, _IN_TYPES + "Override", PartName=f"/{name}", ContentType=content)
    return _packed(parts | {_TYPES: _written(types)})


def _roots(parts: dict[str, bytes]) -> Iterator[tuple[str, Node]]:
    for name, data in parts.items():
        if name.lower().endswith(".xml") and W.strip("{}").encode() in data:
            yield name, parsed(data)


def _written(root: Node) -> bytes:
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True)


def _unpacked(file: bytes) -> dict[str, bytes]:
    with ZipFile(io.BytesIO(file)) as archive:
        if sum(item.file_size for item in archive.infolist()) > _MAX_BYTES:
            raise Unfaithful(f"with their pictures they unpack to over {_MAX_BYTES // 10**6} MB")
        return {name: archive.read(name) for name in archive.namelist()}


def _packed(parts: dict[str, bytes]) -> bytes:
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file.getvalue()
