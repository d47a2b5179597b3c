"""The only way from an address in a page to a file."""

import re
from collections.abc import Container, Sequence
from pathlib import Path
from urllib.parse import unquote

SHEETS = (".css",)
PICTURES = ".apng .avif .bmp .gif .ico .jfif .jpeg .jpg .png .svg .tif .tiff .webp".split()

_REMOTE = re.compile(r"//|(?!file:)[a-z][a-z\d+.-]+:", re.IGNORECASE)
_NOT_RELATIVE = re.compile(r"[/\\]|[a-z][a-z\d+.-]*:", re.IGNORECASE)


def linked_file(address: str, folders: Sequence[Path], suffixes: Container[str]) -> Path | None:
    """In or under the first folder that has it. A page from a stranger must not pick any file."""
    relative = unquote(_without_query(address))
    if _NOT_RELATIVE.match(relative):
        return None
    for folder in folders:
        try:
            path = (folder / relative).resolve()
            is_allowed = path.is_relative_to(folder.resolve()) and path.suffix.lower() in suffixes
            if is_allowed and path.is_file():
                return path
        except (OSError, RuntimeError, ValueError):  # no name that a file can have, or a loop
            continue
    return None


def is_local(address: str) -> bool:
    return bool(_without_query(address)) and not _REMOTE.match(address.strip())


def seen_from(base: str, address: str) -> str:
    """An address that counts from `base`, such as a style sheet, as the page would write it."""
    folder, slash, _ = _without_query(base).rpartition("/")
    return address if _NOT_RELATIVE.match(address) else folder + slash + address


def _without_query(address: str) -> str:
    return re.split("[?#]", address.strip())[0]
