"""The one way in which bytes become text, and the one way in which an output is replaced."""

import codecs
import io
import logging
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import chardet

from .errors import FormatError, OutputError, PhraseAlignError

logger = logging.getLogger(__name__)

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()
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
        try:
            return file.read().removeprefix("\ufeff").removesuffix("\x1a")
        except UnicodeDecodeError as error:
            raise _stray_byte(name_of(path), error) from error


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    text = read_text(path, encoding)
    return text.removesuffix("\n").split("\n") if text else []


def _encoding_of(head: bytes, name: str) -> str:
    for magic, what in _NOT_TEXT.items():
        if head.startswith(magic):
            raise FormatError(f"{name} is {what}.")
    if head.isascii() and b"\0" not in head:  # with a form feed, chardet says otherwise
        return "utf-8"
    found = chardet.detect(
        head, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS, no_match_encoding="utf-8"
    )["encoding"]
    if found is None and b"\0" in head:
        raise FormatError(
            f"{name} is not text in a known encoding. Name it, as in --encoding utf-8."
        )
    encoding = "utf-8" if found is None else codecs.lookup(found).name
    if encoding == "cp1252":
        _refuse_damaged_utf_8(head, name)
    if encoding in ("cp1252", "utf-16-le", "utf-16-be"):
        logger.warning("%s is read as %s. If that garbles it, give --encoding.", name, encoding)
    return encoding


def _refuse_damaged_utf_8(head: bytes, name: str) -> None:
    """One stray byte makes a detector say Windows-1252, which would garble every other accent."""
    try:
        head.decode("utf-8")
    except UnicodeDecodeError as error:
        intact = head.decode("utf-8", "ignore")
        accents = len(intact) - len(intact.encode("ascii", "ignore"))
        if accents >= len(head) - len(intact.encode()):  # Windows-1252 has a few by chance
            raise _stray_byte(name, error) from error


def _stray_byte(name: str, error: UnicodeDecodeError) -> FormatError:
    before = error.object[: error.start].decode(error.encoding, "replace")
    line = len(re.findall(r"\r\n?|\n", before)) + 1
    return FormatError(
        f"Line {line} of {name} has the byte {error.object[error.start]:#x}, which does not fit "
        "the file's encoding. Correct it, or name the encoding, as in --encoding utf-8."
    )


def check_writable(path: Path, force: bool, inputs: Iterable[Path], option: str) -> None:
    """Refuse, before any work is done, an output that cannot or should not be written.

    option: how the user says `force`.
    """
    if not path.parent.is_dir():
        raise OutputError(f"There is no folder {path.parent}. Make it, or choose another output.")
    if path.exists() and not path.is_file():
        raise OutputError(f"{path} is not a regular file. Choose another output.")
    if path.exists() and any(_is_read_from(path, own) for own in inputs):
        raise OutputError(f"{path} is the input too. Choose another output.")
    if path.exists() and not force:
        raise OutputError(f"{path} exists. Give {option} to overwrite it.")


def is_unfinished(path: Path | None) -> bool:
    """Whether a long run began to write it, and was cut off."""
    return path is not None and Path(f"{path}.progress").exists()


def _is_read_from(path: Path, given: Path) -> bool:
    if str(given) != "-":
        return given.exists() and path.samefile(given)
    try:
        return os.path.samestat(path.stat(), os.fstat(sys.stdin.fileno()))
    except (AttributeError, OSError, ValueError):  # standard input is closed, or no file
        return False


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
