"""Versions of a PDF as text. Each version settles what another leaves in doubt."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise
from pathlib import Path

from ..details import Reading, contrasted
from ..elements import Document, Element, note
from .anchors import Anchors, letters
from .drawings import Drawings
from .file import File, read_file
from .footnotes import without_footnotes
from .layout import Evidence, body_size, read_body
from .running import LABELS, Running, SplitPage, split_pages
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
    anchors = [
        Anchors(file.pages, [page.body for page in pages])
        for file, pages in zip(files, versions, strict=True)
    ]
    bodies, details = [], []
    for n, file in enumerate(files):
        evidence = Evidence()
        for other in (other for other in range(len(files)) if other != n):
            evidence.learn(flows[other], sizes[other])
        body, own_details, _ = read_body(flows[n], sizes[n], evidence)
        details.append([*own_details, *(own for page in file.pages for own in page.details)])
        body += [Element("paragraph", text) for text in file.attachments]
        body += footnotes[n]
        body += anchors[n].notes(anchors[:n] + anchors[n + 1 :])
        bodies.append([*body, *_running_notes(versions[n], versions)])
    settled = _hyphen_settler([*(own.text for body in bodies for own in body), *others])
    ranked = _ranker(others)
    readings = []
    for file, pages, body, own_details in zip(files, versions, bodies, details, strict=True):
        marked = (own._replace(text=in_notation(own.text)) for own in map(settled, body))
        readings.append(Reading(list(map(ranked, marked)), own_details, _remarks(file, pages)))
    return contrasted(readings)


def _running_notes(pages: list[SplitPage], versions: list[list[SplitPage]]) -> Iterator[Element]:
    """Each once. Its pages are named only if nothing else would tell two versions apart."""
    distinct = dict.fromkeys(own for page in pages for own in page.running)
    ends = _page_ends(pages)
    twins = [
        (other, other_ends)
        for other in versions
        if (other_ends := _page_ends(other))[-1] == ends[-1]
        and {own for page in other for own in page.running} == set(distinct)
    ]
    for running in sorted(distinct, key=lambda own: LABELS.index(own.label)):
        numbers = _pages_with(running, pages)
        differ = any(
            _stand_apart(numbers, ends, _pages_with(running, other), other_ends)
            for other, other_ends in twins
        )
        where = f" (on page {', '.join(map(str, numbers))})" * differ
        yield note(running.label, running.text + where)


def _pages_with(running: Running, pages: list[SplitPage]) -> list[int]:
    return [number for number, page in enumerate(pages, 1) if running in page.running]


def _page_ends(pages: list[SplitPage]) -> list[int]:
    """The letters up to the end of each page, from page 0."""
    counts = (sum(len(letters(line.plain)) for line in page.body) for page in pages)
    return list(accumulate(counts, initial=0))


def _stand_apart(
    pages: list[int], ends: list[int], other_pages: list[int], other_ends: list[int]
) -> bool:
    """Whether a running line stands over other text. In another layout, a page is the measure."""
    if ends == other_ends:
        return pages != other_pages
    page = max(end - start for own in (ends, other_ends) for start, end in pairwise(own))
    first = ends[pages[0] - 1] - other_ends[other_pages[0] - 1]
    last = ends[pages[-1]] - other_ends[other_pages[-1]]
    return max(abs(first), abs(last)) > page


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
        if element.kind == "note" or not element.text:
            return element
        if rank := stated.get(element.text, unmarked):
            return Element("heading", element.text, rank)
        demoted = rank == 0 and element.kind == "heading"
        return Element("paragraph", element.text) if demoted else element

    return ranked
