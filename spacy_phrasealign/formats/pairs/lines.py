"""The numbered lines of a file or of standard input."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from ...errors import LimitError
from ...files import name_of, open_text

# Far above what can be aligned, so that a row that is too long is mostly just a bad row.
MAX_ROW = 100_000_000
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    number: int
    text: str
    damaged: bool = False


class LineFile:
    def __init__(self, path: Path, encoding: str | None = None):
        self.path, self.encoding, self.name = path, encoding, name_of(path)
        self.size = path.stat().st_size if str(path) != "-" and path.is_file() else None
        self.position = self.count = 0

    def __iter__(self) -> Iterator[Line]:
        with open_text(self.path, self.encoding, "surrogateescape") as file:
            self.encoding, stream = file.encoding, cast(BinaryIO, file.buffer)
            for number, line in enumerate(iter(lambda: file.readline(MAX_ROW), ""), 1):
                if len(line) == MAX_ROW:
                    raise too_long(number, MAX_ROW)
                self.count, self.position = number, stream.tell() if self.size else 0
                # A BOM starts each of several joined files, and old editors end one with Ctrl-Z.
                text = line.removeprefix("\ufeff").removesuffix("\n").removesuffix("\x1a")
                yield Line(number, text, not text.isascii() and bool(_ESCAPED_BYTE.search(text)))


def too_long(line: int, limit: int) -> LimitError:
    return LimitError(
        f"The row at line {line} is past the limit of {limit:,} characters. Split it, or if a "
        "quote is left open there, give --no-quotes."
    )
