"""The blocks of plain text: which line breaks the author made, and what each line is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..forms import plain_form
from ..lang import Lexicon
from .blocks import Block
from .grids import cells_between_bars, cells_in_columns
from .numbers import LABEL, in_sequence, read_numbers
from .ranges import Range
from .wrapping import continuations

LINE_BREAK = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")

_LINE = re.compile(r"([^\n\r\v\f\x85\u2028\u2029]*)(\r\n|.|\Z)", re.DOTALL)
_BULLET = re.compile(r"[-*+•◦▪‣●○■·]\s")
_NUMBERING = re.compile(r"(?:\d{1,3}(?:\.\d{1,3})+\.?|\(?(?:\d{1,4}|[a-zA-Z]|[ivx]{2,5})[.)])\s")
# A decimal or an address, as in "2.5 mg" and "10.0.0.1 GET", and no clause's number.
_MEASURE = re.compile(r"[\d.]+\d\s(?![\"'(]|A |[A-Z](?:[a-z]{2}|[fnot] |[A-Z]{4}))")
# The number of a title, as in "Article IV: Fees" and "Table 2. Results". "Table 2 shows" has none.
_LABELLED = re.compile(
    rf"(?i:{LABEL})\.?\s?(?:\d{{1,3}}(?:\.\d{{1,3}})*|[A-Z]|[IVXL]+)[.:]?(?=\s*$|\s+[^\sa-z(\d])"
)
_BARE_NUMBER = re.compile(r"\d{1,3}(?=\s+[A-Z])")
_KEY = re.compile(r"(?:- )?[\w.-]+:(?:\s|$)")
_HEADING = re.compile(r"(#{1,6})\s+")
_TITLE = re.compile(r"(?:[A-Z]{4,}: (?=\S+ \S+ \S+ ))?[A-Z][^\d.,;:!?|=]{2,60}(?<!-)")
_FENCE = re.compile(r"(```|~~~)[^`~]*|`{3,}")
_RULE = re.compile(r"(?=.*--|===)[-=:| ]+")
_SENTENCE_END = re.compile(r"[.!?。।؟][\"')\]}]*$")
_CLAUSE_END = re.compile(r"(?:[.!?:;][\"')\]]*|[;,] (?:and|or))$")
_RANGE_START = re.compile(r"\d--?$")
_DELIMITER = re.compile(r"\t|\||[,;=](?=\S)")

# A wrapped line is full if the next word would have passed this share of the widest line:
# in a proportional font, full lines differ in length.
_FULL_SHARE = 0.8
_NARROWEST_WRAP = 40
_MAX_LABEL_CHARACTERS = 16


class Line(NamedTuple):
    """`text` is in its plain form. `opens`: no line of text stands right above it."""

    start: int
    end: int
    indent: int
    text: str
    opens: bool
    whole: Range  # with the spaces at its ends


def infer_blocks(text: str, lexicon: Lexicon) -> tuple[Block, ...]:
    lines = list(_lines(text))
    if len(lines) <= 1:  # a sentence by itself is taken as it is, whatever it starts with
        return tuple(Block("paragraph", line.start, line.end) for line in lines)
    fences = [n for n, line in enumerate(lines) if _FENCE.fullmatch(text, line.start, line.end)]
    code = {n for a, b in zip(fences[::2], fences[1::2], strict=False) for n in range(a + 1, b)}
    paragraphs = pairwise([*(n for n, line in enumerate(lines) if line.opens), len(lines)])
    openers, cells = set[int](), dict[int, list[Range]]()
    for a, b in paragraphs:
        cells |= _columns(text, lines, range(a, b))
        wrapped = set(continuations([text[line.start : line.end] for line in lines[a:b]]))
        openers.update(a + n for n in _openers(lines[a:b], lexicon) if n not in wrapped)
    blocks: list[Block] = []
    rows, depths = 0, _Depths()
    cuts = {*openers, *cells, *code, *fences, *(n + 1 for n in fences), len(lines)}
    for first, after in pairwise(sorted(cuts)):
        line, row = lines[first], 0 if lines[first].opens else rows
        block = Block("paragraph", line.start, lines[after - 1].end)
        if first in code:
            block = block._replace(kind="code", level=line.indent)
        elif first in cells:
            block = block._replace(kind="row", row=row, cells=tuple(cells[first]))
        else:
            block = _with_kind(block._replace(level=depths.of(line)), line, text, row)
        rows = block.row + 1 if block.row is not None else rows * (block.kind == "rule")
        blocks.append(block)
    return completed(blocks, text)


class _Depths:
    """An indent nests a line under one just above it. After an empty line it is only layout.

    But once a line that ends in a colon has lines under it, as in code, their indent holds on.
    """

    def __init__(self) -> None:
        self._outer: list[Line] = []

    def of(self, line: Line) -> int:
        outer = self._outer
        if line.opens and not any(own.text.endswith((":", "{")) for own in outer[:-1]):
            outer.clear()
        while outer and outer[-1].indent >= line.indent:
            outer.pop()
        outer.append(line)
        return 1 + line.indent // 2 if len(outer) > 1 else 0


def _columns(text: str, lines: list[Line], numbers: range) -> dict[int, list[Range]]:
    """The cells of a paragraph's lines, if they stand in columns."""
    rows = [n for n in numbers if not _RULE.fullmatch(lines[n].text)]
    if any(lines[n].text.startswith("|") for n in rows):
        return {}
    return dict(zip(rows, cells_in_columns(text, [lines[n].whole for n in rows]), strict=False))


