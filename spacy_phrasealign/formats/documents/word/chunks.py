"""An `altChunk`: a file in another format, which Word shows as part of the body."""

import codecs
import email
import email.policy
import re
from collections.abc import Iterator

from ....text.notation import unread
from ..elements import Element, squeezed
from ..html import read_html

_CHARSET = re.compile(rb"""<meta[^>]*charset=["']?([\w-]+)""", re.IGNORECASE)
_MIME = re.compile(rb"^mime-version:", re.IGNORECASE | re.MULTILINE)
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|body)", re.IGNORECASE)


def chunk_blocks(name: str, data: bytes) -> list[Element]:
    try:
        if _MIME.search(data[:1000]):
            return list(_web_archive(data))
        text = _decoded(data)
        if name.endswith(".txt"):
            return [Element("paragraph", squeezed(line)) for line in text.splitlines()]
        if name.endswith((".htm", ".html", ".xhtml")) or _HTML.match(text):
            return read_html(text).elements
    except (ValueError, LookupError):  # in no encoding that it names, or not the HTML it claims
        pass
    return [_unread(data)]


def _decoded(data: bytes, charset: str | None = None) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16")
    declared = _CHARSET.search(data[:2000])
    return data.decode(charset or (declared[1].decode() if declared else "utf-8")).lstrip("\ufeff")


def _web_archive(data: bytes) -> Iterator[Element]:
    for part in email.message_from_bytes(data, policy=email.policy.default).walk():
        content = part.get_payload(decode=True)
        if isinstance(content, bytes) and part.get_content_type() == "text/html":
            yield from read_html(_decoded(content, part.get_content_charset())).elements
        elif isinstance(content, bytes):
            yield _unread(content)


def _unread(data: bytes) -> Element:
    return Element("paragraph", unread("embedded file", data))
