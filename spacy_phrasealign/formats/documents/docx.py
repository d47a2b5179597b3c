"""A Word file, through mammoth, after writing into it what mammoth would leave out."""

import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import mammoth

from ...errors import PhraseAlignError
from . import elements
from .elements import Document, check_unpacked, damaged, written
from .html import html_blocks
from .numbering import Numbering, W, value

_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_CHOICE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Choice"
_STRICT = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_TEXT_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
_RUNNING_PARTS = re.compile(r"word/(header|footer)\d*\.xml")
_LABEL_END = "\U0010fffd"  # of private use: it carries a label's extent through mammoth
_GONE = W + "del", W + "moveFrom"
_STYLES = [
    "p[style-name='Title'] => h1:fresh",
    *(f"p[style-name='Heading {n}'] => h{n}:fresh" for n in range(1, 7)),
    *(f"p:ordered-list({n}) => p[data-list-level='{n}']:fresh" for n in range(1, 10)),
    *(f"p:unordered-list({n}) => p[data-list-level='{n}']:fresh" for n in range(1, 10)),
]
# How mammoth writes the mark of a note, and the way back from the note.
_NOTE_MARK = re.compile(r'(note-ref-\d+">)\[(\d+)\]')
_WAY_BACK = re.compile(r'<a href="#\w+note-ref-\d+">↑</a>')


def read_docx(path: Path) -> Document:
    """With every tracked change accepted. Comments, headers and footers are left out."""
    try:
        with zipfile.ZipFile(path) as archive:
            items = [i for i in archive.infolist() if i.filename.endswith((".xml", ".rels"))]
            check_unpacked(path, sum(item.file_size for item in items))
            parts = {item.filename: archive.read(item) for item in items}
        tracked = _complete(parts)
        running = [
            "".join(text.text or "" for text in paragraph.iter(W + "t"))
            for name in filter(_RUNNING_PARTS.fullmatch, parts)
            for paragraph in ElementTree.fromstring(parts[name]).iter(W + "p")
        ]
        result = mammoth.convert_to_html(
            _zipped(parts),
            style_map="\n".join(_STYLES),
            include_default_style_map=False,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
        )
        blocks = html_blocks(_WAY_BACK.sub("", _NOTE_MARK.sub(r"\1\2", result.value)))
    except PhraseAlignError:
        raise
    except Exception as error:  # the libraries have no exception of their own for a bad file
        raise damaged(path, "Word file", error) from error
    notes = [f"{path} has tracked changes. It is read with all of them accepted."] * tracked
    return replace(written(map(_with_number, blocks)), notes=notes, running=running)


def _with_number(element: elements.Element) -> elements.Element:
    label, found, _ = element.text.partition(_LABEL_END)
    plain = element._replace(text=element.text.replace(_LABEL_END, ""))
    if not found or label == "-" or element.kind == "row":
        return plain
    kind = element.kind if element.kind == "heading" else "item"
    return plain._replace(kind=kind, level=max(element.level, 1), number=label)  # type: ignore[arg-type]


def _complete(parts: dict[str, bytes]) -> bool:
    """Rewrites the parts that hold text. Says whether they have tracked changes."""

    def parsed(name: str) -> Element:
        return ElementTree.fromstring(
            parts.get(name, b"<none/>").replace(_STRICT, W[1:-1].encode())
        )

    numbering, tracked = Numbering(parsed("word/numbering.xml"), parsed("word/styles.xml")), False
    for name in filter(_TEXT_PARTS.fullmatch, list(parts)):
        root = parsed(name)
        tracked |= any(e.tag in (*_GONE, W + "ins", W + "moveTo") for e in root.iter())
        for element in list(root.iter()):
            if element.tag == _CHOICE:  # the same text follows as a fallback
                element.clear()
            elif element.tag in (W + "fldSimple", W + "dir", W + "bdo", _MATH + "oMathPara"):
                element.tag = W + "smartTag"  # whose content mammoth reads
            elif element.tag == _MATH + "oMath":
                _become_run(element, " ".join(t.text or "" for t in element.iter(_MATH + "t")))
            elif element.tag == W + "r":
                _name_script(element)
        _write_labels(root, numbering)
        parts[name] = ElementTree.tostring(root)
    return tracked


def _write_labels(root: Element, numbering: Numbering) -> None:
    dropped_rows = [row for row in root.iter(W + "tr") if row.find(f"{W}trPr/{W}del") is not None]
    dropped = {paragraph for row in dropped_rows for paragraph in row.iter(W + "p")}
    first = None  # a paragraph whose end was deleted runs on into the next
    for paragraph in [p for p in root.iter(W + "p") if p not in dropped]:
        first = paragraph if first is None else first
        if ends := [e for e in paragraph.iterfind(f"{W}pPr/{W}rPr/*") if e.tag in _GONE]:
            ends[0].tag = W + "del"
            continue
        if text := numbering.next_label(paragraph):
            first.insert(0, _become_run(Element(""), text + _LABEL_END + " "))
        first = None


def _name_script(run: Element) -> None:
    """A few characters that are raised or lowered by hand are a superscript or a subscript."""
    shift, properties = value(run, "rPr", "position") or "", run.find(W + "rPr")
    if (
        properties is not None
        and re.fullmatch(r"-?([4-9]|\d\d)", shift)
        and len(run.findtext(W + "t", "")) < 5
    ):
        script = "subscript" if shift.startswith("-") else "superscript"
        properties.insert(0, Element(W + "vertAlign", {W + "val": script}))


def _become_run(element: Element, text: str) -> Element:
    element.clear()
    element.tag = W + "r"
    SubElement(element, W + "t").text = text
    return element


def _zipped(parts: dict[str, bytes]) -> io.BytesIO:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return file
