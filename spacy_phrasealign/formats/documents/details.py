"""What would clutter a document's text, and so is written only where two versions differ in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from .elements import Document, Element, note, written

_QUOTED_WORDS = 6


class Detail(NamedTuple):
    """Such as "Link:", "below" and "leads to “Fees”". The subject finds it in another version.

    An empty `statement` holds a place among details with the same subject.
    `is_of_words`: the subject quotes the text, and the same words without it are a difference.
    `exact` replaces the statement if the texts are the same, and so no number can have shifted.
    """

    label: str
    subject: str
    statement: str
    is_of_words: bool = False
    exact: str = ""


class Target(NamedTuple):
    """The words at some place, and how often they stand before it."""

    text: str
    earlier: int = 0

    @property
    def quoted(self) -> str:
        return f"“{self.text}”" + f", occurrence {self.earlier + 1}" * bool(self.earlier)

    @property
    def brief(self) -> "Target":
        return self._replace(text=first_words(self.text))


class Reading(NamedTuple):
    """A `Document` before it has met the other versions."""

    elements: list[Element]
    details: Sequence[Detail] = ()
    notes: Sequence[str] = ()


def first_words(text: str) -> str:
    return " ".join(text.split(maxsplit=_QUOTED_WORDS)[:_QUOTED_WORDS])


def without_numbers(text: str) -> str:
    """What stays of a reference or a title when sections are renumbered."""
    return " ".join(re.sub(r"\d[\d.]*", "", text).split())


def inner_link(words: str, target: Target) -> Detail:
    statement = f"leads to “{first_words(without_numbers(target.text))}”"
    return Detail(
        "Link:", without_numbers(words), statement, exact=f"leads to {target.brief.quoted}"
    )


def nesting(paragraph: str, depth: int) -> Detail:
    """Words after a list belong to its last item or to them all, and only their indent says so."""
    statement = f"is indented under an item of level {depth}" if depth else "is not indented"
    return Detail("Indent:", first_words(paragraph), statement)


def shading(cells: Sequence[tuple[str, str]]) -> Detail:
    """Of a row's cells, given as text and colour. One colour for all of its words is a stripe."""
    behind_words = {colour for text, colour in cells if text.strip()}
    usual = {"", *behind_words} if len(behind_words) == 1 else {""}
    shaded = [f"{own} in place {n}" for n, (_, own) in enumerate(cells, 1) if own not in usual]
    subject = first_words(" ".join(text for text, _ in cells)) or "…"
    return Detail(
        "Shading:", subject, ("has " + ", ".join(shaded)) * bool(shaded), is_of_words=True
    )


def contrasted(versions: Sequence[Reading]) -> list[Document]:
    """The versions are of one format, since each format has details of its own."""
    plain = [written(own.elements) for own in versions]
    documents = []
    for version, document in zip(versions, plain, strict=True):
        telling = [
            detail
            for other, other_document in zip(versions, plain, strict=True)
            if other is not version
            for detail in _telling(version, other, document.text, other_document.text)
        ]
        notes = [note(own.label, f"“{own.subject}” {own.statement}") for own in telling]
        whole = written(version.elements + notes) if notes else document
        documents.append(replace(whole, notes=list(version.notes)))
    return documents


def _telling(version: Reading, other: Reading, text: str, other_text: str) -> Iterator[Detail]:
    is_same_text = text == other_text
    peers = _by_subject(other.details, is_same_text)
    for key, own in _by_subject(version.details, is_same_text).items():
        theirs = peers[key]
        is_lacking = own[0].is_of_words and (is_same_text or own[0].subject in other_text)
        if len(own) == len(theirs):
            yield from _differing(own, theirs)
        elif theirs or is_lacking or own[0].exact:
            # Where the text differs, one more of the same may have come with a new sentence.
            surplus = Counter(own) - Counter(theirs)
            yield from (d for d in surplus if d.statement and (is_same_text or d not in theirs))


def _differing(own: list[Detail], theirs: list[Detail]) -> Iterator[Detail]:
    for number, (detail, peer) in enumerate(zip(own, theirs, strict=True), 1):
        if detail != peer and detail.statement:
            which = f" (occurrence {number})" * (detail in theirs)
            yield detail._replace(statement=detail.statement + which)


def _by_subject(details: Sequence[Detail], is_exact: bool) -> dict[tuple[str, str], list[Detail]]:
    found = defaultdict(list)
    for detail in details:
        exact = detail.exact * is_exact
        told = detail._replace(statement=exact or detail.statement, exact=exact)
        found[detail.label, detail.subject].append(told)
    return found
