"""Chinese and Japanese have no spaces, so a line may end anywhere, and that separates nothing."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..forms import UNSPACED
from .ranges import Range, runs_of

_CHARACTER = re.compile(f"[{UNSPACED}]")
_LINE = re.compile(r"\S(?:[^\r\n\u2028]*\S)?")
_ONE_BREAK = re.compile(r"[ \t]*(?:\r\n?|[\n\u2028])[ \t]*")
_NUMERAL = r"[\d一二三四五六七八九十百]+"
_NUMBERED = re.compile(
    rf"[・※■●◆○□#|]|[-*+]\s|第{_NUMERAL}[条條章节節項款](?:[\s(（]|$)|[(（]{_NUMERAL}[)）]"
    r"|[一二三四五六七八九十]+、|\d{1,2}[.．、)）](?!\d)|\d+(?:\.\d+)+\s"
)
_CLOSED = re.compile(r"[。！？!?：:；;][」』”’)）]*$")
_SENTENCE_END = re.compile("[。！？!?]")
_COMMA = re.compile("[，,、]")
# A closing mark, or a Japanese ending or particle.
_CANNOT_OPEN = re.compile("[，、。！？：；」』）”ーをがはにのでへまするたてれんっゃゅょ]")
_IN_NUMBER = re.compile(r"\d[\d.,]|[.,]\d")
_FULL_SHARE = 0.8  # of the paragraph's widest line
_NARROWEST_WRAP = 20


def wraps_in(text: str) -> list[Range]:
    """The line breaks, with the blanks around them, that stand for no space at all."""
    if not _CHARACTER.search(text):
        return []

    def is_below(run: list[re.Match[str]], line: re.Match[str]) -> bool:
        return bool(_ONE_BREAK.fullmatch(text, run[-1].end(), line.start()))

    found = []
    for lines in runs_of(_LINE.finditer(text), is_below):
        for number in continuations([line[0] for line in lines]):
            before, line = lines[number - 1 : number + 1]
            beside = before[0][-1] + line[0][0]
            if _CHARACTER.search(beside) or _IN_NUMBER.match(beside):
                found.append((before.end(), line.start()))
    return found


def continuations(lines: Sequence[str]) -> Iterator[int]:
    """The lines of a paragraph that go on with the sentence of the line before.

    Short lines with no sentence's end in or below them are a list.
    """
    if not any(map(_CHARACTER.search, lines)):
        return
    last_end = max((n for n, line in enumerate(lines) if _SENTENCE_END.search(line)), default=-1)
    widest = max(map(len, lines))
    for number, (before, line) in enumerate(pairwise(lines), 1):
        both = before + line
        if len(_CHARACTER.findall(both)) <= both.count(" ") or "\t" in both or before[0] in "#|":
            continue  # spaced text that only quotes a few characters, a table or a heading
        is_full = len(before) >= _FULL_SHARE * widest
        is_heading = _NUMBERED.match(before) and not is_full and not _COMMA.search(before, 4)
        is_prose = number <= last_end or (is_full and len(before) >= _NARROWEST_WRAP)
        is_apart = is_heading or _CLOSED.search(before) or _NUMBERED.match(line)
        if (is_prose or _CANNOT_OPEN.match(line)) and not is_apart:
            yield number
