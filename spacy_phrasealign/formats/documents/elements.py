"""What every converter gives, and the one way in which it is written as text."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

from ...errors import FormatError, LimitError
from ...text.blocks import Block, Kind
from ...text.layout import completed, indent_of
from ...text.notation import marked

MAX_UNPACKED_BYTES = 50_000_000

_MARKDOWN_ITEM = re.compile(r"(-|\d+\.) ")
_SCRIPTS = {
    "^": str.maketrans("0123456789+-−=(),", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾,"),
    "_": str.maketrans("0123456789+-−=(),", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎,"),
}


class Element(NamedTuple):
    """A `Block` before it is written. An item's text starts with its number or its bullet.

    Tabs separate the cells of a row. The level of a row, or of code, is that of a paragraph there.
    """

    kind: Kind
    text: str
    level: int = 0
    number: str = ""


@dataclass
class Document:
    """`notes` tell the user what of the file is not in `text`, or was read in a certain way."""

    text: str
    blocks: tuple[Block, ...] = ()  # none for plain text
    notes: list[str] = field(default_factory=list)


# Keeps two tables apart. Any empty element but a row does so.
TABLE_END = Element("paragraph", "")


def row(cells: Iterable[str]) -> Element:
    texts = list(map(squeezed, cells))
    return Element("row", "\t".join(texts) if any(texts) else "")


def note(label: str, text: str) -> Element:
    """`label` is a footnote's number, as "1.", or else "Comment:", "Header:" and the like."""
    return Element("note", f"{label} {squeezed(text)}" if text.strip() else "", 0, label)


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


def with_marks(text: str, marks: Iterable[str]) -> str:
    """The first mark is the innermost."""
    for mark in marks:
        text = marked(mark, text)
    return text


def address_after(text: str, address: str) -> str:
    """What follows the words of a link. Nothing, if they spell its address out."""
    shown, hidden = (re.sub("^(https?://|mailto:)", "", own.strip(" /")) for own in (text, address))
    return "" if shown == hidden else f" ({address.removeprefix('mailto:')})"


def written(elements: Iterable[Element]) -> Document:
    """As Markdown without its inline marks: one line a block, never wrapped."""
    parts: list[str] = []
    blocks: list[Block] = []
    size, rows, last = 0, 0, None
    for element in elements:
        if not element.text.strip():
            if last is not None and last.kind == "row" and element.kind != "row":
                last = None
            continue
        joined = last is not None and _are_joined(last, element)
        rows = rows + 1 if joined else 0
        for number, (line, block) in enumerate(_lines(element, rows)):
            gap = "\n" if joined or number else "\n\n" * bool(parts)
            start, size = size + len(gap), size + len(gap + line)
            parts.append(gap + line)
            if line.strip():
                cells = tuple((start + a, start + b) for a, b in block.cells)
                blocks.append(
                    block._replace(start=size - len(line.lstrip()), end=size, cells=cells)
                )
        last = element
    text = "".join(parts) + "\n" * bool(parts)
    return Document(text, completed(blocks, text))


def _are_joined(first: Element, second: Element) -> bool:
    tight = all(own.kind == "item" and _MARKDOWN_ITEM.match(own.text) for own in (first, second))
    return tight or first.kind == second.kind == "row"


def _lines(element: Element, row: int) -> Iterator[tuple[str, Block]]:
    """Offsets count from the line's start."""
    kind, text, level, number = element
    if kind == "code":
        fence = "  " * level + "```", Block("fence", 0, 0, level)
        code = [(own, Block(kind, 0, 0, indent_of(own))) for own in text.split("\n")]
        yield from (fence, *code, fence)
    elif kind == "row":
        texts = text.replace("|", "\\|").split("\t")
        margin = "  " * level
        starts = accumulate((len(own) + len(" | ") for own in texts), initial=len(margin + "| "))
        cells = tuple((start, start + len(own)) for own, start in zip(texts, starts, strict=False))
        yield f"{margin}| {' | '.join(texts)} |", Block(kind, 0, 0, row=row, cells=cells)
        if not row:
            yield margin + "|---" * len(texts) + "|", Block("rule", 0, 0)
    else:
        mark = "#" * level + " " if kind == "heading" else "  " * (level - 1)
        yield mark + text, Block(kind, 0, 0, level, number)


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
