"""Users' text made safe to show."""

import re

# Controls but tab and newline, lone surrogates, and what reverses the direction of writing.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069]")


def spelt_out(text: str) -> str:
    """The text, with an escape such as \\x1b for each character that would act on a display."""
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], re.sub("\r\n?", "\n", text))


def one_line(text: str) -> str:
    return spelt_out(re.sub(r"\s+", " ", text))


def with_invisibles(text: str) -> str:
    """Also spells out what cannot be seen, such as a tab or a no-break space."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in spelt_out(text))
