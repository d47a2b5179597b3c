"""Fonts that draw another character than the one that is stored."""

import re

from ....text.notation import unread

_PRIVATE_START = 0xF000  # Word may store a symbol's code here, or as it is


def _from(code: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, code))


_CHARACTERS = {
    "symbol": _from(0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_")
    | _from(0x60, "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉")
    | _from(0xD0, "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪")
    | _from(0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
    # Of the pictographic fonts, the signs that documents use. Any other is fingerprinted.
    "wingdings": {0x22: "✂", 0x28: "☎", 0x2A: "✉", 0x76: "❖", 0x78: "⌧", 0xAB: "★", 0xD8: "➢"}
    | _from(0x43, "👍👎☜☞☝☟")
    | _from(0x4A, "☺😐☹")
    | _from(0x6C, "●❍■□")
    | _from(0x71, "❑❒")
    | _from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿")
    | _from(0xA7, "▪☐")
    | _from(0xDF, "←→↑↓")
    | _from(0xEF, "⇦⇨⇧⇩⬄⇳")
    | _from(0xFB, "✗✓☒☑"),
    "wingdings 2": _from(0x4F, "✗✓") | {0x52: "☑", 0x54: "☒", 0xA3: "☐"},
}
_PICTOGRAPHIC = re.compile(r"(wing|web)dings.*|.*dingbats|marlett|monotype sorts|mt extra")


def in_font(text: str, font: str) -> str:
    """What a reader sees of `text`."""
    name = font.lower().removesuffix(" mt").removesuffix("mt")
    if name != "symbol" and not _PICTOGRAPHIC.fullmatch(name):
        return text
    return "".join(_character(own, name) for own in text)


def symbol(code: str, font: str) -> str:
    """The character with this hexadecimal code."""
    character = chr(int(code, 16))
    if not character.isprintable() and not "\ue000" <= character <= "\uf8ff":
        return " " if character.isspace() else unread("symbol", f"{font} {code}".encode())
    return in_font(character, font)


def _character(stored: str, font: str) -> str:
    code = ord(stored) - _PRIVATE_START * (_PRIVATE_START <= ord(stored) <= _PRIVATE_START + 0xFF)
    if code > 0xFF or code <= ord(" "):
        return chr(code) if code >= ord(" ") else stored
    return _CHARACTERS.get(font, {}).get(code) or unread("symbol", f"{font} {code}".encode())
