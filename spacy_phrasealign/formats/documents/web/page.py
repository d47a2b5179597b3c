"""Some HTML as a tree of styled nodes, and what of it only a browser could run or fetch."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import urljoin
from xml.etree.ElementTree import Element as XmlElement

import tinyhtml5
from cssselect2 import ElementWrapper
from tinycss2 import parse_component_value_list

from ....text.notation import marked, unread
from ..elements import Element, note
from .counters import LIST_ITEM, LIST_TYPES, Counters
from .css import Sheets, Style, strings, urls
from .linked import seen_from
from .node import Node, integer, picture, shown_address
from .visibility import HIDDEN, is_invisible, lasting_marks, paper_of

LISTS = "ol", "ul", "menu", "dir"

_UNSEEN = frozenset("head link meta noembed rp script style template".split())
_INHERITED = "color direction font-size list-style paper visibility white-space".split()
_ADDRESSES = "href", "src", "data", "poster", "action", "formaction"
_STYLE_ATTRIBUTES = {"bgcolor": "background", "color": "color", "text": "color"}
_STYLE_ATTRIBUTES |= {own: own for own in "display opacity text-decoration visibility".split()}
_VARIABLE = re.compile(r"var\( ?(--[\w-]+) ?(?:,([^()]*))?\)")
_IS_XML = re.compile(r"\s*<\?xml|.{0,500}<html[^>]* xmlns=", re.DOTALL)
_ONLY_XML = re.compile(
    r"<(?!br\b)(?P<tag>[\w:-]+)(?P<attributes>\s[^<>]*)?/>"
    r"|<(?P<raw>script|style)\b.*?</(?P=raw)>|<!\[CDATA\[(?P<text>.*?)]]>",
    re.DOTALL,
)


class Page:
    """Linked style sheets are looked for in `folders`. `shown_files` are addresses."""

    def __init__(self, html: str, folders: Sequence[Path] = ()):
        html = _ONLY_XML.sub(_from_xml, html) if _IS_XML.match(html) else html
        root = tinyhtml5.parse(html)
        self.sheets, self._counters = Sheets(folders), Counters()
        self._scripts: list[str] = []
        self._base = ""
        self.shown_files: list[str] = []
        for element in root.iter():
            if isinstance(element.tag, str):
                self._collect(element)
        self.root = self._node(ElementWrapper.from_html_root(root), {}, ())

    def notes(self) -> list[Element]:
        """One line for each kind, since a page may have dozens of scripts."""
        return [
            note("Style sheets:", ", ".join(map(shown_address, self.sheets.missing))),
            note("Styles:", _fingerprint("style rules", self.sheets.unread)),
            note("Scripts:", _fingerprint("scripts", self._scripts)),
        ]

    def _collect(self, element: XmlElement) -> None:
        tag, media = element.tag.rpartition("}")[2], element.get("media", "")
        if tag == "style":
            self.sheets.add(element.text or "", media)
        elif tag == "link" and element.get("rel", "").lower().split() == ["stylesheet"]:
            self.sheets.link(seen_from(self._base, element.get("href", "").strip()), media)
        elif tag == "base":
            self._base = self._base or element.get("href", "")
        elif tag == "meta" and element.get("http-equiv", "").lower() == "refresh":
            self._scripts.append(element.get("content", ""))
        elif tag in ("script", "template") and element.get("type") != "application/ld+json":
            self._scripts += element.get("src", ""), *element.itertext()
        self.shown_files += [seen_from(self._base, own) for own in _shown_files(tag, element)]
        is_custom = "-" in tag and "annotation" not in tag  # a script shows its attributes
        self._scripts += [
            f"{name}={value}"
            for name, value in sorted(element.attrib.items())
            if name.startswith("on") or (is_custom and name not in ("class", "id", "style"))
        ]

    def _node(self, wrapper: ElementWrapper, outer: Style, lasting: tuple[str, ...]) -> Node:
        element, styles = wrapper.etree_element, self.sheets.styles(wrapper)
        attributes = {name.rpartition("}")[2]: value for name, value in element.attrib.items()}
        if self._base:
            addresses = [name for name in _ADDRESSES if name in attributes]
            attributes |= {name: urljoin(self._base, attributes[name]) for name in addresses}
        style = _computed(_own_style(wrapper.local_name, attributes, styles), outer)
        lasting = _with_marks(lasting, style, styles, "")
        if wrapper.local_name == "noscript":
            lasting += ("without scripts",)
        node = Node(wrapper.local_name, attributes, style, _marks(lasting, style))
        if style.get("display") != "none":
            self._count(node, wrapper, styles.get(("marker", ""), {}))
        with self._counters.inside():
            if node.tag in LISTS:
                self._counters.reset(LIST_ITEM, _before_first(node, element))
            node.children += self._generated("before", node, styles, lasting)
            node.children.append(element.text or "")
            wrappers = wrapper.iter_children()
            for child in element:
                inner = next(wrappers) if isinstance(child.tag, str) else None  # or a comment
                if inner is not None and inner.local_name not in _UNSEEN:
                    node.children.append(self._node(inner, style, lasting))
                node.children.append(child.tail or "")
            node.children += self._generated("after", node, styles, lasting)
        if extras := _backgrounds(style) + marked("tip", node.get("title").strip()):
            node.children.append(Node("::extras", {}, {}, node.marks, children=[f" {extras}"]))
        return node

    def _count(self, node: Node, wrapper: ElementWrapper, marker_style: Style) -> None:
        self._counters.apply(node.style)
        if node.tag != "li":
            return
        step = -1 if "reversed" in wrapper.parent.etree_element.attrib else 1
        following = self._counters.values(LIST_ITEM)[-1] + step
        self._counters.set(LIST_ITEM, integer(node.get("value"), following))
        if "content" in marker_style:
            node.marker = self._counters.content(marker_style["content"], node.attributes).strip()
        else:
            node.marker = self._counters.marker(node.style.get("list-style", "disc"))

    def _generated(
        self,
        pseudo: str,
        host: Node,
        styles: dict[tuple[str, str], Style],
        lasting: tuple[str, ...],
    ) -> list[Node]:
        nodes = []
        for (own, condition), declared in styles.items():
            if own == pseudo and "content" in declared:
                style = _computed(declared, host.style)
                if not condition:
                    self._counters.apply(style)
                text = self._counters.content(style.get("content", ""), host.attributes)
                text += _backgrounds(style)
                text = marked(f"on {condition}", text) if condition else text
                marks = _marks(_with_marks(lasting, style, styles, pseudo), style)
                nodes.append(Node(f"::{pseudo}", {}, style, marks, children=[text]))
        return nodes


def _shown_files(tag: str, element: XmlElement) -> list[str]:
    names = ("href",) if tag == "image" else ("src", "data-src", "data", "poster", "background")
    found = [value for name, value in element.attrib.items() if name.rpartition("}")[2] in names]
    found += [own.split()[0] for own in element.get("srcset", "").split(",") if own.strip()]
    return found + urls(parse_component_value_list(element.get("style", "")))


def _from_xml(found: re.Match[str]) -> str:
    """HTML's parser would take all that follows <script/> for the script."""
    if found["tag"]:
        return f"<{found['tag']}{found['attributes'] or ''}></{found['tag']}>"
    return found[0] if found["raw"] else escape(found["text"])


