"""The parts of a web page that are no running text: fields, media, drawings and formulas."""

import re

from ....text.notation import marked, unread
from ..elements import scripted, squeezed, with_marks
from .node import Node, picture, shown_address

_MEDIA = {"img": "picture", "iframe": "frame", "frame": "frame", "embed": "object"}
_MEDIA |= {tag: tag for tag in "applet audio object source track video".split()}
_MEDIA_ADDRESSES = "src", "data-src", "srcset", "data", "code", "poster"
_TICKS = {"checkbox": "☐☒", "radio": "○◉"}
_MATH_TOKENS = "mi", "mn", "mo", "ms", "mtext"
_MATH_GROUPS = "math", "mrow", "mstyle", "mpadded", "mspace", "semantics"
_MATH_ATTRIBUTES = "open", "close", "separators", "notation", "linethickness"
_NOT_DRAWN = re.compile(r"class|id|xmlns|xlink|version|role|aria-.*|data-.*")


def stand_in(node: Node) -> str | None:
    """The text for an element whose content is not shown as it is. None for any other."""
    match node.tag:
        case "input":
            return _input(node)
        case "textarea":
            return _field(node, "".join(own for own in node.children if isinstance(own, str)))
        case "select":
            return _select(node)
        case "option":
            return f"{_option(node)} "
        case "progress" | "meter":
            limits = f"{node.get('min', '0')} to {node.get('max', '1')}"
            return marked(node.tag, f"{node.get('value', '…')} on a scale of {limits}")
        case "svg":
            drawing = unread("picture", _drawing(node).encode())
            return f"{drawing} {marked('in the picture', squeezed(_svg_text(node)))}".strip()
        case "math":
            return _formula(node)
        case "iframe":
            source = node.get("srcdoc")
            return unread("frame", squeezed(source).encode()) if source else opening(node)
    return None


def opening(node: Node) -> str:
    """What is written before an element's content."""
    if node.tag in _MEDIA:
        return picture(node.get("alt"), map(node.get, _MEDIA_ADDRESSES), _MEDIA[node.tag])
    if node.tag == "param":
        return marked("setting", f"{node.get('name')}={shown_address(node.get('value'))}")
    if node.tag == "area":
        return picture(node.get("alt"), [node.get("href")], "link")
    return marked("sent to", node.get("action") or node.get("formaction"))


def _input(node: Node) -> str:
    kind, value = node.get("type").lower(), node.get("value")
    if kind in _TICKS:
        return _TICKS[kind]["checked" in node.attributes] + " "
    if kind == "hidden":
        return ""
    if kind == "image":
        return picture(node.get("alt"), [node.get("src")])
    if kind in ("button", "submit", "reset", "file"):
        return marked("button", value or kind) + opening(node)
    return _field(node, unread("password", value.encode()) if kind == "password" else value)


def _field(node: Node, value: str) -> str:
    if value.strip():
        return marked("field", value)
    return marked("empty field", node.get("placeholder").strip() or "…")


def _select(node: Node) -> str:
    entries = [own for own in node.descendants() if own.tag in ("option", "optgroup")]
    options = [own for own in entries if own.tag == "option"]
    chosen = [own for own in options if "selected" in own.attributes]
    if "multiple" not in node.attributes:
        chosen = chosen[-1:] or [own for own in options if "disabled" not in own.attributes][:1]
    listed = (
        _shown(own, node, _option(own)) if own.tag == "option" else f"{own.get('label')}:"
        for own in entries
    )
    selected = marked("selected", "; ".join(map(_option, chosen)) or "…")
    return f"{selected} {marked('options', '; '.join(listed))}"


def _option(node: Node) -> str:
    text = squeezed(node.get("label") or node.text or node.get("value"))
    return marked("disabled", text) if "disabled" in node.attributes else text


def _shown(node: Node, parent: Node, text: str) -> str:
    return with_marks(text, (mark for mark in node.marks if mark not in parent.marks))


def _drawing(node: Node) -> str:
    """Without its words, which are compared as words."""
    attributes = sorted(
        (name, squeezed(value))
        for name, value in node.attributes.items()
        if not _NOT_DRAWN.fullmatch(name)
    )
    paint = [node.style.get(name) for name in ("fill", "stroke")]
    return f"{node.tag}{attributes}{paint}{node.marks}({','.join(map(_drawing, node.elements))})"


def _svg_text(node: Node) -> str:
    parts = (
        own if isinstance(own, str) else _shown(own, node, _svg_text(own)) for own in node.children
    )
    return "" if node.tag == "metadata" else " ".join(parts)


def _formula(node: Node) -> str:
    """On one line, with brackets that keep its structure."""
    if node.tag in _MATH_TOKENS:
        variant = node.get("mathvariant")  # ℝ is not R, but an upright R is
        text = squeezed(node.text)
        return f"{variant}({text})" if re.search("struck|script|fraktur", variant) else text
    parts = [
        squeezed(own) if isinstance(own, str) else _shown(own, node, _formula(own))
        for own in node.children
        if (own.strip() if isinstance(own, str) else not own.tag.startswith("annotation"))
    ]
    settings = [f"{name}={node.get(name)}" for name in _MATH_ATTRIBUTES if name in node.attributes]
    match node.tag, parts:
        case "mfrac", [above, below] if not settings:
            return f"({_grouped(above)}/{_grouped(below)})"
        case "msup", [base, raised]:
            return _grouped(base) + scripted(raised, "^")
        case "msub", [base, lowered]:
            return _grouped(base) + scripted(lowered, "_")
        case "msubsup", [base, lowered, raised]:
            return _grouped(base) + scripted(lowered, "_") + scripted(raised, "^")
        case "msqrt", _:
            return f"√({' '.join(parts)})"
    if node.tag in _MATH_GROUPS:
        return " ".join(filter(None, parts))
    return f"{node.tag.removeprefix('m')}({'; '.join(settings + parts)})"


def _grouped(formula: str) -> str:
    return formula if formula.isalnum() and formula.isascii() else f"({formula})"