def completed(blocks: Sequence[Block], text: str) -> tuple[Block, ...]:
    """With what a reader cannot know either, such as typed numbers, and the headings above each."""
    found = _with_typed_numbers(blocks, text)
    if all(block.kind != "heading" for block in found):
        found = [_as_title(*own, text) for own in pairwise(found)] + found[-1:]
    above: dict[int, str] = {}
    for n, block in enumerate(found):
        if block.kind == "note":
            continue
        if block.kind == "heading":
            above = {level: title for level, title in above.items() if level < block.level}
        found[n] = block._replace(headings=tuple(above.values()))
        if block.kind == "heading":
            above[block.level] = _unmarked(text[block.start : block.end])
    return tuple(found)


def indent_of(line: str) -> int:
    return len(line.removesuffix(line.lstrip()).expandtabs(4))


def _lines(text: str) -> Iterator[Line]:
    opens = True
    for match in _LINE.finditer(text):
        written, plain = match[1], _plain(match[1])
        if plain:
            start, end = match.end(1) - len(written.lstrip()), match.start() + len(written.rstrip())
            yield Line(start, end, indent_of(written), plain, opens, match.span(1))
        opens = not plain or match[2] == "\u2029"


def _plain(line: str) -> str:
    cells = (" ".join(filter(None, map(plain_form, own.split()))) for own in line.split("\t"))
    return "\t".join(filter(None, cells))


def _unmarked(text: str) -> str:
    return text[mark.end() :] if (mark := _HEADING.match(text)) else text


