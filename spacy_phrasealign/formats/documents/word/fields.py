"""Fields: an instruction, and mostly the result that Word last worked out from it."""

import re
from dataclasses import dataclass

from ....text.notation import marked
from .line import PAGE_NUMBER
from .markup import Node, W, integer, is_on, value
from .symbols import symbol

_PAGE_FIELDS = frozenset("PAGE PAGEREF NUMPAGES SECTIONPAGES".split())
_SHOW_NOTHING = frozenset(["", *"ADVANCE ASK INDEX PRINT PRIVATE RD SET TA TC TOA TOC XE".split()])
_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_SYMBOL = re.compile(r"\s*SYMBOL\s+(0x[0-9a-f]{1,4}|[1-9]\d{0,4})\b", re.IGNORECASE)
_PAGE = r"(?:\d+|[ivxlc]+|[IVXLC]+)"
_LISTED_PAGES = {
    "TOC": re.compile(rf"\t\s*{_PAGE}\s*$"),
    "TOA": re.compile(rf"\t\s*{_PAGE}(?:, {_PAGE})*\s*$"),
    "INDEX": re.compile(rf"(?:(?:, |\t){_PAGE}(?:[-–]{_PAGE})?)+\s*$"),
}
_PART_OF_PAGE_NUMBER = re.compile(r"[\d\s.–-]*|[ivxlcdm]+|[a-z]", re.IGNORECASE)


@dataclass
class Field:
    instruction: str = ""
    form: Node | None = None  # the `ffData` of a form field
    has_result: bool = False
    result: str = ""

    @property
    def arguments(self) -> list[str]:
        return [quoted or bare for quoted, bare in _ARGUMENT.findall(self.instruction)]

    @property
    def name(self) -> str:
        return next(iter(self.instruction.split(maxsplit=1)), "").upper()

    @property
    def counts_pages(self) -> bool:
        is_sum_of_pages = self.name.startswith("=") and PAGE_NUMBER in self.instruction
        return self.name in _PAGE_FIELDS or is_sum_of_pages

    @property
    def listed_pages(self) -> re.Pattern[str] | None:
        """How a line ends in page numbers, if this is a table of contents or an index."""
        return _LISTED_PAGES.get(self.name)

    def link(self) -> tuple[str, str]:
        """The address and the bookmark of a HYPERLINK."""
        first = next(iter(self.arguments[1:]), "")
        return "" if re.fullmatch(r"\\[a-z]", first) else first, self._switch("l")

    def shown(self, text: str) -> str:
        """What stands for this part of the result."""
        self.result += text
        if not self.counts_pages:
            return text
        if "\\p" in self.arguments:  # "on page 3", or "above"
            return re.sub(r"\d", "", text)
        return "" if _PART_OF_PAGE_NUMBER.fullmatch(text) else text

    def unstored(self) -> str:
        """What Word shows of the field although the file holds no result for it."""
        if self.counts_pages:
            return PAGE_NUMBER
        if self.form is not None:
            state = _state(self.form, bool(self.result))
            return "" if state == self.result.strip() else state
        if self.result or self.name in _SHOW_NOTHING:
            return ""
        if self.name in ("MACROBUTTON", "GOTOBUTTON"):
            return " ".join(self.instruction.split()[2:])
        if code := _SYMBOL.match(self.instruction):
            return symbol(f"{int(code[1], 0):x}", self._switch("f"))
        if self.has_result and self.name not in ("EQ", "LISTNUM"):
            return ""
        return marked("field", self.instruction.strip())

    def _switch(self, letter: str) -> str:
        pairs = zip(self.arguments, self.arguments[1:], strict=False)
        return next((after for switch, after in pairs if switch.lower() == "\\" + letter), "")


def check_box(checked: bool) -> str:
    return "☒" if checked else "☐"


def _state(form: Node, filled: bool) -> str:
    if (box := form.find(W + "checkBox")) is not None:
        checked = value(box, "checked")
        return check_box(is_on(value(box, "default") if checked is None else checked))
    if (choices := form.find(W + "ddList")) is not None:
        entries = dict(enumerate(map(value, choices.iterchildren(W + "listEntry"))))
        return entries.get(integer(value(choices, "result") or value(choices, "default"))) or ""
    return "" if filled else value(form, "textInput", "default") or ""
