"""XLIFF 1.2 and 2: a row for each segment, with its inline elements written as tags."""

from collections.abc import Iterator, Sequence
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from ...errors import FormatError
from .row import Catalog, Row

_LINE = "#line"  # no attribute of a file can have this name
_ENCLOSING = ("g", "pc")
_ANNOTATIONS = ("mrk", "sm", "em")  # a tool's notes on the text, and no part of it
_MAX_DEPTH = 100


class _Segment(NamedTuple):
    id: str
    line: int
    source: Element | None
    target: Element | None
    state: str


def read_xliff(lines: Sequence[str]) -> Catalog:
    root = _parse("\n".join(lines))
    if root.tag != "xliff":
        raise FormatError(f"line {root.get(_LINE)}: <{root.tag}> is not XLIFF. Export it as that.")
    rows, languages, left_out = list[Row](), set[tuple[str, str]](), dict[str, list[int]]()
    for file in root.iter("file"):
        for unit, is_wanted in _units(file, True):
            for segment in _segments(unit):
                source, target = map(_written, (segment.source, segment.target))
                if not (is_wanted and target.strip()):
                    reason = "without a translation" if is_wanted else "not to be translated"
                    left_out.setdefault(reason, []).append(segment.line)
                    continue
                languages.add(_languages(root, file, segment))
                columns = {"id": segment.id, "line": segment.line, "state": segment.state}
                more = {"file": file.get("original") or file.get("id", "")}
                rows.append(Row(0, segment.line, source, target, columns | more))
    named = [{own[side] for own in languages if own[side]} for side in (0, 1)]
    for own in named:
        if len({tag[:2] for tag in own}) > 1:
            raise FormatError(f"it mixes the languages {sorted(own)}. Save a file for each.")
    return Catalog(rows, (min(named[0], default=""), min(named[1], default="")), left_out)


def _parse(text: str) -> Element:
    """Without namespaces. Expat opens no other file, and tells the lines, as ElementTree won't."""
    builder, parser, opened = TreeBuilder(), expat.ParserCreate("utf-8"), list[str]()
    skipped = text.count("\n", 0, len(text) - len(text.lstrip()))

    def refuse(why: str) -> None:
        raise FormatError(f"line {skipped + parser.CurrentLineNumber}: {why}.")

    def refuse_entity(name: str, *_: object) -> None:
        refuse(f"the entity {name!r} is not read. Write out its text")

    def start(name: str, attributes: dict[str, str]) -> None:
        opened.append(name.rpartition(":")[2])
        if len(opened) > _MAX_DEPTH:
            refuse(f"elements are nested more than {_MAX_DEPTH} deep. Export the file again")
        builder.start(opened[-1], attributes | {_LINE: str(skipped + parser.CurrentLineNumber)})

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(opened.pop())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(text.lstrip(), True)
    except expat.ExpatError as error:
        raise FormatError(
            f"line {skipped + error.lineno}: it is not well-formed XML "
            f"({expat.ErrorString(error.code)}). Correct it, or export the file again."
        ) from error
    return builder.close()


def _units(parent: Element, is_wanted: bool) -> Iterator[tuple[Element, bool]]:
    """Each with whether it is to be translated, which it inherits."""
    is_wanted = parent.get("translate", "yes" if is_wanted else "no") != "no"
    if parent.tag in ("trans-unit", "unit"):
        yield parent, is_wanted
    elif parent.tag in ("file", "body", "group", "bin-unit"):
        for child in parent:
            yield from _units(child, is_wanted)


def _segments(unit: Element) -> list[_Segment]:
    """A unit of version 1.2 is one. Of several, each has its own id after the unit's."""
    name = unit.get("id") or unit.get("resname", "")
    if unit.tag == "trans-unit":
        target = unit.find("target")
        state = "" if target is None else target.get("state", "")
        return [_Segment(name, int(unit.attrib[_LINE]), unit.find("source"), target, state)]
    segments = unit.findall("segment")
    return [
        _Segment(
            f"{name}/{own.get('id', number)}" if len(segments) > 1 else name,
            int((own if len(segments) > 1 else unit).attrib[_LINE]),
            own.find("source"),
            own.find("target"),
            own.get("state", ""),
        )
        for number, own in enumerate(segments, 1)
    ]


def _languages(root: Element, file: Element, segment: _Segment) -> tuple[str, str]:
    source, target = (
        root.get(new) or file.get(old) or ("" if own is None else own.get("xml:lang", ""))
        for new, old, own in (
            ("srcLang", "source-language", segment.source),
            ("trgLang", "target-language", segment.target),
        )
    )
    return source.lower(), target.lower()


def _written(parent: Element | None) -> str:
    if parent is None:
        return ""
    return (parent.text or "") + "".join(_inline(own) + (own.tail or "") for own in parent)


def _inline(element: Element) -> str:
    """With its id and the code that it holds. Tools differ in which other attributes they copy."""
    if element.tag in _ANNOTATIONS:
        return _written(element)
    if element.tag == "cp":  # a character that XML cannot hold
        return f'<cp hex="{escape(element.get("hex", "").upper())}"/>'
    name = element.get("startRef") or element.get("rid") or element.get("id", "")
    opening = f'<{element.tag} id="{escape(name)}"'
    if element.tag in _ENCLOSING:
        return f"{opening}>{_written(element)}</{element.tag}>"
    code = (element.text or "") + "".join(own.tail or "" for own in element)
    held = {"code": code, "alt": " ".join(map(_written, element))}  # a <sub> holds words
    return opening + "".join(f' {key}="{escape(own)}"' for key, own in held.items() if own) + "/>"
