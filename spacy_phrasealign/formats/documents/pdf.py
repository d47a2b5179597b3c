"""The lines and ruled tables on the pages of a PDF, through pdfplumber."""

import logging
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

import pdfplumber
from pdfminer.ascii85 import ascii85decode
from pdfminer.pdfdocument import PDFDocument, PDFEncryptionError
from pdfminer.pdftypes import LITERALS_ASCII85_DECODE, LITERALS_FLATE_DECODE, PDFStream
from pdfminer.psparser import LIT
from pdfplumber.utils.text import LIGATURES

from ...errors import FormatError, LimitError, PhraseAlignError
from ...text.ranges import runs_of
from .elements import MAX_UNPACKED_BYTES, check_unpacked, damaged, encrypted, scripted

MAX_PAGES = 1000
# Stands for a hyphen at the end of a line, until it is known whether it belongs to the word.
LOOSE_HYPHEN = "\ufffe"
LEADER = " … "  # for a row of dots, whose length says nothing
LABEL = re.compile(
    r"(?P<bullet>[-–•◦▪■●○‣∙·*\ue000-\uf8ff])|\d+(\.\d+)+\.?|\(?(\d{1,3}|[a-zA-Z]|[ivxl]+|[IVXL]+)[.)]"
)

_BOLD = re.compile(r"bold|black|heavy|demi|-Medi|CMBX", re.IGNORECASE)
_UNKNOWN_GLYPH = re.compile(r"\(cid:\d+\)")
_DOTS = re.compile(r" ?(\. ?){6,}")
_Word = dict[str, Any]


