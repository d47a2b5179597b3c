"""Whole text files, however people saved them."""

from pathlib import Path

from ..files import open_text


def read_text(path: Path, encoding: str | None = None) -> str:
    """With "\\n" for every line ending."""
    with open_text(path, encoding, "strict") as file:
        return file.read().removeprefix("\ufeff").removesuffix("\x1a")


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    text = read_text(path, encoding)
    return text.removesuffix("\n").split("\n") if text else []
