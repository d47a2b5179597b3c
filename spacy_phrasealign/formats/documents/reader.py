"""Which converter reads a file. Converters are imported when a file needs one."""

import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ...errors import FormatError, LimitError
from ...files import read_text
from ...text.limits import MAX_CHARACTERS
from .elements import Document, check_unpacked, damaged, encrypted, written

_BY_SUFFIX = {".docx": "docx", ".pdf": "pdf", ".md": "markdown", ".markdown": "markdown"}
_BY_SUFFIX |= dict.fromkeys([".html", ".htm", ".xhtml"], "html")
_NEEDS = {"docx": "lxml mammoth", "pdf": "pdfplumber", "html": "lxml", "markdown": "lxml"}
_PAGE_COUNT = re.compile(r"(page|of|[ivx\d\W])*", re.IGNORECASE)
_INSTALL = "pip install 'spacy-phrasealign[documents]'"
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # of an old .doc, and of an encrypted .docx


def read_versions(
    paths: Sequence[Path], encoding: str | None = None, raw: bool = False
) -> list[Document]:
    """The versions of a document. `raw` takes HTML and Markdown as they are written."""
    formats = {path: _format(path) for path in paths}
    # A pipe, a README.md.orig: a version of a file with markup has the same markup.
    for path in [path for path in formats if formats[path] == "text"]:
        if "markdown" in formats.values():
            formats[path] = "markdown"
        elif "html" in formats.values() and path.suffix.lower() != ".txt":
            formats[path] = "html"
    pdfs = [path for path in formats if formats[path] == "pdf"]
    read = {p: _read(p, formats[p], encoding, raw) for p in formats if p not in pdfs}
    if pdfs:
        from .pdf.versions import read_pdfs

        read |= zip(pdfs, read_pdfs(pdfs, [own.text for own in read.values()]), strict=True)
    for path, document in read.items():
        if len(document.text) > MAX_CHARACTERS:
            raise LimitError(
                f"{path} has {len(document.text):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Compare it a part at a time."
            )
        others = {line for own in read.values() if own is not document for line in own.running}
        own = {line for line in document.running if not _PAGE_COUNT.fullmatch(line)} - others
        if own and len(read) > 1:
            listed = ", ".join(f'"{line[:80]}"' for line in sorted(own)[:5])
            document.notes.append(
                f"Only {path} has this header or footer, which is left out: {listed}."
            )
    return [read[path] for path in paths]


def _format(path: Path) -> str:
    """By the first bytes, and else by the suffix. A pipe can be read only once, so it is text."""
    found = _BY_SUFFIX.get(path.suffix.lower(), "text")
    if not path.is_file():
        return "text"
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith(_OFFICE_CONTAINER) and found == "docx":
        raise encrypted(path)
    if start.startswith(_OFFICE_CONTAINER) or start[30:].startswith(b"mimetype"):
        raise FormatError(f"{path} is in a format that diff does not read. Save it as .docx.")
    found = {b"%PDF": "pdf", b"PK\x03\x04": "docx"}.get(start[:4], found)
    if found not in ("pdf", "docx"):
        check_unpacked(path, path.stat().st_size)
    elif not _installed(found):
        raise FormatError(f"Reading {path} needs a converter. Run: {_INSTALL}")
    return found


def _installed(format: str) -> bool:
    return all(map(find_spec, _NEEDS[format].split()))


def _read(path: Path, format: str, encoding: str | None, raw: bool) -> Document:
    if format == "docx":
        from .docx import read_docx

        return read_docx(path)
    text = read_text(path, encoding)
    if format == "text" or raw or (format == "markdown" and len(text) > MAX_CHARACTERS):
        return Document(text)
    if not _installed(format):
        return Document(
            text, notes=[f"{path} is compared with its markup. To leave it out: {_INSTALL}"]
        )
    from .html import html_blocks
    from .markdown import as_html

    try:
        return written(html_blocks(as_html(text) if format == "markdown" else text))
    except (ValueError, RecursionError) as error:
        raise damaged(path, "HTML", error) from error
