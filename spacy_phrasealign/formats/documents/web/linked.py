"""The only way from an address in a page to a file."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

_NOT_RELATIVE = re.compile(r"[/\\]|[a-z][a-z\d+.-]*:", re.IGNORECASE)


def linked_file(address: str, folders: Sequence[Path]) -> Path | None:
    """In the first folder that has it. A page may reach below its folder, or beside it."""
    relative = unquote(re.split("[?#]", address.strip())[0])
    if _NOT_RELATIVE.match(relative):
        return None
    for folder in folders:
        try:
            path = (folder / relative).resolve()
            if path.is_relative_to(folder.resolve().parent) and path.is_file():
                return path
        except (OSError, RuntimeError, ValueError):  # no name that a file can have, or a loop
            continue
    return None


def seen_from(base: str, address: str) -> str:
    """An address that counts from `base`, such as a style sheet, as the page would write it."""
    folder, slash, _ = re.split("[?#]", base)[0].rpartition("/")
    return address if _NOT_RELATIVE.match(address) else folder + slash + address
