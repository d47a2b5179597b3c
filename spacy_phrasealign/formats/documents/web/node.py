"""An element of a web page, once its styles are known."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from ....text.notation import marked, unread
from .css import Style


@dataclass
class Node:
    """What a browser adds is a child too, with a tag such as "::before".

    marks: how its own text is shown, such as "hidden".
    marker: a list item's number, or "-".
    """

    tag: str
    attributes: Mapping[str, str]
    style: Style
    marks: tuple[str, ...]
    marker: str = ""
    children: list["Node | str"] = field(default_factory=list)

    def get(self, name: str, default: str = "") -> str:
        return self.attributes.get(name, default)

    @property
    def elements(self) -> list["Node"]:
        return [child for child in self.children if isinstance(child, Node)]

    @property
    def text(self) -> str:
        return "".join(own if isinstance(own, str) else own.text for own in self.children)

    def descendants(self) -> Iterator["Node"]:
        for child in self.elements:
            yield child
            yield from child.descendants()


def integer(value: str | None, default: int) -> int:
    found = re.match(r"\s*[-+]?[0-9]{1,9}", value or "")
    return int(found[0]) if found else default


def shown_address(address: str) -> str:
    """An address that holds its own content is far too long to show."""
    address = re.sub(r"[\t\n]", "", address).strip()
    is_content = address.lower().startswith("data:")
    return unread("data", address.replace(" ", "").encode()) if is_content else address


def picture(alt: str, addresses: Iterable[str], what: str = "picture") -> str:
    shown = ", ".join(dict.fromkeys(filter(None, map(shown_address, addresses))))
    return marked(what, f"{alt.strip()} ({shown})" if shown else alt.strip() or "…")
