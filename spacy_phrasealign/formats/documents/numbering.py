"""The labels that Word shows before numbered paragraphs. A .docx holds only the rules for them."""

import re
from xml.etree.ElementTree import Element

from .elements import label

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


def value(parent: Element | None, *path: str) -> str | None:
    found = None if parent is None else parent.find("/".join(W + name for name in path))
    return None if found is None else found.get(W + "val", "")


def _by_id(parent: Element, tag: str, key: str) -> dict[str | None, Element]:
    return {child.get(W + key): child for child in parent.iter(W + tag)}


class Numbering:
    """Counts paragraphs, so it must be given each of them once, in order."""

    def __init__(self, numbering: Element, styles: Element):
        self._styles = _by_id(styles, "style", "styleId")
        self._lists = _by_id(numbering, "num", "numId")
        self._rules = _by_id(numbering, "abstractNum", "abstractNumId")
        # Lists that share their rules also share their count.
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[Element, int]] = set()

    def next_label(self, paragraph: Element) -> str:
        chain = self._with_styles(paragraph)
        own = self._lists.get(self._inherited(chain, "numId"))
        rules = self._rules_of(own)
        if own is None or rules is None:
            return ""
        levels = _by_id(rules, "lvl", "ilvl") | _by_id(own, "lvl", "ilvl")
        style = value(paragraph, "pPr", "pStyle")
        by_style = [key for key, rule in levels.items() if style and value(rule, "pStyle") == style]
        depth = int(self._inherited(chain, "ilvl") or next(iter(by_style), None) or 0)
        rule = levels.get(str(depth))

        counts = self._counts.setdefault(rules, {})
        for level in range(depth + 1):
            first = int(value(levels.get(str(level)), "start") or 0)
            counts[level] = counts[level] + (level == depth) if level in counts else first
        restart = value(_by_id(own, "lvlOverride", "ilvl").get(str(depth)), "startOverride")
        if restart and (own, depth) not in self._begun:
            counts[depth] = int(restart)
        self._begun.add((own, depth))
        for level in list(counts):
            if depth < min(level, int(value(levels.get(str(level)), "lvlRestart") or level)):
                del counts[level]

        def numeral(match: re.Match[str]) -> str:
            level = int(match[1]) - 1
            form, count = value(levels.get(str(level)), "numFmt"), counts.get(level, 1)
            if form == "decimalZero":
                return f"{count:02}"
            legal = value(rule, "isLgl") not in (None, "0", "false")
            style = "1" if legal else _STYLES.get(form or "", "1")
            return "" if form == "none" else label(count, style)

        if value(rule, "numFmt") == "bullet":
            return "-"
        return re.sub("%([1-9])", numeral, value(rule, "lvlText") or "").strip()

    def _with_styles(self, paragraph: Element) -> list[Element]:
        chain, style = [paragraph], self._styles.get(value(paragraph, "pPr", "pStyle"))
        while style is not None and style not in chain:
            chain.append(style)
            style = self._styles.get(value(style, "basedOn"))
        return chain

    @staticmethod
    def _inherited(chain: list[Element], name: str) -> str | None:
        return next(filter(None, (value(own, "pPr", "numPr", name) for own in chain)), None)

    def _rules_of(self, own: Element | None) -> Element | None:
        rules = self._rules.get(value(own, "abstractNumId"))
        if link := value(rules, "numStyleLink"):
            linked = self._lists.get(value(self._styles.get(link), "pPr", "numPr", "numId"))
            return self._rules.get(value(linked, "abstractNumId"))
        return rules
