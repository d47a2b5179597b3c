"""A text as a plain Word document, so that two of them can be compared as Word files are."""

import io
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import OxmlElement
from docx.shared import Inches, Pt
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from ...text.blocks import Block
from ...text.notation import CLOSE, MERGED_LEFT, MERGED_UP, OPEN, UNREAD
from ...text.outline import Outline
from ..plain import spelt_out

_BULLET = re.compile(r"[-*+•]\s+")
_WRAP = re.compile(r"\s*\n\s*")
_NO_CHARACTER = re.compile("[\ufffe\uffff]")
_STEP_INCHES = 0.3
_DEEPEST = 9
_MOST_COLUMNS = 63  # Word refuses a file with more


def shown(text: str) -> str:
    """With plain brackets for the reader's own."""
    return _for_xml(text).replace(OPEN, "[").replace(CLOSE, "]")


def _for_xml(text: str) -> str:
    """With an escape such as \\x1b for each character that XML cannot hold."""
    return _NO_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], spelt_out(text))


class PlainWriter:
    """Give it both versions: what cannot be read gets the same number only where it is the same."""

    def __init__(self) -> None:
        self.has_escapes = False
        self._unread: dict[str, int] = {}
        self._styles: dict[str, str] = {}

    def file(self, outline: Outline) -> bytes:
        document = _blank()
        # python-docx searches the body for its end, and the styles for a name, each time.
        end = document.add_paragraph()
        self._styles = {style.name: style.style_id for style in document.styles}
        for table in _tables_apart(outline):
            blocks = [outline.blocks[n] for n in table]
            if blocks[0].cells:
                rows = [[outline.text[a:b] for a, b in own.cells] for own in blocks]
                self._table(document, end, rows)
            else:
                self._paragraph(end, blocks[0], outline.written(table[0]))
        if end._p.getprevious() is not None:
            end._p.getparent().remove(end._p)
        file = io.BytesIO()
        document.save(file)
        return file.getvalue()

    def _paragraph(self, end: Paragraph, block: Block, written: str) -> None:
        text, style, depth = _WRAP.sub(" ", written), "Normal", min(block.level, _DEEPEST)
        if block.kind == "code":
            text, style, depth = " " * block.level + written, "Code", 0
        elif block.kind == "heading":
            style, depth = f"Heading {max(depth, 1)}", 0
        elif block.kind == "item" and (bullet := _BULLET.match(text)):
            text, style = text[bullet.end() :], "List Bullet"
        elif block.kind == "item":  # its number stays text, so that a new one is a tracked change
            style = "Clause"
        paragraph = end.insert_paragraph_before(self._shown(text))
        paragraph._p.style = self._styles[style]
        if depth:
            paragraph.paragraph_format.left_indent = Inches(_STEP_INCHES * depth)

    def _table(self, document: Document, end: Paragraph, rows: Sequence[list[str]]) -> None:
        width = min(max(map(len, rows)), _MOST_COLUMNS)
        table = document.add_table(len(rows), width, "Table Grid")
        end._p.addprevious(table._tbl)
        end.insert_paragraph_before()  # without one, Word joins two tables
        above: list = []
        for row, texts in zip(table._tbl.tr_lst, rows, strict=True):
            texts[width - 1 :] = ["; ".join(texts[width - 1 :])]
            cells, is_header = row.tc_lst, not above
            if is_header:
                row.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
            for column, (cell, text) in enumerate(zip(cells, texts, strict=False)):
                if text == MERGED_LEFT and column:
                    cells[column] = cells[column - 1]
                    cells[column].grid_span += 1
                    row.remove(cell)
                elif text == MERGED_UP and above:
                    above[column].vMerge = above[column].vMerge or "restart"
                    cell.vMerge = "continue"
                elif text not in ("", MERGED_LEFT, MERGED_UP):
                    text = self._shown(text.replace("\\|", "|"))
                    _Cell(cell, table).paragraphs[0].add_run(text).bold = is_header or None
            above = cells

    def _shown(self, text: str) -> str:
        self.has_escapes |= _for_xml(text) != text
        return shown(UNREAD.sub(self._numbered, text))

    def _numbered(self, unread: re.Match[str]) -> str:
        return f"[{unread[1]} {self._unread.setdefault(unread[0], len(self._unread) + 1)}]"


def _tables_apart(outline: Outline) -> list[list[int]]:
    """The rows of each table, and each other block alone. Mere rules and fences are left out."""
    groups: list[list[int]] = []
    for n, block in enumerate(outline.blocks):
        if block.cells and block.row and groups and outline.blocks[groups[-1][-1]].cells:
            groups[-1].append(n)
        elif block.kind not in ("rule", "fence") or any(map(str.isalnum, outline.written(n))):
            groups.append([n])
    return groups


def _blank() -> Document:
    document = docx.Document()
    about, styles, page = document.core_properties, document.styles, document.sections[0]
    about.author, about.comments = "phrasealign", ""
    about.created = about.modified = datetime.now(UTC)
    page.left_margin = page.right_margin = Inches(1)
    code, clause = (styles.add_style(own, WD_STYLE_TYPE.PARAGRAPH) for own in ("Code", "Clause"))
    code.base_style = clause.base_style = styles["Normal"]
    code.font.name, code.font.size, code.paragraph_format.space_after = "Courier New", Pt(9), Pt(0)
    clause.paragraph_format.first_line_indent = Inches(-_STEP_INCHES)
    return document
