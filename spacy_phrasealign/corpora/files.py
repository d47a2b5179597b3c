"""Text files as people save them: any common encoding, any line ending."""

import re
from pathlib import Path

from ..errors import FormatError
from ..pairfiles.lines import guess_encoding


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or Windows-1252, with "\\n" for every line ending."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    guess = guess_encoding(data[:200], path)
    encodings = ["utf-8-sig", "cp1252"] if guess == "utf-8" else [guess]
    for encoding in encodings:
        try:
            return re.sub("\r\n?", "\n", data.decode(encoding)).removesuffix("\x1a")
        except UnicodeDecodeError:
            continue
    raise FormatError(f"{path} is not text in a known encoding. Save it as UTF-8.")


def read_lines(path: Path) -> list[str]:
    text = read_text(path)
    return text.removesuffix("\n").split("\n") if text else []
