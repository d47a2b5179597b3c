"""What a font's codes mean."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from pdfminer.encodingdb import name2unicode
from pdfminer.pdffont import PDFFont, PDFType3Font, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFResourceManager

from ....text.notation import unread
from ..symbol_fonts import CHARACTERS, PRIVATE_START
from .objects import digest, entry, items, string
from .styles import RESERVED

UNKNOWN = "symbol"

_BOLD = re.compile(r"bold|black|heavy|demi|-Medi|CMBX", re.IGNORECASE)
_MEANINGLESS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffd\uffff]")
_PRESENTATION_FORM = re.compile("[\ufb00-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]")
# Two of the standard fonts have codes of their own, which pdfminer reads as Latin letters.
_OWN_CODES = {
    "Symbol": {32: " "} | CHARACTERS["symbol"],
    "ZapfDingbats": {32: " ", 108: "●", 110: "■"} | dict(enumerate("✓✔✕✖✗✘", 51)),
}
_CHECK_BOXES = {0x6F: "☐", 0xA8: "☐", 0x78: "☒", 0xFD: "☒", 0xFE: "☒"}  # of Wingdings


def in_plain_letters(text: str) -> str:
    """Ligatures, and the shapes that Arabic letters take in a word, are a matter of the font."""
    return _PRESENTATION_FORM.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text)


class Typeface:
    def __init__(self, font: PDFFont, description: Mapping[str, Any]):
        self._font, self._description = font, description
        self._name = re.sub(r"^[A-Z]{6}\+", "", string(entry(description, "BaseFont")))
        self._texts: dict[int, str] = {}
        self._glyph_names: dict[int, str] = {}
        code = 0
        for item in items(entry(description, "Encoding", "Differences")):
            if isinstance(item, int):
                code = item
            else:
                self._glyph_names[code] = string(item)
                code += 1
        self.bold = bool(_BOLD.search(f"{self._name} {font.fontname}"))
        # A font of bitmaps may be of any height at a size of 1.
        height = abs(font.get_height()) if isinstance(font, PDFType3Font) else 1
        self.scale = height if height > 3 else 1

    def text(self, code: int) -> str:
        if code not in self._texts:
            text = self._meaning(code)
            if not text or _MEANINGLESS.search(text) or RESERVED.search(text):
                text = unread(UNKNOWN, self._identity(code))
            self._texts[code] = in_plain_letters(text)
        return self._texts[code]

    def _meaning(self, code: int) -> str:
        try:
            if "ToUnicode" not in self._description:
                if code in self._glyph_names:  # pdfminer takes an unknown name for a Latin letter
                    return name2unicode(self._glyph_names[code])
                if self._name in _OWN_CODES:
                    return _OWN_CODES[self._name][code]
            return self._as_seen(self._font.to_unichr(code))
        except (PDFUnicodeNotDefined, KeyError, ValueError):
            return ""

    def _as_seen(self, text: str) -> str:
        """A font of symbols may report the key that was pressed: "m" where "μ" is seen."""
        is_private = len(text) == 1 and 32 < ord(text) - PRIVATE_START < 256
        is_letter = len(text) == 1 and text.isascii() and text.isalpha()
        if not (is_private or is_letter):
            return text
        key = ord(text) % 256
        if self._name in ("Wingdings", "Wingdings-Regular"):
            return _CHECK_BOXES.get(key, chr(PRIVATE_START + key))
        # LibreOffice's OpenSymbol stands in for Symbol, and with private codes for Wingdings too.
        if self._name in ("Symbol", "SymbolMT") or (self._name == "OpenSymbol" and is_letter):
            return _OWN_CODES["Symbol"].get(key, text)
        return text

    def _identity(self, code: int) -> bytes:
        name = self._glyph_names.get(code, "")
        if procedure := entry(self._description, "CharProcs", name):
            return digest(procedure)
        is_numbered = re.search(r"\d", name) is not None
        if string(entry(self._description, "Subtype")) == "Type1" and not is_numbered:
            return digest([self._name, name or code])
        # Each file numbers the glyphs of such a font anew, so a code says nothing by itself.
        return digest([self._name, self._program, name or code])

    @cached_property
    def _program(self) -> bytes:
        keys = "FontFile", "FontFile2", "FontFile3"
        return digest([entry(self._description, "FontDescriptor", key) for key in keys])


class Fonts(PDFResourceManager):
    """Keeps each font's description, which pdfminer forgets."""

    def __init__(self) -> None:
        super().__init__()
        self.typefaces: dict[PDFFont, Typeface] = {}

    def get_font(self, objid: object, spec: Mapping[str, object]) -> PDFFont:
        font = super().get_font(objid, spec)
        if font not in self.typefaces:
            self.typefaces[font] = Typeface(font, spec)
        return font
