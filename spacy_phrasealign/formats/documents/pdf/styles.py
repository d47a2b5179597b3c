"""Hidden, struck and linked stretches. They are tagged in a line, and written in a paragraph."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from ....text.notation import marked
from ..elements import address_after

# Stands for a hyphen at the end of a line, until it is known whether it belongs to the word.
LOOSE_HYPHEN = "\ufffe"

# Unicode keeps these for a program's own use.
_OPEN, _TEXT, _CLOSE, _GLUE = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
RESERVED = re.compile(f"[{_OPEN}{_TEXT}{_CLOSE}{_GLUE}{LOOSE_HYPHEN}]")
_STRETCH = re.compile(f"{_OPEN}(\\w*){_TEXT}([^{_CLOSE}]*){_CLOSE}")
_BROKEN_STRETCH = re.compile(
    f"({_OPEN}(\\w*){_TEXT}[^{_CLOSE}]*){_CLOSE}\n{_OPEN}\\2{_TEXT}",
)


class Style(NamedTuple):
    hidden: bool = False
    struck: bool = False
    address: str = ""


def styled(text: str, style: Style) -> str:
    if not any(style):
        return text
    # In hexadecimal, so that no rule for words or hyphens touches the address.
    tag = f"{style.hidden:d}{style.struck:d}{style.address.encode(errors='replace').hex()}"
    return f"{_OPEN}{tag}{_TEXT}{text}{_CLOSE}"


def unstyled(text: str) -> str:
    return _STRETCH.sub(r"\2", text) if _OPEN in text else text


def glued(line: str) -> str:
    """A line whose last word goes on in the next, without a hyphen."""
    return re.sub(f"({_CLOSE}?)$", _GLUE + r"\1", line, count=1)


def joined(lines: Sequence[str], gap: str = " ") -> str:
    """Lines of one paragraph as one, with `gap` where a line ends between two words."""
    text, count = "\n".join(filter(None, lines)), 1
    while count:
        text, count = _BROKEN_STRETCH.subn("\\1\n", text)
    text = re.sub(f"{_GLUE}({_CLOSE}?)\n", r"\1", text)
    text = re.sub(r"(?<=[^\W\d_])[-‐\xad]\n(?=[^\W\d_])", LOOSE_HYPHEN, text)
    text = re.sub(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])", "", text)
    return re.sub(" ?\n", gap, re.sub(r"(?<=\S[-‐–—/])\n", "", text))


def in_notation(text: str) -> str:
    """With one mark around each stretch, in the place of the tags."""
    parts = _STRETCH.split(text)
    runs = [(Style(), parts[0])]
    for tag, inside, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        style = Style(tag[0] == "1", tag[1] == "1", bytes.fromhex(tag[2:]).decode())
        runs += (style, inside), (Style(), after)
    for n in range(2, len(runs) - 1, 2):
        if not runs[n][1].strip(" "):
            runs[n] = shared(runs[n - 1][0], runs[n + 1][0]), runs[n][1]
    return _nested(runs, Style._fields)


def shared(first: Style, second: Style) -> Style:
    """The style of the space between two words."""
    address = first.address if first.address == second.address else ""
    return Style(first.hidden and second.hidden, first.struck and second.struck, address)


def _nested(runs: list[tuple[Style, str]], aspects: Sequence[str]) -> str:
    if not aspects:
        return "".join(text for _, text in runs)
    parts = []
    for value, group in groupby(runs, lambda run: getattr(run[0], aspects[0])):
        text = _nested(list(group), aspects[1:])
        if value and aspects[0] == "address":
            text = _linked(text, value)
        elif value:
            text = marked("hidden" if aspects[0] == "hidden" else "struck out", text)
        parts.append(text)
    return "".join(parts)


def _linked(text: str, address: str) -> str:
    # An address that is written out may be broken anywhere at a line's end.
    for shown in (text, text.replace(" ", "")):
        if not address_after(shown, address):
            return shown
    return text + address_after(text, address)
