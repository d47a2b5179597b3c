"""A text's words as the list quotes them."""

import re

from ...text.analysed import AnalysedText
from ...text.notation import FINGERPRINT, MERGED_LEFT, MERGED_UP
from ...text.ranges import Range

_FINGERPRINT = re.compile(rf" ?{FINGERPRINT.pattern}")
_MERGED = re.compile(f"[{MERGED_LEFT}{MERGED_UP}]")
_BAR = re.compile(r"\s*(?<!\\)\|\s*")


def wording(text: AnalysedText, tokens: Range) -> str:
    """On one line, and without the signs that a reader wrote for a table or a heading."""
    block = text.outline.blocks[text.block_of(tokens[0])]
    written = " ".join(text.span(tokens).text.split())
    if block.cells:
        written = _MERGED.sub("(merged)", _BAR.sub("; ", written).strip("; ")).replace("\\|", "|")
    if block.kind == "heading" and text.characters(tokens)[0] == block.start:
        written = written.lstrip("# ")
    return _FINGERPRINT.sub("", written)
