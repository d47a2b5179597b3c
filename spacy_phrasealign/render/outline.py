"""The shape of a text: its headings, items, table rows, code and paragraphs."""

import re
from bisect import bisect_left, bisect_right
from itertools import groupby, pairwise
from typing import Any

from ..alignment.analysed import AnalysedText
from ..alignment.rows import Range

# What a line of each kind starts with.
_KINDS = {
    "fence": re.compile(r"\s*(```|~~~)"),
    "heading": re.compile(r"(#{1,6}) +(?=\S)"),
    "rule": re.compile(r"\s*(?=.*\|)(?=.*--)([-:| ]+)$"),
    "row": re.compile(r"\s*(\|).*\|\s*$"),
    "bullet": re.compile(r"\s*([-*+•]) +(?=\S)"),
    "item": re.compile(r"\s*(\d+(\.\d+)+\.?|\(?(\d{1,3}|[a-zA-Z]|[ivxl]+)[.)]) +(?=\S)"),
}
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_CLOSED = re.compile(r"[.!?][\"'”’)]*\s*$")

Block = dict[str, Any]


def blocks_of(text: AnalysedText) -> list[Block]:
    """Each has `start`, its first token, `kind` and `level`. A row has its table's `widths`."""
    words, string = list(text.folded), text.doc.text
    starts = text.offsets[words, 0].tolist()
    opening = {start for start, _ in text.sentences}
    blocks: list[Block] = []
    previous, in_code = "", False
    for match in re.finditer(r"[^\n\r]*(\r\n?|\n|$)", string):
        line, first = match[0].rstrip(), bisect_left(starts, match.start())
        if first < len(words) and starts[first] < match.end():
            kind = next((kind for kind in _KINDS if _KINDS[kind].match(line)), "paragraph")
            in_code ^= kind == "fence"
            kind = "code" if in_code and kind != "fence" else kind
            last = blocks[-1]["kind"] if blocks else None
            stands_alone = kind != "paragraph" or not _CLOSED.search(previous)
            if (
                not (previous and last)
                or {kind, last} & {"fence", "code", "heading", "row", "rule"}
                or (words[first] in opening and stands_alone)
            ):
                block = {"start": words[first], "kind": kind, "level": _level(kind, line)}
                blocks.append(block | {"tight": bool(previous and last), "line": line})
        previous = line
    _measure_tables(blocks)
    if text.extent[0] < text.extent[1]:  # invisible tokens may come before the first word
        blocks = blocks or [{"kind": "paragraph", "level": 0}]
        blocks[0]["start"] = text.extent[0]
    return [{key: block[key] for key in block if key != "line"} for block in blocks]


def _level(kind: str, line: str) -> int:
    if kind == "heading":
        return len(line) - len(line.lstrip("#"))
    indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
    return {"code": indent, "bullet": indent // 2, "item": indent // 2}.get(kind, 0)


def _measure_tables(blocks: list[Block]) -> None:
    number = 0
    for is_table, run in groupby(blocks, lambda block: block["kind"] in ("row", "rule")):
        tables: dict[int, list[Block]] = {}
        for block in run if is_table else ():
            number += not block["tight"]
            tables.setdefault(number, []).append(block)
        for table in tables.values():
            rows = [block for block in table if block["kind"] == "row"]
            widths: dict[int, int] = {}
            for row in rows:
                for column, cell in enumerate(_CELL_BORDER.split(row["line"])[1:-1]):
                    widths[column] = max(widths.get(column, 13), min(len(cell.strip()) + 2, 40))
            for row, following in zip(table, [*table[1:], None], strict=True):
                row["widths"] = list(widths.values())
                row["header"] = bool(following and following["kind"] == "rule")


def lines_of(text: AnalysedText, blocks: list[Block]) -> list[Range]:
    """What the page shows on a line of its own: sentences, cut at blocks. A table row is whole."""
    starts = [block["start"] for block in blocks]
    cuts = set(starts)
    for start, _ in text.sentences[1:]:
        if blocks[bisect_right(starts, start) - 1]["kind"] in ("paragraph", "bullet", "item"):
            cuts.add(start)
    return list(pairwise([*sorted(cuts), text.extent[1]]))
