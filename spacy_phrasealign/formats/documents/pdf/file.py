"""Opens a PDF, and refuses one that cannot be read."""

import logging
import zlib
from pathlib import Path
from typing import NamedTuple

from pdfminer.ascii85 import ascii85decode
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdfpage import PDFPage
from pdfminer.pdfparser import PDFParser
from pdfminer.pdftypes import LITERALS_ASCII85_DECODE, LITERALS_FLATE_DECODE, PDFStream
from pdfminer.psparser import LIT

from ....errors import FormatError, LimitError, PhraseAlignError
from ....text.notation import OPEN
from ..elements import MAX_UNPACKED_BYTES, check_unpacked, damaged, encrypted
from .annotations import attachments
from .canvas import Resources
from .drawings import Drawings
from .model import Page
from .page import read_page

MAX_PAGES = 1000


class File(NamedTuple):
    path: Path
    pages: list[Page]
    attachments: list[str]


def read_file(path: Path, drawings: Drawings) -> File:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    try:
        with path.open("rb") as stream:
            stream.seek(max(0, path.stat().st_size - 2048))
            if b"%%EOF" not in stream.read():
                raise ValueError("its end is missing")
            document = PDFDocument(PDFParser(stream))
            _check_streams(path, document)
            stored = list(PDFPage.create_pages(document))
            if len(stored) > MAX_PAGES:
                raise LimitError(
                    f"{path} has {len(stored):,} pages, and the limit is {MAX_PAGES:,}. "
                    "Compare it a part at a time."
                )
            resources = Resources(document.catalog)
            pages = [read_page(page, resources, drawings) for page in stored]
            file = File(path, pages, list(attachments(document.catalog)))
    except PhraseAlignError:
        raise
    except PDFEncryptionError as error:
        raise encrypted(path) from error
    except Exception as error:  # pdfminer lets any kind of exception through for a bad file
        raise damaged(path, "PDF", error) from error
    for number, page in enumerate(pages):
        for line in page.lines:
            line.page = number
    _check_legible(file)
    return file


def _check_streams(path: Path, document: PDFDocument) -> None:
    """pdfminer would unpack any size, and keep without a word what precedes a damaged byte."""
    size = 0
    for table in document.xrefs:
        for number in table.get_objids():
            if table.get_pos(number)[0] is not None:  # inside a stream, so none itself
                continue
            stream = document.getobj(number)
            if not isinstance(stream, PDFStream) or stream.get("Subtype") is LIT("Image"):
                continue
            data = stream.rawdata or b""
            if data and stream.decipher:
                data = stream.decipher(number, stream.genno or 0, data, stream.attrs)
            for name, _ in stream.get_filters():
                if name in LITERALS_ASCII85_DECODE:
                    data = ascii85decode(data)
                elif name in LITERALS_FLATE_DECODE:
                    data = zlib.decompressobj().decompress(data, MAX_UNPACKED_BYTES + 1)
                check_unpacked(path, size + len(data))
            size += len(data)


def _check_legible(file: File) -> None:
    letters = sum(page.letters for page in file.pages)
    unknown = sum(page.unknown_glyphs for page in file.pages)
    lines = [line for page in file.pages for line in page.lines]
    is_drawn = all(line.scan or line.plain.startswith(f"{OPEN}drawing ") for line in lines)
    if (lines and is_drawn and not letters) or unknown > letters:
        raise FormatError(
            f"{file.path} is scanned, or holds only the shapes of its letters. "
            "Run OCR on it first, such as ocrmypdf, or compare the file that it was made from."
        )
