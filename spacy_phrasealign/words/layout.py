"""Which line breaks the author made, and which only wrap the text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..lang import Lexicon

_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_BULLET = re.compile(r"[-*+•◦▪‣●○■·] ")
_NUMBERING = re.compile(r"(?:\d{1,3}(?:\.\d{1,3})+\.?|\(?(?:\d{1,4}|[a-zA-Z]|[ivx]{2,5})[.)]) ")
# A decimal or an address, as in "2.5 mg" and "10.0.0.1 GET", and no clause's number.
_MEASURE = re.compile(r"[\d.]+\d (?![\"'(]|A |[A-Z](?:[a-z]{2}|[fnot] |[A-Z]{4}))")
_HEADING = re.compile(r"#{1,6} ")
_SENTENCE_END = re.compile(r"[.!?。।؟][\"')\]}]*$")
_CLAUSE_END = re.compile(r"(?:[.!?:;][\"')\]]*|[;,] (?:and|or))$")
_DELIMITER = re.compile(r"\t|\||[,;=](?=\S)")

# A wrapped line is full if the next word would have passed this share of the widest line:
# in a proportional font, full lines differ in length.
_FULL_SHARE = 0.8
_NARROWEST_WRAP = 40
_MAX_LABEL_CHARACTERS = 16


class Line(NamedTuple):
    """`start` is the position of its first word, and `text` has its words' plain forms."""

    start: int
    text: str


class Layout(NamedTuple):
    """In word positions. A block is a paragraph, or a line or list item that stands alone."""

    block_starts: list[int]
    markers: dict[int, int]  # where a list item's number starts, and where it ends
    unsplit: set[int]  # no sentence starts here: after an item's number, and in a table row


def count_breaks(gap: str) -> int:
    return len(_LINE_BREAK.findall(gap)) + gap.count("\u2029") if gap.strip(" ") else 0


def read_layout(forms: Sequence[str], gaps: Sequence[str], lexicon: Lexicon) -> Layout:
    layout = Layout([], {}, set())
    breaks = {i: count for i, gap in enumerate(gaps[:-1], 1) if (count := count_breaks(gap))}
    if not breaks:
        return layout
    paragraphs: list[list[Line]] = []
    ends = dict(pairwise([0, *breaks, len(forms)]))
    for start, end in ends.items():
        spaces = ("\t" if "\t" in gap else " " * bool(gap) for gap in gaps[start:end])
        text = "".join(map(str.__add__, forms[start:end], spaces)).rstrip()
        if breaks.get(start) != 1:
            paragraphs.append([])
        paragraphs[-1].append(Line(start, text))
    for start, text in (line for lines in paragraphs for line in _openers(lines, lexicon)):
        layout.block_starts.append(start)
        if text.startswith("|"):
            layout.unsplit.update(range(start + 1, ends[start]))
        elif _NUMBERING.match(text := text.replace("\t", " ")):
            end = _end_of_chunk(gaps, start)
            layout.unsplit.update(range(start + 1, end + 1))
            if not _MEASURE.match(text):
                layout.markers[start] = end
        elif _NUMBERING.match(text.lstrip("# ")):
            layout.unsplit.add(_end_of_chunk(gaps, _end_of_chunk(gaps, start)))
    if len(layout.markers) == 1:  # no list: a year or an initial, unless it is a first item
        ((start, end),) = layout.markers.items()
        if "".join(forms[start:end]).strip("().") not in ("1", "1.1", "a", "i"):
            layout.markers.clear()
    return layout


def _end_of_chunk(gaps: Sequence[str], start: int) -> int:
    return next(i for i in range(start, len(gaps)) if gaps[i]) + 1


def _openers(lines: list[Line], lexicon: Lexicon) -> Iterator[Line]:
    """The lines of a paragraph that do not go on from the one before."""
    texts = [line.text for line in lines]
    width = max(_NARROWEST_WRAP, *map(len, texts))
    full = [len(a) + 1 + len(b.split()[0]) > _FULL_SHARE * width for a, b in pairwise(texts)]
    parallel = _are_parallel(texts, lexicon)
    listed = parallel or _are_unwrapped(texts, full)
    opener = texts[0]
    yield lines[0]
    for before, line, is_full in zip(texts, lines[1:], full, strict=False):
        after, last = line.text.replace("\t", " "), before.split()[-1]
        if _is_structure(before) or _is_structure(after):
            opens = True
        elif _is_item(after):
            in_list = _is_item(opener) and (before is opener or bool(_BULLET.match(after)))
            opens = in_list or listed or not is_full or bool(_CLAUSE_END.search(before))
        elif before[-1] == "-" and before[-2:-1].isalnum():
            opens = parallel
        elif _is_item(opener) and (is_full or after[0].islower()):
            opens = False
        else:
            goes_on = after[0].islower() or last[-1] == "," or last in lexicon.function_words
            opens = listed or not (goes_on or is_full)
        if opens:
            opener = after
            yield line


def _is_item(text: str) -> bool:
    return bool(_BULLET.match(text) or _NUMBERING.match(text))


def _is_structure(text: str) -> bool:
    """A heading, a table row, or a line without letters that does not end a sentence."""
    if _HEADING.match(text) or text.startswith(("|", "```")):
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
