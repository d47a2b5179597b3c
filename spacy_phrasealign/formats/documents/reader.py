"""Which converter reads a file. Converters are imported when a file needs one."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ...errors import FormatError, LimitError, PhraseAlignError
from ...files import read_text
from ...text.limits import MAX_CHARACTERS
from . import source
from .delimited import table_blocks
from .details import Reading, contrasted
from .elements import Document, check_unpacked, damaged, encrypted, written

_BY_SUFFIX = {".docx": "docx", ".pdf": "pdf", ".md": "markdown", ".markdown": "markdown"}
_BY_SUFFIX |= dict.fromkeys([".html", ".htm", ".xhtml"], "html")
_BY_SUFFIX |= {".csv": "csv", ".tsv": "tsv", ".tab": "tsv"} | dict.fromkeys(source.SUFFIXES, "code")
_HTML = "cssselect2 tinycss2 tinyhtml5"  # a Word file can hold HTML too
_NEEDS = {"html": _HTML, "markdown": f"{_HTML} mdit_py_plugins", "docx": f"{_HTML} lxml"}
_NEEDS |= {"pdf": "pdfplumber"}
_INSTALL = "pip install 'spacy-phrasealign[documents]'"
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"  # of an old .doc, and of an encrypted .docx
_COPY_SUFFIXES = ".orig", ".bak", ".old", ".new"


def read_versions(
    paths: Sequence[Path], encoding: str | None = None, raw: bool = False
) -> list[Document]:
    """The versions of a document. `raw` takes HTML, Markdown, CSV and TSV as they are written."""
    formats = {path: _format(path) for path in paths}
    # A pipe, a copy under any name: a version of a file has the same format.
    shared = [own for own in ("markdown", "html", "csv", "tsv", "code") if own in formats.values()]
    for path in [path for path in formats if formats[path] == "text" and shared]:
        if shared[0] != "html" or path.suffix.lower() != ".txt":
            formats[path] = shared[0]
    pdfs = [path for path in formats if formats[path] == "pdf"]
    found = {p: _read(p, formats[p], encoding, raw, paths) for p in formats if p not in pdfs}
    read = {path: own for path, own in found.items() if isinstance(own, Document)}
    readings = {path: own for path, own in found.items() if isinstance(own, Reading)}
    for format in {formats[path] for path in readings}:
        alike = [path for path in readings if formats[path] == format]
        read |= zip(alike, contrasted([readings[path] for path in alike]), strict=True)
    if pdfs:
        from .pdf.versions import read_pdfs

        read |= zip(pdfs, read_pdfs(pdfs, [own.text for own in read.values()]), strict=True)
    for path, document in read.items():
        if len(document.text) > MAX_CHARACTERS:
            raise LimitError(
                f"{path} has {len(document.text):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Compare it a part at a time."
            )
    return [read[path] for path in paths]


def _format(path: Path) -> str:
    """By the first bytes, and else by the suffix. A pipe can be read only once, so it is text."""
    name = Path(path.name.lower().removesuffix("~"))
    name = Path(name.stem) if name.suffix in _COPY_SUFFIXES else name
    found = "code" if name.name in source.NAMES else _BY_SUFFIX.get(name.suffix, "text")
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


def _read(
    path: Path, format: str, encoding: str | None, raw: bool, versions: Sequence[Path]
) -> Document | Reading:
    if format == "docx":
        from .word.document import docx_reading

        return docx_reading(path)
    text = read_text(path, encoding)
    if format == "text" or (format != "html" and len(text) > MAX_CHARACTERS):
        return Document(text)
    if format == "code":
        return source.source_document(text)
    if raw:
        return Document(text)
    if format in ("csv", "tsv"):
        return written(table_blocks(path, text, tabbed=format == "tsv"))
    if not _installed(format):
        return Document(
            text, notes=[f"{path} is compared with its markup. To leave it out: {_INSTALL}"]
        )
    from .html import read_html

    # A version that git has put in a temporary folder uses the linked files of the other.
    folders = [own.parent for own in (path, *versions)]
    try:
        if format == "markdown":
            from .markdown import as_html

            text = as_html(text)
        return read_html(text, folders)
    except PhraseAlignError:
        raise
    except (OSError, ValueError, RecursionError) as error:
        raise damaged(path, "HTML" if format == "html" else "Markdown", error) from error
