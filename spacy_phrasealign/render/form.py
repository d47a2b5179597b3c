"""Words that the aligner takes as the same can still differ, as "10⁶" and "106" do.

Where a line breaks, and how a table is padded, are no differences.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..text.analysed import AnalysedText
from ..text.layout import LINE_BREAK
from ..text.ranges import Range, Ranges

_CLOSES = '.!?:)"”'  # one space after these or two: tools that rewrap text have their habits
_HYPHENS = re.compile("[-‐\xad]")


def split_by_form(texts: Sequence[AnalysedText], kept: Ranges) -> Iterator[tuple[Ranges, bool]]:
    """A kept stretch in parts, each with whether it is written differently."""
    old, new = (text.span(kept[side]).text for side, text in enumerate(texts))
    if old == new:
        yield kept, False
        return

    def between(side: int, start: int, end: int) -> str:
        shift = texts[side].offsets[kept[side][0]][0]
        return (old, new)[side][start - shift : end - shift]

    words = _word_by_word(texts, kept)
    chars = [list(map(AnalysedText.characters, texts, ranges)) for ranges in words]
    differs = [
        _differs_in_form(texts, ranges, [between(side, *own[side]) for side in (0, 1)])
        for ranges, own in zip(words, chars, strict=True)
    ]
    for n, (first, second) in enumerate(pairwise(chars)):
        gaps = [between(side, first[side][1], second[side][0]) for side in (0, 1)]
        in_table = "|" in (between(1, *first[1])[-1], between(1, *second[1])[0]) or (
            _is_between_cells(texts[1], first[1][1], second[1][0], words[n][1][0]) and all(gaps)
        )
        is_wrapping = LINE_BREAK.search("".join(gaps)) or (
            between(1, *first[1])[-1] in _CLOSES
            and all(own.isspace() and own.isascii() for own in gaps)
        )
        if gaps[0] != gaps[1] and not in_table and not is_wrapping:
            differs[n] = differs[n + 1] = True
    cuts = [0, *(n for n in range(1, len(words)) if differs[n] != differs[n - 1]), len(words)]
    for start, end in pairwise(cuts):
        source, target = ((words[start][side][0], words[end - 1][side][1]) for side in (0, 1))
        yield (source, target), differs[start]


def _is_between_cells(text: AnalysedText, start: int, end: int, token: int) -> bool:
    cells = text.outline.blocks[text.block_of(token)].cells
    return bool(cells) and not any(a <= start and end <= b for a, b in cells)


def _word_by_word(texts: Sequence[AnalysedText], kept: Ranges) -> list[Ranges]:
    """The smallest stretches that hold the same letters. A word broken over lines is one."""
    ends: list[dict[int, int]] = [{}, {}]  # by the number of letters so far, the first token
    for side, text in enumerate(texts):
        letters = 0
        for token in text.words_in(kept[side]):
            letters += len(_HYPHENS.sub("", text.folded[token]))
            ends[side].setdefault(letters, token + 1)
    cuts = [(ends[0][letters], ends[1][letters]) for letters in ends[0] if letters in ends[1]]
    cuts[-1:] = [(kept[0][1], kept[1][1])]
    words = []
    for starts, stops in pairwise([(kept[0][0], kept[1][0]), *cuts]):
        old, new = (
            (next(iter(text.words_in((start, stop))), start), stop)
            for text, start, stop in zip(texts, starts, stops, strict=True)
        )
        words.append((old, new))
    return words


def _differs_in_form(
    texts: Sequence[AnalysedText], ranges: Sequence[Range], written: Sequence[str]
) -> bool:
    if written[0] == written[1]:
        return False
    forms = [unicodedata.normalize("NFC", own).replace("\xad", "") for own in written]
    if LINE_BREAK.search("".join(forms)):
        forms = [re.sub(r"\s", "", _HYPHENS.sub("", form)) for form in forms]
    # A capital that is there only because the word now starts a sentence, or used to.
    opens = [_opens_sentence(text, own[0]) for text, own in zip(texts, ranges, strict=True)]
    if opens[0] != opens[1]:
        side = opens.index(True)
        forms.append(forms[side][:1].lower() + forms[side][1:])
        return forms[1 - side] not in (forms[side], forms[2])
    return forms[0] != forms[1]


def _opens_sentence(text: AnalysedText, token: int) -> bool:
    start = text.sentences[text.sentence_at(token)][0]
    return not any(text.folded[before][0].isalpha() for before in text.words_in((start, token)))
