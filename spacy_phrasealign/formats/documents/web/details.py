"""What can change the look of a page while its words and addresses stay the same."""

from collections.abc import Iterator
from urllib.parse import unquote

from ..details import Detail, Target, first_words, inner_link, shading
from .node import Node
from .page import Page
from .visibility import paper_of

_BOXES = "div", "i", "li", "span", "td", "th"


def page_details(page: Page) -> Iterator[Detail]:
    nodes = [page.root, *page.root.descendants()]
    yield from _links(page.root, {unquote(node.get("href")) for node in nodes})
    for boxes in ([own for own in node.elements if own.tag in _BOXES] for node in nodes):
        if any(_is_empty(own) or own.tag == "td" for own in boxes):
            yield shading([(own.text, _look(own)) for own in boxes])
    if page.sheets.missing:
        yield from map(_selectors, nodes)


def _links(root: Node, addresses: set[str]) -> Iterator[Detail]:
    """An anchor is often empty and stands before its heading, or is a whole section."""
    before, waiting = "", []
    for part, parent in _walk(root):
        if isinstance(part, Node):
            name = part.get("id") or (part.get("name") if part.tag == "a" else "")
            waiting += [f"#{name}"] * bool(name and f"#{name}" in addresses)
            continue
        if waiting and part.strip():
            words = first_words(parent.text)
            target = Target(words, before.count("".join(words.split())))
            yield from (inner_link(name, target) for name in waiting)
            waiting = []
        before += "".join(part.split())


def _walk(node: Node, block: Node | None = None) -> Iterator[tuple[Node | str, Node]]:
    """Each element and each text, with the element that it stands in, whatever its emphasis."""
    block = block if block and node.tag in ("a", "b", "em", "i", "span", "strong", "u") else node
    yield node, block
    for child in node.children:
        yield from _walk(child, block) if isinstance(child, Node) else [(child, block)]


def _is_empty(node: Node) -> bool:
    return not node.text.strip()


def _look(box: Node) -> str:
    """An empty box with a colour is a bar or a dot, and then its size tells something too."""
    colour = paper_of(box.style).get("paper", "")
    is_bar = colour and _is_empty(box) and box.tag not in ("td", "th")
    sizes = [f"{own} {box.style[own]}" for own in ("width", "height") if own in box.style]
    return " ".join([colour, *sizes]) if is_bar else colour


def _selectors(node: Node) -> Detail:
    """A style sheet that cannot be read may hide or strike whatever has a certain class or id."""
    names = [f".{own}" for own in sorted(set(node.get("class").split()))]
    names += [f"#{own}" for own in node.get("id").split()]
    statement = f"is styled as {' '.join(names)}" if names else ""
    return Detail("Style:", first_words(node.text) or f"<{node.tag}>", statement, is_of_words=True)
