"""Pharaoh links: tokens from 0, joined by a sign that says how they correspond."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ..errors import FormatError
from ..files import read_lines
from .gold import GoldPair, GoldText, Link

_LINK = re.compile(r"([0-9]+)([-?p=~])([0-9]+)")
_LABELS = {"-": "sure", "?": "possible", "p": "possible", "=": "paraphrase", "~": "related"}
_ESCAPES = {
    "-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}",
    "\\/": "/", "\\*": "*",
}  # fmt: skip


class Style(NamedTuple):
    """How a file is written. `first`: the number that its links give a text's first token."""

    encoding: str | None = None
    first: int = 0


USUAL = Style()


def split_tokens(text: str) -> list[str]:
    """At spaces, but not at a no-break one or its like: aligners count "10 000" as one token."""
    return re.findall(r"[^ \t\r\n]+", text)


def parse_links(
    text: str, n_source: int, n_target: int, where: str, first: int = 0
) -> dict[Link, str]:
    links: dict[Link, str] = {}
    for item in text.split():
        if not (match := _LINK.fullmatch(item)):
            raise FormatError(f"{where}: {item!r} is not a link. Write links as 0-0 1-2 2?3.")
        i, j = int(match[1]) - first, int(match[3]) - first
        if not (0 <= i < n_source and 0 <= j < n_target):
            raise FormatError(
                f"{where}: the link {item} points past the texts, which have {n_source} and "
                f"{n_target} tokens. Links count space-separated tokens from {first}, source "
                "first. --one-based and --one-based-predictions are for those that count from 1."
            )
        if links.get((i, j), "possible") == "possible" or match[2] in "=~":
            links[i, j] = _LABELS[match[2]]
    return links


def linked_pair(
    source: str, target: str, sure: str, possible: str, where: str, first: int = 0
) -> GoldPair:
    """A pair from space-separated tokens and links."""
    texts = [GoldText(list(map(unescape, split_tokens(text)))) for text in (source, target)]
    sizes = len(texts[0].words), len(texts[1].words)
    links = dict.fromkeys(parse_links(possible, *sizes, where, first), "possible")
    return GoldPair(texts[0], texts[1], links | parse_links(sure, *sizes, where, first))


def read_pharaoh(
    path: Path, links_path: Path | None = None, style: Style = USUAL
) -> Iterator[GoldPair]:
    """Lines of `source ||| target ||| links`, or with tabs between the three.

    With `links_path`, the lines are `source ||| target`, and that file has the links.
    """
    numbered = enumerate(read_lines(path, style.encoding), 1)
    lines = [(number, line) for number, line in numbered if line.strip()]
    links = None if links_path is None else read_link_lines(links_path, len(lines))
    for index, (number, line) in enumerate(lines):
        where = f"{path}, line {number}"
        fields = line.split("|||" if "|||" in line else "\t")
        fields += [] if links is None else [links[index]]
        if len(fields) < 3 or any(field.strip() for field in fields[3:]):
            raise FormatError(
                f"{where}: expected `source ||| target ||| links`, or "
                "`source ||| target` with the links in a second file (--links)."
            )
        yield linked_pair(fields[0], fields[1], fields[2], "", where, style.first)


def read_link_lines(path: Path, n_pairs: int) -> list[str]:
    """One line of links for each pair. An empty line is a pair without links."""
    lines = read_lines(path)
    if len(lines) < n_pairs or any(line.strip() for line in lines[n_pairs:]):
        raise FormatError(
            f"{path} has {len(lines)} lines for {n_pairs} pairs. Give one line of links for "
            "each pair, in order, with an empty line for a pair that has none."
        )
    return lines[:n_pairs]


def unescape(word: str) -> str:
    for escaped, char in _ESCAPES.items():
        word = word.replace(escaped, char).replace(escaped.lower(), char)
    return word
