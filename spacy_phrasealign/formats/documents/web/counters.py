"""The text that a browser adds to a page: the numbers of lists, and CSS `content`."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from tinycss2 import parse_component_value_list

from ....text.notation import marked
from ..elements import label
from .css import Style, strings
from .node import picture

LIST_ITEM = "list-item"
LIST_TYPES = {
    "1": "decimal",
    "a": "lower-alpha",
    "A": "upper-alpha",
    "i": "lower-roman",
    "I": "upper-roman",
}
_STYLES = {name: letter for letter, name in LIST_TYPES.items()}
_STYLES |= {"lower-latin": "a", "upper-latin": "A"}
_BULLETS = "disc", "circle", "square"
_QUOTES = {"open-quote": "“", "close-quote": "”"}
_CHANGE = re.compile(r"([A-Za-z_][\w-]*)(?: ([-+]?\d{1,9}))?")


class Counters:
    """A counter lasts from the element that resets it to the end of that element's parent."""

    def __init__(self) -> None:
        self._scopes: list[dict[str, int]] = [{}]

    @contextmanager
    def inside(self) -> Iterator[None]:
        self._scopes.append({})
        yield
        self._scopes.pop()

    def reset(self, name: str, value: int) -> None:
        self._scopes[-1][name] = value

    def set(self, name: str, value: int) -> None:
        scope = next((own for own in reversed(self._scopes) if name in own), self._scopes[-1])
        scope[name] = value

    def values(self, name: str) -> list[int]:
        return [scope[name] for scope in self._scopes if name in scope] or [0]

    def apply(self, style: Style) -> None:
        for name, value in _CHANGE.findall(style.get("counter-reset", "")):
            self.reset(name, int(value or 0))
        for name, value in _CHANGE.findall(style.get("counter-increment", "")):
            self.set(name, self.values(name)[-1] + int(value or 1))
        for name, value in _CHANGE.findall(style.get("counter-set", "")):
            self.set(name, int(value or 0))

    def marker(self, list_style: str) -> str:
        """Of the current item: "-" for any bullet, and "" for none."""
        tokens = parse_component_value_list(list_style)
        if quoted := [token.value for token in tokens if token.type == "string"]:
            return quoted[0].strip()
        names = [token.lower_value for token in tokens if token.type == "ident"]
        style = next((name for name in names if name not in ("inside", "outside")), "disc")
        if style == "none":
            return ""
        return "-" if style in _BULLETS else _numeral(self.values(LIST_ITEM)[-1], style) + "."

    def content(self, value: str, attributes: Mapping[str, str]) -> str:
        text = ""
        for token in parse_component_value_list(value):
            function = token.lower_name if token.type == "function" else ""
            if token.type == "string":
                text += token.value
            elif token.type == "ident":
                text += _QUOTES.get(token.lower_value, "")
            elif function in ("attr", "counter", "counters"):
                name, *styles = [own.value for own in token.arguments if own.type == "ident"] or [
                    ""
                ]
                values = self.values(name)[0 if function == "counters" else -1 :]
                numerals = (_numeral(own, styles[0] if styles else "decimal") for own in values)
                counted = "".join(strings(token.arguments)).join(numerals)
                text += attributes.get(name.lower(), "") if function == "attr" else counted
            elif addresses := strings([token]):
                text += picture("", addresses)
        return text


def _numeral(number: int, style: str) -> str:
    if style == "decimal-leading-zero":
        return f"{number:02}"
    return label(number, _STYLES[style]) if style in _STYLES else marked(style, str(number))
