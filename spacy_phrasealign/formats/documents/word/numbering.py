"""The labels that Word shows before numbered paragraphs. A .docx holds only the rules for them."""

import re
from typing import NamedTuple

from ..elements import label
from .markup import Node, W, by_id, integer, is_on, value
from .styles import Styles
from .symbols import in_font

BULLET = "-"

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}
_DEEPEST = 8
# A bullet is layout, unless it is a box, a tick, a cross or a word.
_TELLING_BULLET = re.compile(r"[☐☑☒✓✔✗✘✅❌]|\w\w+:?")


class Label(NamedTuple):
    """`depth` counts from 1. `formats` holds the `rPr` that the list gives its numbers."""

    text: str = ""
    depth: int = 0
    formats: tuple[Node, ...] = ()
    rule: Node | None = None  # the `lvl`


def numeral(count: int, form: str | None) -> str:
    """`form` is a `numFmt`. Those of other scripts, and numbers in words, become digits."""
    if form == "decimalZero":
        return f"{count:02}"
    return "" if form == "none" else label(count, _STYLES.get(form or "", "1"))


class Numbering:
    """Counts paragraphs, so it must be given each of them once, in order."""

    def __init__(self, numbering: Node, styles: Styles):
        self._styles = styles
        self._lists = by_id(numbering, "num", "numId")
        self._rules = by_id(numbering, "abstractNum", "abstractNumId")
        # Lists that share their rules also share their count.
        self._counts: dict[Node, dict[int, int]] = {}
        self._begun: set[tuple[Node, int]] = set()

    def next_label(self, paragraph: Node) -> Label:
        chain = self._styles.of_paragraph(paragraph)
        own = self._lists.get(self._inherited(chain, "numId"))
        rules = self._rules_of(own)
        if own is None or rules is None:
            return Label()
        levels = by_id(rules, "lvl", "ilvl") | by_id(own, "lvl", "ilvl")
        style = value(paragraph, "pPr", "pStyle")
        by_style = [key for key, rule in levels.items() if style and value(rule, "pStyle") == style]
        depth = integer(self._inherited(chain, "ilvl") or next(iter(by_style), None))
        depth = min(max(depth, 0), _DEEPEST)
        rule = levels.get(str(depth))

        counts = self._counts.setdefault(rules, {})
        for level in range(depth + 1):
            first = int(value(levels.get(str(level)), "start") or 0)
            counts[level] = counts[level] + (level == depth) if level in counts else first
        restart = value(by_id(own, "lvlOverride", "ilvl").get(str(depth)), "startOverride")
        if restart and (own, depth) not in self._begun:
            counts[depth] = int(restart)
        self._begun.add((own, depth))
        for level in list(counts):
            if depth < min(level, int(value(levels.get(str(level)), "lvlRestart") or level)):
                del counts[level]

        def filled_in(match: re.Match[str]) -> str:
            level = int(match[1]) - 1
            form = value(levels.get(str(level)), "numFmt")
            if is_on(value(rule, "isLgl")) and form in _STYLES:
                form = "decimal"
            return numeral(counts.get(level, 1), form)

        if rule is None:
            return Label()
        if value(rule, "numFmt") == "bullet":
            return Label(_bullet(rule), depth + 1, rule=rule)
        text = re.sub("%([1-9])", filled_in, value(rule, "lvlText") or "").strip()
        return Label(text, depth + 1, tuple(rule.iterchildren(W + "rPr")), rule)

    @staticmethod
    def _inherited(chain: list[Node], name: str) -> str | None:
        return next(filter(None, (value(own, "pPr", "numPr", name) for own in chain)), None)

    def _rules_of(self, own: Node | None) -> Node | None:
        rules = self._rules.get(value(own, "abstractNumId"))
        if link := value(rules, "numStyleLink"):
            chain = self._styles.chain("numbering", link)
            linked = self._lists.get(self._inherited(chain, "numId"))
            return self._rules.get(value(linked, "abstractNumId"))
        return rules


def _bullet(rule: Node) -> str:
    fonts = rule.find(f"{W}rPr/{W}rFonts")
    font = "" if fonts is None else fonts.get(W + "ascii", "")
    sign = in_font(value(rule, "lvlText") or "", font).strip()
    return f"{BULLET} {sign}" if _TELLING_BULLET.fullmatch(sign) else BULLET
