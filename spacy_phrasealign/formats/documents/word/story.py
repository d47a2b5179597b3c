"""The walk through a stretch of text: the body, a cell, a text box, a note or a header."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ....text.notation import marked, unread
from ..details import Detail, Target
from ..elements import TABLE_END, Element, scripted, squeezed
from .drawings import DRAWINGS, Drawing, is_watermark
from .equations import Equation
from .fields import Field
from .fingerprints import content_of
from .indents import Indents
from .line import LINE_BREAK, PAGE_NUMBER, Piece, inner_links, lines, without_page_phrase
from .markup import LAYOUT, M, Node, R, W, local_name, tags, value
from .numbering import BULLET, Numbering
from .package import Package
from .references import References
from .styles import HIDDEN, Look, Setting, Styles
from .symbols import in_font, symbol
from .tables import flat, table_blocks

_WRAPPERS = tags(W, "customXml dir rt rubyBase sdt sdtContent smartTag")
_COMMENT_MARKS = tags(W, "commentRangeStart commentRangeEnd commentReference")
_NOTE_MARKS = tags(W, "footnoteReference endnoteReference")
_CHARACTERS = {
    W + "tab": "\t",
    W + "ptab": "\t",
    W + "cr": LINE_BREAK,
    W + "noBreakHyphen": "-",
    W + "pgNum": PAGE_NUMBER,
}
_EMOJI = "{http://schemas.microsoft.com/office/word/2015/wordml/symex}"
_UNREAD = {"contentPart": "ink", "subDoc": "linked file"}


@dataclass
class Source:
    """What the stories of a file share. `watermarks` is a list only for a header or a footer."""

    package: Package
    styles: Styles
    numbering: Numbering
    references: References
    read_chunk: Callable[[Node], list[Element]]
    details: list[Detail]
    watermarks: list[str] | None = None

    def read(self, nodes: Iterable[Node], setting: Setting) -> list[Element]:
        return _Story(self, setting).read(nodes)


class _Story:
    def __init__(self, source: Source, setting: Setting):
        self._source = source
        self._setting = setting
        self._blocks: list[Element] = []
        self._fields: list[Field] = []  # those that are open, which may outlast a paragraph
        self._link: str | Target = ""
        self._indents = Indents()
        self._look = Look(setting.marks)
        # Of the paragraph that is being read. The text of its shapes follows it.
        self._style: str | None = None
        self._pieces: list[Piece] = []
        self._shapes: list[list[Element]] = []
        self._listing: Field | None = None
        self._after_drop_cap = False

    def read(self, nodes: Iterable[Node]) -> list[Element]:
        self._walk(nodes)
        while self._fields:
            # One that never ends may have taken later text for a part of its instruction.
            if not (field := self._fields.pop()).has_result:
                self._write(marked("field", field.instruction))
        self._end_paragraph()
        return self._blocks

    def _walk(self, nodes: Iterable[Node]) -> None:
        for node in nodes:
            if node.tag in LAYOUT:
                continue
            if node.tag in _WRAPPERS:
                self._walk(node)
            elif node.tag in _CHARACTERS:
                self._write(_CHARACTERS[node.tag])
            elif node.tag in _COMMENT_MARKS:
                self._source.references.comment(node)
            elif node.tag in _NOTE_MARKS:
                mark = self._source.references.note(node)
                self._pieces.append(Piece(mark, self._look._replace(script="^")))
            elif node.tag in DRAWINGS:
                self._drawing(node)
            elif node.tag in (M + "oMath", M + "oMathPara"):
                text = Equation(self._look_of, self._in_equation).text(node)
                self._write(text if node.tag == M + "oMath" else f" {text} ")
            elif node.tag == _EMOJI + "symEx":
                self._write(symbol(node.get(_EMOJI + "char", ""), ""))
            else:
                self._element(node)

    def _element(self, node: Node) -> None:
        source = self._source
        match node.tag.removeprefix(W):
            case "p":
                self._paragraph(node)
            case "r":
                outer, self._look = self._look, self._look_of(node)
                self._walk(node)
                self._look = outer
            case "instrText":
                if self._fields:  # else it is what the deletion of a field left behind
                    self._fields[-1].instruction += node.text or ""
            case "t" | "delText":
                text = (node.text or "").replace("\N{NON-BREAKING HYPHEN}", "-")
                self._write(in_font(text, self._look.font))
            case "sym":
                self._write(symbol(node.get(W + "char", ""), node.get(W + "font", "")))
            case "br":
                self._write(" " if node.get(W + "type") in ("page", "column") else LINE_BREAK)
            case "tbl":
                self._end_paragraph()
                table = table_blocks(node, source.styles, self._setting, source.read)
                source.details += table.details
                self._add(table.elements)
            case "altChunk":
                self._end_paragraph()
                self._add(source.read_chunk(node))
            case "hyperlink":
                related = source.package.related(node, node.get(R + "id"))
                address = related.target if related else ""
                outer_link, self._link = self._link, self._to(address, node.get(W + "anchor", ""))
                self._walk(node)
                self._link = outer_link
            case "fldSimple":
                self._fields.append(Field(node.get(W + "instr", ""), has_result=len(node) > 0))
                self._walk(node)
                self._end_field()
            case "fldChar":
                self._field_mark(node)
            case "ruby":
                self._walk(node.iterchildren(W + "rubyBase"))
                self._write(" (")
                self._walk(node.iterchildren(W + "rt"))
                self._write(")")
            case "bdo":
                around = self._setting
                self._setting = around.marking("reversed") if value(node) == "rtl" else around
                self._walk(node)
                self._setting = around
            case _:
                self._write(f" {self._unread(node)} ")
                self._walk(child for child in node if next(child.iter(W + "r"), None) is not None)

    def _paragraph(self, paragraph: Node) -> None:
        if not self._after_drop_cap:
            self._end_paragraph()
        styles, around = self._source.styles, self._setting
        self._style = value(paragraph, "pPr", "pStyle")
        self._setting = styles.within(paragraph, around)
        counted = self._source.numbering.next_label(paragraph)
        self._source.details += self._indents.pass_over(styles.of_paragraph(paragraph), counted)
        label, depth, formats, _ = counted
        number = "" if label.startswith(BULLET) else label
        # A number is formatted as the end of its paragraph is.
        direct = [*paragraph.iterfind(f"{W}pPr/{W}rPr"), *formats] if number else []
        for mark in styles.look(direct, self._style, self._setting).marks if number else ():
            label, number = marked(mark, label), ""
        self._walk(paragraph)
        self._after_drop_cap = _is_drop_cap(paragraph)
        if self._after_drop_cap:  # lowered, but no subscript
            self._pieces = [own._replace(look=Look(own.look.marks)) for own in self._pieces]
        elif level := styles.heading_level(paragraph):
            self._end_paragraph(Element("heading", label, level, number))
        elif not label and styles.is_code(paragraph):
            self._end_paragraph(Element("code", ""))
        else:
            self._end_paragraph(Element("item", label, depth, number) if label else None)
        self._style, self._setting = None, around

    def _end_paragraph(self, start: Element | None = None) -> None:
        """`start` has the kind and the label of what is no plain paragraph."""
        if start is None and not self._pieces and not self._shapes:
            return
        texts = [self._without_pages(line) for line in lines(self._pieces)]
        self._source.details += inner_links(self._pieces)
        if start is None:
            self._add([Element("paragraph", squeezed(text)) for text in texts])
        elif start.kind == "code":  # its indentation is no layout
            if self._blocks and self._blocks[-1].kind == "code":
                texts.insert(0, self._blocks.pop().text)
            self._add([Element("code", "\n".join(filter(str.strip, texts)))])
        else:
            self._add([start._replace(text=squeezed(" ".join([start.text, *texts])))])
        for blocks in self._shapes:
            self._add(blocks)
        self._pieces, self._shapes, self._listing = [], [], None
        self._source.references.end_paragraph()

    def _without_pages(self, line: str) -> str:
        if self._listing and self._listing.listed_pages:
            line = self._listing.listed_pages.sub("", line)
        if self._source.watermarks is not None:
            line = without_page_phrase(line)
        return line.replace(PAGE_NUMBER, "")

    def _add(self, blocks: list[Element]) -> None:
        blocks = [block for block in blocks if block.text.strip()]
        if blocks and self._blocks and self._blocks[-1].kind == blocks[0].kind == "row":
            self._blocks.append(TABLE_END)
        self._blocks += blocks

    def _write(self, text: str, look: Look | None = None) -> None:
        link = self._link
        for field in reversed(self._fields):
            if not field.has_result and field is not self._fields[-1]:
                field.instruction += text  # the result of one field within another's instruction
                return
            text = field.shown(text)
            if field.name == "HYPERLINK":
                link = link or self._to(*field.link())
            if field.listed_pages:
                self._listing = field
        if self._listing and isinstance(link, Target):
            link = ""
        look = Look() if text == PAGE_NUMBER else look or self._look
        self._pieces.append(Piece(text, look, link))
        self._source.references.pass_over(text.replace(PAGE_NUMBER, ""))

    def _to(self, address: str, bookmark: str) -> str | Target:
        if address and not address.startswith("#"):
            return f"{address}#{bookmark}" if bookmark else address
        return self._source.references.target(bookmark or address[1:]) or ""

    def _field_mark(self, mark: Node) -> None:
        kind = mark.get(W + "fldCharType")
        if kind == "begin":
            self._fields.append(Field(form=mark.find(W + "ffData")))
        elif kind == "separate" and self._fields:
            self._fields[-1].has_result = True
        elif kind == "end":
            self._end_field()

    def _end_field(self) -> None:
        if not self._fields or not (text := self._fields.pop().unstored()):
            return
        if self._fields and not self._fields[-1].has_result:
            self._fields[-1].instruction += text
        else:
            self._write(text)

    def _drawing(self, node: Node) -> None:
        source = self._source
        setting = self._setting.marking(HIDDEN) if self._look.vanished else self._setting
        drawing = Drawing(node, source.package, setting, source.read)
        if source.watermarks is not None and is_watermark(node):
            source.watermarks.append(flat(drawing.blocks) or " ".join(drawing.signs))
            return
        if drawing.signs:
            self._write(f" {' '.join(drawing.signs)} ", Look())
        self._shapes.append(drawing.blocks)

    def _look_of(self, run: Node) -> Look:
        direct = list(run.iterchildren(W + "rPr"))
        return self._source.styles.look(direct, self._style, self._setting)

    def _in_equation(self, node: Node) -> str:
        """The text for what is no mathematics."""
        if node.tag in _COMMENT_MARKS:
            self._source.references.comment(node)
            return ""
        if node.tag in _NOTE_MARKS:
            return scripted(self._source.references.note(node), "^")
        return self._unread(node)

    def _unread(self, node: Node) -> str:
        what = _UNREAD.get(local_name(node.tag), "element")
        return unread(what, content_of(node, self._source.package))


def _is_drop_cap(paragraph: Node) -> bool:
    """Word keeps a large first letter in a paragraph of its own."""
    frames = paragraph.iterfind(f"{W}pPr/{W}framePr")
    return any(frame.get(W + "dropCap", "none") != "none" for frame in frames)
