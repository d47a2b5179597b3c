"""A Word file as text: its body, and then its notes, comments, headers, footers and watermarks."""

import io
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from lxml import etree

from ....errors import PhraseAlignError
from ....text.notation import MERGED_LEFT, unread
from ..details import Detail, Reading, contrasted
from ..elements import Document, Element, damaged, note
from .chunks import chunk_blocks
from .controls import update_controls
from .fingerprints import related_content
from .markup import W14, W15, Node, R, W, by_id, is_on, value
from .numbering import Numbering
from .package import ZIP_START, Package
from .references import References
from .sections import places, sections
from .story import Source
from .styles import WHITE, Setting, Styles
from .tables import flat

# RuntimeError covers a zip with a password or an unknown method, and nesting without end.
_DAMAGE = BadZipFile, zlib.error, EOFError, etree.LxmlError, OverflowError, RuntimeError, ValueError
_MARGINS = "Header:", "Footer:", "Watermark:"


def read_docx(path: Path) -> Document:
    """A file by itself, and so without the details that only another version brings out."""
    return contrasted([docx_reading(path)])[0]


def docx_reading(path: Path) -> Reading:
    """With every tracked change accepted."""
    try:
        with ZipFile(path) as archive:
            package = Package(path, archive)
            file = _File(package)
            blocks = file.blocks()
    except PhraseAlignError:
        raise
    except _DAMAGE as error:
        raise damaged(path, "Word file", error) from error
    remark = f"{path} has tracked changes. It is read with all of them accepted."
    return Reading(blocks, file.details, [remark] * package.tracked)


class _File:
    def __init__(self, package: Package):
        mains = package.parts(None, "officeDocument")
        if not mains or mains[0].tag != W + "document":
            raise ValueError("it holds no Word document")
        self._package, self._main = package, mains[0]
        self._settings = self._part("settings")
        styles = Styles(self._part("styles"))
        numbering = Numbering(self._part("numbering"), styles)
        self._references = References(self._main, self._settings)
        self.details: list[Detail] = []  # known once the blocks are read
        self._source = Source(
            package, styles, numbering, self._references, self._chunk, self.details
        )
        page = self._main.find(W + "background")
        shown = page is not None and is_on(value(self._settings, "displayBackgroundShape"))
        self._page = Setting(page.get(W + "color", WHITE) if shown else WHITE)

    def blocks(self) -> list[Element]:
        update_controls(self._main, self._main, self._package)
        bodies = [own for own in self._main if own.tag != W + "background"]
        nodes = (node for own in bodies for node in (own if own.tag == W + "body" else [own]))
        return [
            *self._source.read(nodes, self._page),
            *self._notes("footnote"),
            *self._notes("endnote"),
            *self._comments(),
            *self._margins(),
        ]

    def _part(self, kind: str) -> Node:
        return self._package.part(self._main, kind)

    def _read(self, story: Node, source: Source) -> list[Element]:
        update_controls(story, self._main, self._package)
        return source.read(story, self._page)

    def _notes(self, kind: str) -> Iterator[Element]:
        notes = by_id(self._part(kind + "s"), kind, "id")
        for own_kind, identifier, number in list(self._references.notes):
            if own_kind == kind and identifier in notes:
                yield note(f"{number}.", flat(self._read(notes[identifier], self._source)))

    def _comments(self) -> Iterator[Element]:
        comments = by_id(self._part("comments"), "comment", "id")
        states = self._part("commentsExtended")
        resolved = {own.get(W15 + "paraId") for own in states if is_on(own.get(W15 + "done"))}
        for identifier in [own for own in self._references.comments if own in comments]:
            comment = comments[identifier]
            parts = [flat(self._read(comment, self._source)), self._references.anchor(identifier)]
            if any(paragraph.get(W14 + "paraId", "") in resolved for paragraph in comment):
                parts.append("(resolved)")
            yield note("Comment:", " ".join(parts))

    def _margins(self) -> Iterator[Element]:
        notes: dict[Node, list[Element]] = {}
        found = sections(self._main, self._settings, self._package, self._references.targets)
        for part in (part for own in found for parts in own.parts.values() for part in parts):
            if part not in notes:
                notes[part] = self._margin(part)
        backgrounds = [
            unread("picture", related_content(fill, fill.get(R + "id"), self._package))
            for fill in self._main.iterfind(f"{W}background//{{*}}fill[@{R}id]")
        ]
        shown = [note("Watermark:", text) for text in backgrounds]
        shown += [own for part in notes.values() for own in part]
        self.details += places(found, notes)
        yield from sorted(dict.fromkeys(shown), key=lambda own: _MARGINS.index(own.number))

    def _margin(self, part: Node) -> list[Element]:
        watermarks: list[str] = []
        blocks = self._read(part, replace(self._source, watermarks=watermarks))
        label = "Header:" if part.tag == W + "hdr" else "Footer:"
        # A table here only spreads the words over the line.
        notes = [note(label, own.text.replace(f"\t{MERGED_LEFT}", "")) for own in blocks]
        return notes + [note("Watermark:", text) for text in watermarks]

    def _chunk(self, reference: Node) -> list[Element]:
        related = self._package.related(reference, reference.get(R + "id"))
        if related is None or related.external:
            content = related_content(reference, reference.get(R + "id"), self._package)
            return [Element("paragraph", unread("linked file", content))]
        data = self._package.read(related.target)
        if not data.startswith(ZIP_START):
            return chunk_blocks(related.target, data)
        with ZipFile(io.BytesIO(data)) as archive:
            return _File(Package(self._package.path, archive, self._package)).blocks()
