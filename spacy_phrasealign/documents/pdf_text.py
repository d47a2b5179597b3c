"""Versions of a PDF as text. Each version settles what another leaves in doubt."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from .blocks import Document, as_text
from .layout import body_size, page_blocks
from .pdf import LOOSE_HYPHEN, read_pages
from .running import pattern, running_heads, split_off

_BROKEN_WORD = re.compile(rf"(\w+){LOOSE_HYPHEN}(?=(\w+))")
_HEADING_MARK = re.compile("^#{1,6} ", re.MULTILINE)


def read_pdfs(paths: Sequence[Path], others: Sequence[str]) -> list[Document]:
    """`others` are the texts of versions in other formats."""
    files = list(map(read_pages, paths))
    sizes = [body_size(pages) for pages, _ in files]
    heads = [running_heads(pages, size) for (pages, _), size in zip(files, sizes, strict=True)]
    documents = []
    for (pages, notes), size in zip(files, sizes, strict=True):
        parts = [split_off(page, set().union(*heads), size) for page in pages]
        running = {pattern(line.text): line.text for _, own in reversed(parts) for line in own}
        text = as_text(page_blocks([body for body, _ in parts], size))
        marks = [page.watermark for page in pages]
        documents.append(Document(text, notes, [*running.values(), *marks]))
    texts = _with_hyphens_settled([document.text for document in documents], others)
    return [
        replace(document, text=_with_headings_of(others, text))
        for text, document in zip(texts, documents, strict=True)
    ]


def _with_hyphens_settled(texts: list[str], others: Sequence[str]) -> list[str]:
    """A word broken at a line's end is spelt as it is elsewhere, or else as most such words are."""
    whole = " ".join([*texts, *others]).lower()
    words = set(re.findall(r"\w+", _BROKEN_WORD.sub(r"\1_", whole)))
    compounds = set(re.findall(r"\b(\w+)-(?=(\w+))", whole))
    broken = set(_BROKEN_WORD.findall(whole))
    hyphenates = any(start + end in words for start, end in broken - compounds)

    def settled(match: re.Match[str]) -> str:
        start, end = match[1].lower(), match[2].lower()
        if (start, end) in compounds or start + end in words:
            return match[1] + "-" * ((start, end) in compounds)
        return match[1] + "-" * (not hyphenates or {start, end} <= words or match[2][0].isupper())

    return [_BROKEN_WORD.sub(settled, text) for text in texts]


def _with_headings_of(others: Sequence[str], text: str) -> str:
    """The rank of a heading in a PDF is a guess, so a format that states it decides."""
    if others and not any(map(_HEADING_MARK.search, others)):
        return _HEADING_MARK.sub("", text)
    stated = {_HEADING_MARK.sub("", line): line for other in others for line in other.split("\n")}
    return "\n".join(stated.get(_HEADING_MARK.sub("", line), line) for line in text.split("\n"))
