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

_NARROW = ["utf_8", "cp1252"]
# Nearly any bytes pass for UTF-16, but text in it has zero bytes or a byte-order mark.
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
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
        raw: Any = sys.stdin.buffer if str(path) == "-" else path.open("rb")
        with io.BufferedReader(raw, _SAMPLE_BYTES) as stream:
            encoding = encoding or _encoding_of(stream.peek(), name)
            yield io.TextIOWrapper(stream, encoding, errors)
    except OSError as error:
        raise FormatError(f"Cannot read {name}: {error.strerror}. Check the path.") from error
    except (LookupError, UnicodeError) as error:
        raise FormatError(
            f"Cannot read {name} as {encoding}: {error}. Save it as UTF-8, or give --encoding."
        ) from error


def read_text(path: Path, encoding: str | None = None) -> str:
    """With "\\n" for every line ending."""
    with open_text(path, encoding, "strict") as file:
        return file.read().removeprefix("\ufeff").removesuffix("\x1a")


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    text = read_text(path, encoding)
    return text.removesuffix("\n").split("\n") if text else []


def _encoding_of(head: bytes, name: str) -> str:
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise FormatError(f"{name} is {what}.")
    if len(head) == _SAMPLE_BYTES:  # the sample must not end within a character
        head = head[: next((n for n in range(len(head), 0, -4) if head[n - 2 : n].isascii()), None)]
    wide = _WIDE if b"\0" in head or head[:2] in (b"\xff\xfe", b"\xfe\xff") else []
    matches = charset_normalizer.from_bytes(head, threshold=2.0, cp_isolation=_NARROW + wide)
    # The best first; but by its own ranking "γH2AX" in UTF-8 would be Windows-1252.
    found = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if found is None:
        raise FormatError(
            f"{name} is not text in a known encoding. Name it, as in --encoding utf-8."
        )
    if found.encoding != "utf_8" and not found.bom:
        logger.warning(
            "%s is read as %s. If that garbles it, give --encoding.", name, found.encoding
        )
    return found.encoding


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A new file to write, which takes the place of `path` once it is whole and on disk."""
    new = behind_links(path).with_name(f".{secrets.token_hex(6)}{path.suffix}")
    try:
        yield new
        put_in_place(new, path)
    except OSError as error:
        if isinstance(error, PhraseAlignError):
            raise
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. It was left as it was."
        ) from error
    finally:
        if os.path.lexists(new):
            new.unlink()


def behind_links(path: Path) -> Path:
    """The file that a plain write would change."""
    return Path(os.path.realpath(path))


def put_in_place(new: Path, path: Path) -> None:
    """In one step, so `new` must lie beside `behind_links(path)`."""
    with new.open("rb+") as file:
        os.fsync(file.fileno())
    if path.exists():
        shutil.copymode(path, new)
    new.replace(behind_links(path))