@dataclass
class Line:
    """Words on one baseline with no wide gap, or a row of a ruled table. In points."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float = 0
    bold: bool = False
    first_width: float = 0  # of the first word, up to where it could be broken
    tabbed: bool = False  # whether more than a space follows the first word
    cells: list[str] = field(default_factory=list)


@dataclass
class Page:
    """The lines are in the order of drawing, which is that of reading, columns included."""

    lines: list[Line]
    height: float
    scanned: bool
    watermark: str


def read_pages(path: Path) -> tuple[list[Page], list[str]]:
    """The pages, and notes on what could not be read."""
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    try:
        with path.open("rb") as file:
            file.seek(max(0, path.stat().st_size - 2048))
            if b"%%EOF" not in file.read():
                raise ValueError("its end is missing")
            with pdfplumber.open(file) as pdf:
                _check_streams(path, pdf.doc)
                if len(pdf.pages) > MAX_PAGES:
                    raise LimitError(
                        f"{path} has {len(pdf.pages):,} pages, and the limit is {MAX_PAGES:,}. "
                        "Compare it a part at a time."
                    )
                pages = list(map(_page, pdf.pages))
    except PhraseAlignError:
        raise
    except Exception as error:  # pdfminer lets any kind of exception through for a bad file
        if any(isinstance(cause, PDFEncryptionError) for cause in (error, *error.args)):
            raise encrypted(path) from error
        raise damaged(path, "PDF", error) from error
    return pages, _unread(path, pages)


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


def _unread(path: Path, pages: list[Page]) -> list[str]:
    scanned = [str(number) for number, page in enumerate(pages, 1) if page.scanned]
    text = "".join(line.text for page in pages for line in page.lines)
    known, unknown = _UNKNOWN_GLYPH.subn("", text)
    if 2 * len(scanned) > len(pages) or unknown > len(known) / 10:
        raise FormatError(
            f"{path} is scanned, or holds only the shapes of its letters. "
            "Run OCR on it first, such as ocrmypdf, or compare the file that it was made from."
        )
    notes = [f"{path} has pages without text, which are not compared: {', '.join(scanned)}."]
    notes *= bool(scanned)
    return notes + [f"{path} has {unknown} unknown symbols, shown as (cid:N)."] * bool(unknown)


def _page(page: Any) -> Page:
    watermark = "".join(char["text"] for char in page.chars if _is_watermark(char))
    body = page.filter(lambda thing: not _is_watermark(thing)) if watermark else page
    found = body.extract_words(use_text_flow=True, return_chars=True, x_tolerance_ratio=0.15)
    words = [word | {"size": _commonest_size(word["chars"])} for word in found]
    tables = [table for table in page.find_tables() if len(table.rows[0].cells) > 1]
    lines: list[Line] = []
    drawn = set()

    def table_of(word: _Word) -> Any:
        around = (table for table in tables if _in(word, table.bbox))
        return next((table for table in around if any(_in(word, c) for c in table.cells)), None)

    for table, run in groupby(words, table_of):
        if table is None:
            lines += _lines(list(run))
        elif table not in drawn:
            drawn.add(table)
            lines += (_row(row, words) for row in table.rows)
    pictured = sum(image["width"] * image["height"] for image in page.images)
    # A scanner may stamp a few words on its picture.
    scanned = len(words) < 12 and pictured > page.width * page.height / 2
    scanned |= not words and bool(page.images or page.curves)
    page.close()
    return Page(lines, page.height, scanned, watermark)


def _is_watermark(thing: _Word) -> bool:
    """Large and diagonal, unlike the text of a scan that lies a little askew."""
    along, across, *_ = map(abs, thing.get("matrix", (1, 0)))
    return min(along, across) > max(along, across) / 4 and thing["size"] > 20


def _in(word: _Word, box: tuple[float, float, float, float]) -> bool:
    x, y = (word["x0"] + word["x1"]) / 2, (word["top"] + word["bottom"]) / 2
    return box[0] <= x < box[2] and box[1] <= y < box[3]


def _row(row: Any, words: list[_Word]) -> Line:
    words = [word for word in words if _in(word, row.bbox)]
    cells = [
        joined([line.text for line in _lines([word for word in words if _in(word, box)])])
        for box in row.cells
        if box
    ]
    left, top, right, bottom = row.bbox
    return Line(" ".join(cells), left, right, top, bottom, cells=cells)


def joined(lines: list[str]) -> str:
    """Lines of one paragraph as one."""
    text = re.sub(r"(?<=[^\W\d_])[-‐\xad]\n(?=[^\W\d_])", LOOSE_HYPHEN, "\n".join(lines))
    return re.sub(r"(?<=\S[-‐–—/])\n", "", text).replace("\n", " ")


def _lines(words: list[_Word]) -> Iterator[Line]:
    return map(_line, runs_of(words, _continues))


def _continues(run: list[_Word], word: _Word) -> bool:
    last, size = run[-1], max(run[-1]["size"], word["size"])
    gap = word["x0"] - last["x1"]
    if not word["upright"] or not last["upright"]:
        return word["upright"] == last["upright"]
    if (
        min(last["bottom"], word["bottom"]) - max(last["top"], word["top"]) < size / 4
        or gap < -size
    ):
        return False
    if len(run) == 1 and LABEL.fullmatch(last["text"]):
        return gap < 5 * size
    usual = last["x0"] - run[-2]["x1"] if len(run) > 1 else 0  # justified text has wide spaces
    return gap < max(1.5 * size, min(1.5 * usual, 2.5 * size))


def _line(words: list[_Word]) -> Line:
    chars = [char for word in words for char in word["chars"]]
    size = _commonest_size(chars)
    level = next(char for char in chars if round(char["size"], 1) == size)

    def script(char: _Word) -> str:
        rise = char["matrix"][5] - level["matrix"][5]
        if char["size"] > 0.9 * size or abs(rise) < size / 20:
            return ""
        return "^" if rise > 0 else "_"

    text = ""
    for word, before in zip(words, [None, *words], strict=False):
        text += " " * bool(before and word["x0"] - before["x1"] > size / 10)
        for mark, run in groupby(word["chars"], script):
            letters = "".join(LIGATURES.get(char["text"], char["text"]) for char in run)
            text += scripted(letters, "^" if mark == "^" else "_") if mark else letters
    first = words[0]
    breakable = next((c for c in first["chars"][1:] if c["text"] in "-‐/"), first)
    return Line(
        _DOTS.sub(LEADER, text),
        first["x0"],
        words[-1]["x1"],
        level["top"],
        level["bottom"],
        size,
        all(_BOLD.search(char["fontname"]) for char in chars if char["text"].isalpha()),
        breakable["x1"] - first["x0"],
        len(words) > 1 and words[1]["x0"] - first["x1"] > _last_gap(words) + size / 10,
    )


def _last_gap(words: list[_Word]) -> float:
    return words[-1]["x0"] - words[-2]["x1"] if len(words) > 2 else words[0]["size"] / 3


def _commonest_size(chars: list[_Word]) -> float:
    """Of the sizes that are not those of a superscript."""
    sizes = Counter(round(char["size"], 1) for char in chars)
    return max(sizes, key=lambda size: sizes[size] * size**4)
