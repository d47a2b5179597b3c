"""The lines of a file or of standard input, in any common encoding and line ending."""

import codecs
import io
import logging
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import FormatError

logger = logging.getLogger(__name__)

_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\0-\x7f\udc80-\udcff]")
_NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet or a zip archive. Save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document. Save it as CSV or plain text",
    b"\x1f\x8b": "compressed. Unpack it, or pipe it in: zcat FILE | phrasealign file -",
    b"%PDF-": "a PDF. Save its text as UTF-8",
    b"PAR1\x15": "a Parquet file. Export it as CSV or JSONL",
}


class Line(NamedTuple):
    number: int
    text: str
    damaged: bool = False


def guess_encoding(head: bytes, name: object) -> str:
    """UTF-16 or UTF-32 where the first bytes show it, and otherwise "utf-8"."""
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise FormatError(f"{name} is {what}.")
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head[:200].count(0) * 4 > len(head[:200]):
        return "utf-16-le" if head[1:200:2].count(0) > head[:200:2].count(0) else "utf-16-be"
    return "utf-8"


class LineFile:
    """The path "-" is standard input. Without `encoding`, what is not UTF-8 is Windows-1252."""

    def __init__(self, path: Path, encoding: str | None = None):
        self.path, self.encoding = path, encoding
        self.name = "standard input" if str(path) == "-" else str(path)
        self.size = path.stat().st_size if str(path) != "-" and path.is_file() else None
        self.position = 0
        if encoding is not None:
            try:
                "".encode(encoding)
            except LookupError as error:
                raise FormatError(f"Unknown encoding {encoding!r}. Try utf-8 or cp1252.") from error

    def __iter__(self) -> Iterator[Line]:
        try:
            raw: Any = sys.stdin.buffer if str(self.path) == "-" else self.path.open("rb")
        except OSError as error:
            raise FormatError(
                f"Cannot read {self.name}: {error.strerror}. Check the path."
            ) from error
        with raw if hasattr(raw, "peek") else io.BufferedReader(raw) as stream:
            encoding = self.encoding or guess_encoding(stream.peek(200), self.name)
            guessing = self.encoding is None and encoding == "utf-8"
            lines = io.TextIOWrapper(stream, encoding, "surrogateescape")
            try:
                for line in self._repaired(lines) if guessing else _numbered(lines):
                    self.position = stream.tell() if self.size else 0
                    yield line
            except UnicodeError as error:
                raise FormatError(
                    f"{self.name} is not whole {encoding} text ({error}). Save it again as "
                    "UTF-8, or name its encoding with --encoding."
                ) from error

    def _repaired(self, lines: Iterator[str]) -> Iterator[Line]:
        """Stray bytes are Windows-1252, unless there has been UTF-8: then they are damage."""
        seen_utf8 = legacy = False
        for line in _numbered(lines):
            seen_utf8 = seen_utf8 or (not legacy and bool(_DECODED.search(line.text)))
            if line.damaged and not seen_utf8:
                if not legacy:
                    logger.warning("%s is read as Windows-1252; see --encoding.", self.name)
                legacy = True
                text = line.text.encode("utf-8", "surrogateescape")
                decoded = text.decode("cp1252", "surrogateescape")
                line = Line(line.number, decoded, bool(_ESCAPED_BYTE.search(decoded)))
            yield line


def _numbered(lines: Iterator[str]) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        # A BOM starts each of several joined files, and old editors end one with Ctrl-Z.
        text = line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\x1a")
        yield Line(number, text, bool(_ESCAPED_BYTE.search(text)))