def _own_style(tag: str, attributes: Style, styles: dict[tuple[str, str], Style]) -> Style:
    """With the attributes that did the work of styles before there were any."""
    style = {to: attributes[name] for name, to in _STYLE_ATTRIBUTES.items() if name in attributes}
    style |= styles.get(("", ""), {})
    is_default = style.get("list-style", "disc") in ("decimal", "disc")
    if tag in ("li", *LISTS) and attributes.get("type") in LIST_TYPES and is_default:
        style["list-style"] = LIST_TYPES[attributes["type"]]
    elif tag == "ol" and style.get("list-style") in ("inside", "outside"):
        style["list-style"] = "decimal"
    return style


def _computed(own: Style, outer: Style) -> Style:
    style = {name: outer[name] for name in outer if name in _INHERITED or name.startswith("--")}
    known = style | own
    for name, value in own.items():
        if not name.startswith("--"):  # variables that are made of each other could grow unbounded
            for _ in range(2):
                value = _VARIABLE.sub(lambda use: known.get(use[1].lower(), use[2] or ""), value)
        if value not in ("inherit", "unset"):
            style[name] = value.strip()
    return style | paper_of(style)


def _with_marks(
    lasting: tuple[str, ...], style: Style, styles: dict[tuple[str, str], Style], pseudo: str
) -> tuple[str, ...]:
    marks = [*lasting, *lasting_marks(style)]
    if "override" in style.get("unicode-bidi", "") and style.get("direction") == "rtl":
        marks.append("right to left")
    for (own, condition), declared in styles.items():
        if condition and own == pseudo:
            invisible = [HIDDEN] * ("visibility" in declared and is_invisible(declared))
            marks += [f"{mark} on {condition}" for mark in lasting_marks(declared) + invisible]
    return tuple(marks)


def _marks(lasting: tuple[str, ...], style: Style) -> tuple[str, ...]:
    return tuple(sorted({*lasting, *[HIDDEN] * is_invisible(style)}))


def _before_first(node: Node, element: XmlElement) -> int:
    if "reversed" in node.attributes:
        return integer(node.get("start"), len(element.findall("{*}li"))) + 1
    return integer(node.get("start"), 1) - 1


def _backgrounds(style: Style) -> str:
    value = style.get("background-image", style.get("background", ""))
    addresses = strings(parse_component_value_list(value)) if value else []
    return picture("", addresses, "background") if addresses else ""


def _fingerprint(what: str, sources: Sequence[str]) -> str:
    content = " ".join(" ".join(sources).split())
    return unread(what, content.encode("utf-8", "replace")) if content else ""
