"""Fonts that draw another character than the one that is stored."""

import re

from ....text.notation import unread
from ..symbol_fonts import CHARACTERS, PRIVATE_START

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
    code = ord(stored) - PRIVATE_START * (PRIVATE_START <= ord(stored) <= PRIVATE_START + 0xFF)
    if code > 0xFF or code <= ord(" "):
        return chr(code) if code >= ord(" ") else stored
    return CHARACTERS.get(font, {}).get(code) or unread("symbol", f"{font} {code}".encode())