def _with_kind(block: Block, line: Line, text: str, row: int) -> Block:
    if mark := _HEADING.match(line.text):
        return block._replace(kind="heading", level=len(mark[1]))
    if _FENCE.fullmatch(text, line.start, line.end):
        return block._replace(kind="fence", level=0)
    if _RULE.fullmatch(line.text) and not line.opens:
        return block._replace(kind="rule", level=0)
    if line.text.startswith("|"):
        cells = tuple(cells_between_bars(text, (line.start, line.end)))
        return block._replace(kind="row", level=0, row=row, cells=cells)
    if _BULLET.match(line.text):
        return block._replace(kind="item", level=1 + line.indent // 2)
    return block


def _with_typed_numbers(blocks: Sequence[Block], text: str) -> list[Block]:
    """Only a number that fits a sequence is one, since the check passes over it."""
    written = ["" if b.kind == "note" else b.number or _typed_number(b, text) for b in blocks]
    numbers = read_numbers([_plain(own) for own in written])
    fitting, found = in_sequence(numbers), list(blocks)
    for n, (block, own) in enumerate(zip(blocks, written, strict=True)):
        if n not in fitting:
            found[n] = block._replace(number="") if numbers[n] else block
        elif block.kind == "paragraph":
            indent = indent_of(text[text.rfind("\n", 0, block.start) + 1 : block.start + 1])
            found[n] = block._replace(kind="item", level=1 + indent // 2, number=own)
        else:
            found[n] = block._replace(number=own)
    return found


def _typed_number(block: Block, text: str) -> str:
    if block.kind not in ("paragraph", "heading", "item"):
        return ""
    opening = _unmarked(text[block.start : min(block.end, block.start + 80)])
    plain = " ".join(_plain(opening).split())
    if _NUMBERING.match(plain) and not _MEASURE.match(plain):
        return opening.split()[0]
    found = _LABELLED.match(opening) or (block.kind == "heading" and _BARE_NUMBER.match(opening))
    return found[0] if found else ""


def _as_title(block: Block, following: Block, text: str) -> Block:
    """A few words without a stop are a heading if they are underlined, or a passage follows."""
    title = text[block.start + len(block.number) : block.end].strip()
    if block.kind not in ("paragraph", "item") or not _TITLE.fullmatch(title) or "\n" in title:
        return block
    passage = _CLAUSE_END.search(text[max(following.start, following.end - 9) : following.end])
    opens = following.kind in ("rule", "row") or (following.kind == "item" and not block.number)
    if not (passage or opens) or (block.number and not block.number[0].isdigit()):
        return block
    depth = block.number.strip(".").count(".") + 2 if block.number else 2 - title.isupper()
    return block._replace(kind="heading", level=depth)


def _openers(lines: list[Line], lexicon: Lexicon) -> Iterator[int]:
    """The lines of a paragraph that do not go on from the one before."""
    texts = [line.text for line in lines]
    width = max(_NARROWEST_WRAP, *map(len, texts))
    full = [len(a) + 1 + len(b.split()[0]) > _FULL_SHARE * width for a, b in pairwise(texts)]
    parallel = _are_parallel(texts, lexicon)
    listed = parallel or _are_unwrapped(texts, full)
    opener, first = texts[0], 0
    yield 0
    for number, (before, is_full) in enumerate(zip(texts, full, strict=False), 1):
        after, last = texts[number].replace("\t", " "), before.split()[-1]
        if _RANGE_START.search(before) and after[0].isdigit() and not parallel:
            opens = False
        elif (
            _is_structure(before)
            or _is_structure(after)
            or _is_nested(lines[number - 1], lines[number], number - first, is_full)
        ):
            opens = True
        elif _is_item(after):
            in_list = _is_item(opener) and (before is opener or bool(_BULLET.match(after)))
            is_cut = is_full or (last in lexicon.leads - {"and", "or"} and after[0].isdigit())
            opens = in_list or listed or not is_cut or bool(_CLAUSE_END.search(before))
        elif before[-1] == "-" and before[-2:-1].isalnum():
            opens = parallel
        elif _is_item(opener) and (is_full or after[0].islower()):
            opens = False
        else:
            goes_on = after[0].islower() or last[-1] == "," or last in lexicon.function_words
            opens = listed or not (goes_on or is_full)
        if opens:
            opener, first = after, number
            yield number


def _is_nested(before: Line, line: Line, rank: int, is_full: bool) -> bool:
    """Whether an indent starts a block. In wrapped text only a first line has one of its own."""
    if _KEY.match(before.text) and _KEY.match(line.text):
        return True
    if before.indent == line.indent or _is_item(line.text):
        return False
    leads_in = before.text.endswith((":", "{")) and before.indent < line.indent
    return rank > 1 or (not _is_item(before.text) and (leads_in or not is_full))


def _is_item(text: str) -> bool:
    return bool(_BULLET.match(text) or _NUMBERING.match(text))


def _is_structure(text: str) -> bool:
    """A heading, a table row, or a line without letters that does not end a sentence."""
    if _HEADING.match(text) or text.startswith("|"):
        return True
    return not (any(map(str.isalpha, text)) or text[-1] in '.!?,;:)"')


def _are_parallel(texts: list[str], lexicon: Lexicon) -> bool:
    """Records: most start alike, or have as many delimiters."""
    if len(texts) < 2:
        return False
    openings = Counter(re.sub(r"\d+", "0", text.split()[0]) for text in texts)
    opening, alike = openings.most_common(1)[0]
    fields, delimited = Counter(len(_DELIMITER.findall(text)) for text in texts).most_common(1)[0]
    is_item = _is_item(opening + " ")  # whose items may be wrapped
    enough = max(0.6 * len(texts), 4 if opening in lexicon.function_words else 2)
    return (alike >= enough and not is_item) or (
        fields > 0 and delimited >= max(0.8 * len(texts), 2)
    )


def _are_unwrapped(texts: list[str], full: list[bool]) -> bool:
    """Lines that no wrapping would give: each a sentence, none in a sentence, or most short."""
    ended = [bool(_SENTENCE_END.search(text)) for text in texts]
    lower = [text[0].islower() for text in texts]
    if all(ended):
        return True
    if not ended[-1] and not any(lower) and not any(". " in text for text in texts):
        return True
    if len(texts) < 3 or (ended[-1] and not lower[0] and sum(lower) >= len(texts) / 2):
        return False
    if not any(ended) and max(map(len, texts)) <= _MAX_LABEL_CHARACTERS:
        return True
    return sum(full) < len(full) / 2
