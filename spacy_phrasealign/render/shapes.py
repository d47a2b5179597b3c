"""A text's blocks as the page draws them. Offsets count tokens."""

from bisect import bisect_right
from itertools import pairwise
from typing import Any

from ..text.analysed import AnalysedText
from ..text.layout import LINE_BREAK
from ..text.ranges import Range
from .plain import spelt_out

Shape = dict[str, Any]

_PROSE = "paragraph", "bullet", "item", "note"


def shapes_of(text: AnalysedText) -> list[Shape]:
    """`tight`: no empty line stands above. A table's row has its number and its `cells`."""
    words, string = text.words, text.doc.text.replace("\r\n", " \n")
    shapes: list[Shape] = []
    end = 0
    for start, _ in text.block_ranges:
        block = words.block_at(start)
        kind = "bullet" if block.kind == "item" and not block.number else block.kind
        tight = bool(shapes) and len(LINE_BREAK.findall(string, end, block.start)) == 1
        level, end = block.level - (block.kind == "item"), block.end
        shapes.append(
            {"start": int(words.tokens[start]), "kind": kind, "level": level, "tight": tight}
        )
        if kind == "rule" and len(shapes) > 1 and shapes[-2]["kind"] == "row":
            shapes[-2]["header"] = True
        if kind == "row":
            cells = [spelt_out(string[first:last]) for first, last in block.cells]
            shapes[-1] |= {"row": block.row, "cells": cells}
    if text.extent[0] < text.extent[1]:  # invisible tokens may come before the first word
        shapes = shapes or [{"kind": "paragraph", "level": 0}]
        shapes[0]["start"] = text.extent[0]
    return shapes


def lines_of(text: AnalysedText, shapes: list[Shape]) -> list[Range]:
    """What the page shows on a line of its own: a sentence of prose, and any other block whole."""
    starts = [shape["start"] for shape in shapes]
    cuts = set(starts)
    for start, _ in text.sentences[1:]:
        if shapes[bisect_right(starts, start) - 1]["kind"] in _PROSE:
            cuts.add(start)
    return list(pairwise([*sorted(cuts), text.extent[1]]))
