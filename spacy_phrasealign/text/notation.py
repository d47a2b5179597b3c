"""How a reader writes down what is no plain text. Later stages never clear a change in it."""

import hashlib
import re

OPEN, CLOSE = "⟦", "⟧"
# Stand in a table's cell that is merged with the one before it, or with the one above.
MERGED_LEFT, MERGED_UP = "⇠", "⇡"
QUOTED = "│"  # before a quoted block, as the bar that a browser draws

# No digits and no vowels, so that a fingerprint is one token, and neither a value nor a word.
_LETTERS = "bcdfghjklmnpqrtv"
_LENGTH = 12
FINGERPRINT = re.compile(rf"\b[{_LETTERS}]{{{_LENGTH}}}\b")
UNREAD = re.compile(rf"{OPEN}([^{OPEN}{CLOSE}]+) {FINGERPRINT.pattern}{CLOSE}")


def unread(what: str, content: bytes) -> str:
    """Stands for what cannot be read, such as a "picture". Other content gives other letters."""
    digits = hashlib.sha256(content).hexdigest()[:_LENGTH]
    return f"{OPEN}{what} {''.join(_LETTERS[int(digit, 16)] for digit in digits)}{CLOSE}"


def marked(how: str, text: str) -> str:
    """Text that is "struck out" or "hidden", say. The spaces around it stay outside."""
    core = text.strip()
    return text.replace(core, f"{OPEN}{how}: {core}{CLOSE}", 1) if core else text
