"""What can change the look of a page while its words and addresses stay the same."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from ....text.notation import unread
from ..details import Detail, first_words, inner_link
from ..elements import MAX_UNPACKED_BYTES
from .linked import linked_file
from .node import Node
from .page import Page


def page_details(page: Page, folders: Sequence[Path]) -> Iterator[Detail]:
    """`folders` are those of the versions, this one's first."""
    nodes = [page.root, *page.root.descendants()]
    yield from _links(nodes)
    if page.sheets.missing:
        yield from map(_selectors, nodes)
    if len({own.resolve() for own in folders}) > 1:  # else they share every file
        yield from _files([*page.shown_files, *page.sheets.pictures], folders)


def _links(nodes: list[Node]) -> Iterator[Detail]:
    addresses = {unquote(node.get("href")) for node in nodes}
    for number, node in enumerate(nodes):
        name = node.get("id") or (node.get("name") if node.tag == "a" else "")
        if name and f"#{name}" in addresses:
            # An anchor is often empty, and stands before its heading.
            texts = (nodes[n].text for n in range(number, len(nodes)))
            yield inner_link(f"#{name}", next(filter(str.strip, texts), ""))


def _selectors(node: Node) -> Detail:
    """A style sheet that cannot be read may hide or strike whatever has a certain class or id."""
    names = [f".{own}" for own in sorted(set(node.get("class").split()))]
    names += [f"#{own}" for own in node.get("id").split()]
    statement = f"is styled as {' '.join(names)}" if names else ""
    return Detail("Style:", first_words(node.text) or f"<{node.tag}>", statement, is_of_words=True)


def _files(addresses: list[str], folders: Sequence[Path]) -> Iterator[Detail]:
    for address in dict.fromkeys(addresses):
        if (path := linked_file(address, folders)) is not None:
            try:
                with path.open("rb") as file:
                    content = b"%d:" % path.stat().st_size + file.read(MAX_UNPACKED_BYTES)
            except OSError as error:  # a browser, too, shows the page without it
                content = repr(error.errno).encode()
            yield Detail("File:", address, f"is {unread('file', content)}")
