"""Text files as people save them: any common encoding, any line ending."""

import codecs
import re
from pathlib import Path

from ..errors import FormatError


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252, with "\\n" for every line ending."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in data[:200]:
        encodings = ["utf-16-le" if data[1:200:2].count(0) > data[:200:2].count(0) else "utf-16-be"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            return re.sub("\r\n?", "\n", data.decode(encoding)).removesuffix("\x1a")
        except UnicodeDecodeError:
            continue
    raise FormatError(f"{path} is not text in a known encoding. Save it as UTF-8.")


def read_lines(path: Path) -> list[str]:
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []
