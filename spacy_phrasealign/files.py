"""The one way in which bytes become text, and the one way in which an output is replaced."""

import io
import logging
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer

from .errors import FormatError, OutputError, PhraseAlignError

logger = logging.getLogger(__name__)

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_SAMPLE_BYTES = 1 << 22
_NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet or a zip archive. Save the sheet as CSV",
    b"\xd0\xcf\x11\xe0": "an Office document. Save it as CSV or plain text",
    b"\x1f\x8b": "compressed. Unpack it, or pipe it in: zcat FILE | phrasealign file -",
    b"%PDF-": "a PDF. Save its text as UTF-8",
    b"PAR1\x15": "a Parquet file. Export it as CSV or JSONL",
}


def name_of(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_text(path: Path, encoding: str | None, errors: str) -> Iterator[io.TextIOWrapper]:
    """A file, or standard input for "-", with "\\n" for every line ending."""
    name = name_of(path)
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as raw:
            head = raw.read(_SAMPLE_BYTES)
            encoding = encoding or _encoding_of(head, name)
            yield io.TextIOWrapper(io.BufferedReader(_Rewound(head, raw)), encoding, errors)
    except OSError as error:
        raise FormatError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except LookupError as error:
        raise FormatError(f"Unknown encoding {encoding!r}. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise FormatError(
            f"{name} is not whole {encoding} text ({error}). Save it again as UTF-8, or name its "
            "encoding with --encoding."
        ) from error


def _encoding_of(head: bytes, name: str) -> str:
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise FormatError(f"{name} is {what}.")
    if len(head) == _SAMPLE_BYTES:  # the sample must not end within a character
        ends = (n for n in range(len(head), 0, -4) if head[n - 2 : n].isascii())
        head = head[: next(ends, None)]
    found = charset_normalizer.from_bytes(head, cp_isolation=_ENCODINGS).best()
    if found is None:
        raise FormatError(f"{name} is not text in a known encoding. Name it with --encoding.")
    if found.encoding != "utf_8" and not found.bom:
        logger.warning(
            "%s is not UTF-8, and is read as %s. If its text comes out garbled, give --encoding.",
            name,
            found.encoding,
        )
    return found.encoding


class _Rewound(io.RawIOBase):
    """A stream from its start, though its head has been read: a pipe cannot seek."""

    def __init__(self, head: bytes, rest: Any):
        self._head, self._rest, self.position = io.BytesIO(head), rest, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._head.readinto(buffer) or self._rest.readinto(buffer)
        self.position += count
        return count


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A new file to write, which takes the place of `path` once it is whole and on disk."""
    final = Path(os.path.realpath(path))  # through a link, as a plain write goes
    new = final.with_name(f".{secrets.token_hex(6)}{final.suffix}")
    try:
        new.touch()
        if final.exists():
            shutil.copymode(final, new)
        yield new
        with new.open("rb+") as file:
            os.fsync(file.fileno())
        new.replace(final)
    except OSError as error:
        if isinstance(error, PhraseAlignError):
            raise
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. It was left as it was."
        ) from error
    finally:
        if os.path.lexists(new):
            new.unlink()
