"""Runs joined into a line, so that it never matters where Word split them."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..details import Detail, Target, inner_link
from ..elements import address_after, scripted, squeezed, with_marks
from .styles import Look

# Neither character can occur in XML.
LINE_BREAK, PAGE_NUMBER = "\v", "\0"

_LONGEST_SHIFTED_SCRIPT = 4  # more text than this is shifted for the sake of layout
_RULE = r"[|•·–—-]"
_PAGE_PHRASE = re.compile(
    rf"""(?:(?<!\S){_RULE}\ ?)?
    (?:[\[(]\ ?(?=[^\[(]{{0,6}}{PAGE_NUMBER}))?
    (?:\b(?:page|pg\.?|p\.|seite|p[aá]gina)(?::|\ \|)?\ ?)?
    {PAGE_NUMBER}
    (?:\ ?(?:/|\||[^\W\d]{{1,4}})\ ?{PAGE_NUMBER}(?:\ pages)?  # "of" in any language
      |\ of\ \d{{1,3}}$
      |\ \|\ p\ ?a\ ?g\ ?e\b)?
    (?:\ ?[\])])?
    (?:\ ?{_RULE}(?!\S))?""",
    re.IGNORECASE | re.VERBOSE,
)


class Piece(NamedTuple):
    """`link` is an address, or the paragraph that a link within the document leads to."""

    text: str
    look: Look = Look()
    link: str | Target = ""


def lines(pieces: list[Piece]) -> list[str]:
    between_breaks = groupby(pieces, lambda piece: piece.text == LINE_BREAK)
    return [_line(list(own)) for is_break, own in between_breaks if not is_break]


def inner_links(pieces: list[Piece]) -> Iterator[Detail]:
    """What `lines` leaves out of the targets of links within the document."""
    for link, linked in groupby(_with_plain_gaps(pieces), lambda piece: piece.link):
        words = "".join(piece.text for piece in linked).replace(PAGE_NUMBER, "")
        if isinstance(link, Target):
            detail = inner_link(words, link)
            yield detail if _names(words, link.text) else detail._replace(statement="")


def _names(words: str, target: str) -> bool:
    """A number or a title names its target. Words such as "see here" do not."""
    return bool(re.search(r"\d", words)) or squeezed(words).casefold() in target.casefold()


def without_page_phrase(line: str) -> str:
    """A header's line without "Page 2 of 9" or "- 2 -"."""
    rest, found = _PAGE_PHRASE.subn(" ", squeezed(line))
    return rest if not found or rest.strip(" .,:;/") else ""


def _line(pieces: list[Piece]) -> str:
    text = ""
    for link, linked in groupby(_with_plain_gaps(pieces), lambda piece: piece.link):
        by_marks = groupby(linked, lambda piece: piece.look.marks)
        text += _linked("".join(_marked(list(own), marks) for marks, own in by_marks), link)
    return text


def _with_plain_gaps(pieces: list[Piece]) -> Iterator[Piece]:
    """Nobody sees how a space is formatted, so it never parts text that is formatted alike."""
    last, spaces = Piece(""), []
    for piece in pieces:
        if not piece.text.strip():
            spaces.append(piece)
            continue
        # Where a space alone has vanished, the words on either side of it become one.
        beside_hidden = last.look.vanished or piece.look.vanished
        if gap := "".join(own.text for own in spaces if beside_hidden or not own.look.vanished):
            marks = last.look.marks if last.look.marks == piece.look.marks else ()
            look = last.look if last.look.script == piece.look.script else Look()
            link = last.link if last.link == piece.link else ""
            yield Piece(gap, look._replace(marks=marks), link)
        yield piece
        last, spaces = piece, []


def _marked(pieces: list[Piece], marks: tuple[str, ...]) -> str:
    text = ""
    for script, group in groupby(pieces, lambda piece: piece.look.script):
        own = list(group)
        part = "".join(piece.text for piece in own)
        is_layout = own[0].look.shifted and len(part.strip()) > _LONGEST_SHIFTED_SCRIPT
        text += scripted(part, script) if script and not is_layout else part
    return with_marks(text, marks)


def _linked(text: str, link: str | Target) -> str:
    shown = text.strip()
    if isinstance(link, Target):
        link = "" if _names(shown, link.text) else f"#{link.brief.text}"
    return text.replace(shown, shown + address_after(shown, link), 1) if shown and link else text
