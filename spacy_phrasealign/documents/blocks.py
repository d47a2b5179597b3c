"""What every converter gives, and the one way in which it is written as text."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from ..errors import FormatError, LimitError

MAX_UNPACKED_BYTES = 50_000_000

_MARKDOWN_ITEM = re.compile(r"(-|\d+\.) ")
_SCRIPTS = {
    "^": str.maketrans("0123456789+-−=(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾,"),
    "_": str.maketrans("0123456789+-−=(),", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎,"),
}


class Block(NamedTuple):
    """`level` is a heading's rank, or the depth of an item, whose text starts with its label."""

    kind: Literal["paragraph", "heading", "item", "row", "code"]
    text: str
    level: int = 1


@dataclass
class Document:
    """`notes` tell the user what of the file is not in `text`, or was read in a certain way."""

    text: str
    notes: list[str] = field(default_factory=list)
    running: list[str] = field(default_factory=list)  # heads and feet, which `text` leaves out


def row(cells: Iterable[str]) -> Block:
    texts = [squeezed(cell).replace("|", "\\|") for cell in cells]
    return Block("row", f"| {' | '.join(texts)} |" if any(texts) else "", len(texts))


def squeezed(text: str) -> str:
    """White space as a browser shows it. A no-break space stays."""
    return re.sub(r"[ \t\r\n\f]+", " ", text.replace("\xad", "")).strip()


def scripted(text: str, mark: Literal["^", "_"]) -> str:
    """Raised or lowered text, in a form that differs from the same text on the line."""
    core = text.strip()
    if core in ("", "st", "nd", "rd", "th", "®", "™", "*", "†"):
        return text
    has_glyphs = all(ord(character) in _SCRIPTS[mark] for character in core)
    return text.replace(core, core.translate(_SCRIPTS[mark]) if has_glyphs else f"{mark}({core})")


def as_text(blocks: Iterable[Block]) -> str:
    """Markdown without its inline marks: one line a block, never wrapped."""
    parts: list[str] = []
    last: Block | None = None
    for block in blocks:
        if not block.text:
            continue
        joined = last and last.kind == block.kind and (block.kind == "row" or _tight(last, block))
        parts.append("\n" if joined else "\n\n")
        if block.kind == "heading":
            parts.append("#" * block.level + " " + block.text)
        elif block.kind == "item":
            parts.append("  " * (block.level - 1) + block.text)
        elif block.kind == "code":
            parts.append(f"```\n{block.text}\n```")
        elif block.kind == "row" and not joined:
            parts.append(block.text + "\n" + "|---" * block.level + "|")
        else:
            parts.append(block.text)
        last = block
    return "".join(parts[1:]) + "\n" * bool(parts)


def _tight(*blocks: Block) -> bool:
    return all(block.kind == "item" and _MARKDOWN_ITEM.match(block.text) for block in blocks)


def label(number: int, style: str) -> str:
    """A list's number in one of HTML's styles: "1", "a", "A", "i" or "I"."""
    if style in ("a", "A") and 0 < number < 4000:
        return chr(ord(style) + (number - 1) % 26) * ((number + 25) // 26)
    if style not in ("i", "I") or not 0 < number < 4000:
        return str(number)
    numeral = ""
    values = 1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1
    for value, letters in zip(values, "M CM D CD C XC L XL X IX V IV I".split(), strict=True):
        times, number = divmod(number, value)
        numeral += letters * times
    return numeral if style == "I" else numeral.lower()


def check_unpacked(path: Path, size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise LimitError(
            f"{path} unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB without its pictures, "
            "which is the limit. Compare it a part at a time."
        )


def damaged(path: Path, kind: str, cause: object) -> FormatError:
    return FormatError(
        f"{path} is damaged or is no {kind} ({str(cause)[:80] or type(cause).__name__}). "
        "Get a new copy, or open it and save it again."
    )


def encrypted(path: Path) -> FormatError:
    return FormatError(f"{path} is encrypted. Open it and save a copy without a password.")
