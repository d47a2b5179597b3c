"""Versions of a PDF as text. Each version settles what another leaves in doubt."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from .elements import Document, Element, written
from .pdf import LOOSE_HYPHEN, read_pages
from .pdf_layout import body_size, page_blocks
from .running import pattern, running_heads, split_off

_BROKEN_WORD = re.compile(rf"(\w+){LOOSE_HYPHEN}(?=(\w+))")
_MARKED_LINE = re.compile("^(?:(#{1,6}) )?(.+)", re.MULTILINE)


def read_pdfs(paths: Sequence[Path], others: Sequence[str]) -> list[Document]:
    """`others` are the texts of versions in other formats."""
    files = list(map(read_pages, paths))
    sizes = [body_size(pages) for pages, _ in files]
    heads = [running_heads(pages, size) for (pages, _), size in zip(files, sizes, strict=True)]
    bodies, running = [], []
    for (pages, _), size in zip(files, sizes, strict=True):
        parts = [split_off(page, set().union(*heads), size) for page in pages]
        lines = {pattern(line.text): line.text for _, own in reversed(parts) for line in own}
        bodies.append(list(page_blocks([body for body, _ in parts], size)))
        running.append([*lines.values(), *(page.watermark for page in pages)])
    settled = _hyphen_settler([*(own.text for body in bodies for own in body), *others])
    ranked = _ranker(others)
    return [
        replace(written(ranked(settled(own)) for own in body), notes=notes, running=left_out)
        for body, (_, notes), left_out in zip(bodies, files, running, strict=True)
    ]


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
        if rank := stated.get(element.text, unmarked):
            return Element("heading", element.text, rank)
        demoted = rank == 0 and element.kind == "heading"
        return Element("paragraph", element.text) if demoted else element

    return ranked
