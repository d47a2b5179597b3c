"""Versions of a PDF as text. Each version settles what another leaves in doubt."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..elements import Document, Element, note, written
from .drawings import Drawings
from .file import File, read_file
from .footnotes import without_footnotes
from .layout import Evidence, body_size, elements
from .running import LABELS, SplitPage, split_pages
from .styles import LOOSE_HYPHEN, in_notation
from .tables import with_unruled_tables

_BROKEN_WORD = re.compile(rf"(\w+){LOOSE_HYPHEN}(?=(\w+))")
_MARKED_LINE = re.compile("^(?:(#{1,6}) )?(.+)", re.MULTILINE)


def read_pdfs(paths: Sequence[Path], others: Sequence[str]) -> list[Document]:
    """`others` are the texts of versions in other formats."""
    drawings = Drawings()
    files = [read_file(path, drawings) for path in paths]
    sizes = [body_size(file.pages) for file in files]
    versions = split_pages([file.pages for file in files], sizes)
    flows, footnotes = [], []
    for pages, size in zip(versions, sizes, strict=True):
        for line in (line for page in pages for line in page.body if line.scan):
            line.text = line.scan  # had it recurred, it would be the paper of a letter
        lines, notes = without_footnotes([page.body for page in pages], size)
        flows.append(list(with_unruled_tables(lines)))
        footnotes.append(notes)
    bodies = []
    for n, file in enumerate(files):
        evidence = Evidence()
        for other in (other for other in range(len(files)) if other != n):
            evidence.learn(flows[other], sizes[other])
        body = elements(flows[n], sizes[n], evidence)
        body += [Element("paragraph", text) for text in file.attachments]
        body += footnotes[n]
        body += _comments(file, files)
        bodies.append([*body, *_running_notes(versions[n], versions)])
    settled = _hyphen_settler([*(own.text for body in bodies for own in body), *others])
    ranked = _ranker(others)
    documents = []
    for file, pages, body in zip(files, versions, bodies, strict=True):
        marked = (own._replace(text=in_notation(own.text)) for own in map(settled, body))
        documents.append(replace(written(map(ranked, marked)), notes=_remarks(file, pages)))
    return documents


def _comments(file: File, files: list[File]) -> Iterator[Element]:
    """A comment's line is quoted only if nothing else would tell two versions apart."""
    own = [comment for page in file.pages for comment in page.comments]
    twins = [
        [comment for page in other.pages for comment in page.comments]
        for other in files
        if _texts(other) == _texts(file)
    ]
    for n, comment in enumerate(own):
        moved = any(twin[n] != comment for twin in twins)
        yield note("Comment:", comment.text + f" (beside “{comment.beside}”)" * moved)


def _texts(file: File) -> tuple[list[str], list[str]]:
    lines = [line.text for page in file.pages for line in page.lines]
    return lines, [comment.text for page in file.pages for comment in page.comments]


def _running_notes(pages: list[SplitPage], versions: list[list[SplitPage]]) -> Iterator[Element]:
    """Each once. Its pages are named only if nothing else would tell two versions apart."""
    distinct = dict.fromkeys(own for page in pages for own in page.running)
    twins = [
        other
        for other in versions
        if _bodies(other) == _bodies(pages)
        and {own for page in other for own in page.running} == set(distinct)
    ]
    for running in sorted(distinct, key=lambda own: LABELS.index(own.label)):
        places = [
            [number for number, page in enumerate(version, 1) if running in page.running]
            for version in (pages, *twins)
        ]
        differ = any(own != places[0] for own in places)
        where = f" (on page {', '.join(map(str, places[0]))})" * differ
        yield note(running.label, running.text + where)


def _bodies(pages: list[SplitPage]) -> list[list[str]]:
    return [[line.text for line in page.body] for page in pages]


def _remarks(file: File, pages: list[SplitPage]) -> list[str]:
    remarks = []
    unread = [
        str(number)
        for number, (page, split) in enumerate(zip(file.pages, pages, strict=True), 1)
        if any(line.scan for line in split.body)
        or (not page.letters and split.body and all(line.floating for line in split.body))
    ]
    if unread:
        remarks.append(
            f"{file.path} has pages that are scanned or have no text: {', '.join(unread)}. "
            "Their pictures are compared only by fingerprint."
        )
    if unknown := sum(page.unknown_glyphs for page in file.pages):
        remarks.append(f"{file.path} has {unknown} unknown symbols, compared by fingerprint.")
    return remarks


def _hyphen_settler(texts: list[str]) -> Callable[[Element], Element]:
    """A word broken at a line's end is spelt as it is elsewhere, or else as most such words are."""
    whole = " ".join(texts).lower()
    words = set(re.findall(r"\w+", _BROKEN_WORD.sub(r"\1_", whole)))
    compounds = set(re.findall(r"\b(\w+)-(?=(\w+))", whole))
    broken = set(_BROKEN_WORD.findall(whole))
    hyphenates = any(start + end in words for start, end in broken - compounds)

    def settled(match: re.Match[str]) -> str:
        start, end = match[1].lower(), match[2].lower()
        if (start, end) in compounds or start + end in words:
            return match[1] + "-" * ((start, end) in compounds)
        return match[1] + "-" * (not hyphenates or {start, end} <= words or match[2][0].isupper())

    return lambda element: element._replace(text=_BROKEN_WORD.sub(settled, element.text))


def _ranker(others: Sequence[str]) -> Callable[[Element], Element]:
    """The rank of a heading in a PDF is a guess, so it is written as the other version has it."""
    stated = {text: len(marks) for other in others for marks, text in _MARKED_LINE.findall(other)}
    unmarked = 0 if others and not any(stated.values()) else None

    def ranked(element: Element) -> Element:
        if element.kind == "note":
            return element
        if rank := stated.get(element.text, unmarked):
            return Element("heading", element.text, rank)
        demoted = rank == 0 and element.kind == "heading"
        return Element("paragraph", element.text) if demoted else element

    return ranked
