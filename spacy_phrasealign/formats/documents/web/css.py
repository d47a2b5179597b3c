"""The cascade: which declarations of a page's style sheets hold for an element."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import cssselect2
import tinycss2

from ..elements import check_unpacked
from .linked import SHEETS, linked_file, seen_from

Style = dict[str, str]

_BROWSER, _PAGE, _IMPORTANT = range(3)
_BROWSER_SHEET = """
    [hidden], [popover], dialog:not([open]), datalist { display: none }
    s, strike, del { text-decoration: line-through }
    bdo { unicode-bidi: bidi-override }
    [dir=rtl] { direction: rtl }
    pre, xmp, listing, plaintext { white-space: pre }
    a[href] { color: blue }
    mark { background: yellow }
    q::before { content: open-quote }
    q::after { content: close-quote }
    summary::before { content: "▸ " }
    details[open] > summary::before { content: "▾ " }
    ol { list-style: decimal }
    ul, menu, dir { list-style: disc }
"""
# What these classes do nearly everywhere. It stands in for a sheet that cannot be read.
_USUAL_CLASSES = """
    .hidden, .hide, .is-hidden, .d-none, .invisible, .sr-only, .visually-hidden { display: none }
    .strike, .struck, .strikethrough, .line-through, .text-decoration-line-through, .deleted
        { text-decoration: line-through }
"""
_SAME_PROPERTY = {
    "text-decoration-line": "text-decoration",
    "list-style-type": "list-style",
    "background-color": "background",
    "-webkit-text-fill-color": "color",
}
_ALWAYS = re.compile(r"((only )?(all|screen)(, ?print)?|print, ?screen)?")
_NEVER_TEXT = re.compile(r"font-face|page|charset|namespace|(-\w+-)?keyframes")
_FONT_SERVICE = re.compile(r"(https?:)?//fonts\.")
_CHANGES_TEXT = re.compile(r"content: *(?!none|\"\")\S|counter-|line-through|display: *none|url\(")


class _Rule(NamedTuple):
    weight: int
    condition: str
    style: Style


class Sheets:
    """`missing`: the addresses of sheets that are in none of `folders`. Nothing is downloaded.

    `unread`: rules that could change the text, and that cannot be applied.
    `pictures`: the addresses of backgrounds and the like.
    """

    def __init__(self, folders: Sequence[Path]):
        self.missing: list[str] = []
        self.unread: list[str] = []
        self.pictures: list[str] = []
        self._folders = folders
        self._linked: set[Path] = set()
        self._matcher = cssselect2.Matcher()
        self._add(tinycss2.parse_stylesheet(_BROWSER_SHEET), "", "", _BROWSER)

    def add(self, css: str, media: str) -> None:
        self._add(tinycss2.parse_stylesheet(css), _condition(media), "")

    def link(self, address: str, media: str) -> None:
        self._link(address, _condition(media), "")

    def styles(self, element: cssselect2.ElementWrapper) -> dict[tuple[str, str], Style]:
        """By pseudo-element and by condition, such as "paper". Each is "" if there is none."""
        matched = [(pseudo or "", rule) for _, _, pseudo, rule in self._matcher.match(element)]
        if inline := element.etree_element.get("style"):
            declarations = tinycss2.parse_blocks_contents(inline)
            matched += [("", rule) for rule in _rules(declarations, "", _PAGE)]
        found: dict[tuple[str, str], Style] = {}
        for pseudo, rule in sorted(matched, key=lambda own: own[1].weight):
            found.setdefault((pseudo, rule.condition), {}).update(rule.style)
        return found

    def _link(self, address: str, condition: str, within: str) -> None:
        """`within` is the address of the sheet that imports it, or else empty."""
        address = seen_from(within, address)
        path = linked_file(address, self._folders, SHEETS)
        if path is None and not _FONT_SERVICE.match(address):
            self.missing.append(address)
            self._add(tinycss2.parse_stylesheet(_USUAL_CLASSES), "", within, _BROWSER)
        elif path is not None and path not in self._linked:
            self._linked.add(path)
            check_unpacked(path, path.stat().st_size)
            rules, _ = tinycss2.parse_stylesheet_bytes(path.read_bytes())
            self._add(rules, condition, address)

    def _add(self, rules: Iterable[Any], condition: str, within: str, weight: int = _PAGE) -> None:
        for rule in rules:
            if rule.type == "qualified-rule":
                self._add_rule(rule, condition, weight)
                self.pictures += [seen_from(within, own) for own in urls(rule.content)]
            elif rule.type != "at-rule" or _NEVER_TEXT.fullmatch(rule.lower_at_keyword):
                continue
            elif rule.lower_at_keyword == "import":
                for address in strings(rule.prelude)[:1]:
                    self._link(address, condition, within)
            elif rule.lower_at_keyword in ("media", "container", "supports", "layer"):
                varies = rule.lower_at_keyword in ("media", "container")
                own = _condition(_plain(rule.prelude)) if varies else ""
                inner = tinycss2.parse_rule_list(rule.content or [])
                self._add(inner, condition or own, within)
            else:
                self.unread.append(_plain([rule]))

    def _add_rule(self, rule: Any, condition: str, weight: int) -> None:
        contents = tinycss2.parse_blocks_contents(rule.content)
        selectors = list(_selectors(rule.prelude))
        for selector in filter(None, selectors):
            for own in _rules(contents, condition, weight):
                self._matcher.add_selector(selector, own)
        nests = any(own.type in ("qualified-rule", "at-rule") for own in contents)
        if (nests or not all(selectors)) and _CHANGES_TEXT.search(_plain(rule.content)):
            self.unread.append(_plain([rule]))


def strings(tokens: Iterable[Any]) -> list[str]:
    """Quoted text and addresses."""
    found = []
    for token in tokens:
        if token.type in ("string", "url"):
            found.append(token.value)
        elif token.type == "function":
            found += strings(token.arguments)
    return found


def urls(tokens: Iterable[Any]) -> list[str]:
    return strings(own for own in tokens if own.type in ("url", "function"))


def _selectors(prelude: Sequence[Any]) -> Iterator[cssselect2.compiler.CompiledSelector | None]:
    """None for one that is unknown, or that waits for the reader, as :hover does."""
    for is_comma, tokens in groupby(prelude, lambda token: token == ","):
        if is_comma:
            continue
        try:
            (selector,) = cssselect2.compile_selector_list(list(tokens))
        except (cssselect2.SelectorError, NotImplementedError):
            yield None
        else:
            yield None if selector.never_matches else selector


def _rules(contents: Sequence[Any], condition: str, weight: int) -> list[_Rule]:
    normal, important = _Rule(weight, condition, {}), _Rule(_IMPORTANT, condition, {})
    for own in contents:
        if own.type == "declaration":
            name = _SAME_PROPERTY.get(own.lower_name, own.lower_name)
            (important if own.important else normal).style[name] = _plain(own.value)
    return [rule for rule in (normal, important) if rule.style]


def _plain(tokens: Iterable[Any]) -> str:
    return " ".join(tinycss2.serialize(own for own in tokens if own.type != "comment").split())


def _condition(media: str) -> str:
    """At which width something is hidden is a matter of layout, so it is not told."""
    media = " ".join(media.lower().split())
    if _ALWAYS.fullmatch(media):
        return ""
    return "paper" if re.match("(only )?print", media) else "some screens"
