"""Words that may say something else where they now stand."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from ..alignment.rows import UNSURE, Difference
from ..lang.lexicon import WORDS
from ..text.outline import ROOT, Outline
from ..text.ranges import Group, Ranges, hull, runs_of
from .counterparts import Counterparts

_MIN_CLAUSES = 8
_MODAL, _CUE, _RECIPE, _OPENER = (
    re.compile(rf"\b({'|'.join(WORDS['steps'][name].split())})\b", re.IGNORECASE)
    for name in ("modals", "cues", "recipes", "openers")
)
_ORDERED_HEADERS = frozenset(WORDS["tables"]["ordered"].split())
_EMPTY_LINE = re.compile(r"\n\s*\n")
_DEFINITION = re.compile(r"""\s*["“‘'][^"”’']{1,80}["”’']""")


def misplaced(parts: Counterparts) -> Iterator[Difference]:
    """Sentences that went to one place together are one difference."""
    found = [
        (group, score) for group in sorted(parts.draft.groups) if (score := _chance(parts, group))
    ]

    def goes_on(run: list[tuple[Group, float]], new: tuple[Group, float]) -> bool:
        return all(a[-1] + 1 == b[0] for a, b in zip(run[-1][0], new[0], strict=True))

    for run in runs_of(found, goes_on):
        ranges = hull(_tokens(parts, group) for group, _ in run)
        yield Difference(ranges, "placement", max(score for _, score in run))


def _chance(parts: Counterparts, group: Group) -> float:
    """Nothing can tell what a heading does to the words under it. In code, an indent is sure."""
    numbers = old, new = parts.blocks[0][group[0][0]], parts.blocks[1][group[1][0]]
    blocks = [outline.blocks[n] for outline, n in zip(parts.outlines, numbers, strict=True)]
    kinds = {block.kind for block in blocks}
    if kinds & {"rule", "fence"}:
        return UNSURE * (kinds == {"fence"} and bool(blocks[0].level) != bool(blocks[1].level))
    if "note" in kinds:
        return UNSURE * (len(kinds) > 1)
    is_whole = parts.are_same(old, new)
    if kinds == {"code"} and any(len({parts.blocks[s][n] for n in group[s]}) > 1 for s in (0, 1)):
        return UNSURE  # lines that were joined or broken
    if _has_another_home(parts, group, is_whole):
        return 1.0 if kinds == {"code"} and blocks[0].level != blocks[1].level else UNSURE
    if any(_left_a_list(parts, group, side) for side in (0, 1)) or _answers_another(parts, group):
        return UNSURE
    if not (parts.has_moved(group) and is_whole):
        return 0
    if _is_in_steps(parts, old):
        return UNSURE
    if not parts.opens(0, group[0][0]):
        return 0
    # Steps, lines of code and bare values are told apart by their order alone.
    is_ordered = kinds == {"code"} or all(map(_is_step, parts.outlines, numbers))
    is_bare = (
        kinds == {"paragraph"}
        and old not in parts.outlines[0].children
        and not _is_sentence(parts, old)
    )
    return UNSURE * (is_ordered or is_bare)


def _has_another_home(parts: Counterparts, group: Group, is_whole: bool) -> bool:
    """Not if a heading only came or went above it, which is listed by itself."""
    own = [{parts.blocks[side][n] for n in group[side]} for side in (0, 1)]
    numbers = list(map(min, own))
    homes = [
        n if not is_whole and _is_a_home(parts, side, n) else parts.outlines[side].parents[n]
        for side, n in enumerate(numbers)
    ]
    if parts.are_same(*homes):
        return False
    known = [home in parts.partners[side] for side, home in enumerate(homes)]
    if parts.has_moved(group) or any(map(set.__contains__, parts.moved, homes)):
        return any(known)
    if not all(known):
        return False
    if any(len(blocks) > 1 for blocks in own):  # lines that ran together, as in a rewrapping
        return False
    if not is_whole:
        return homes == numbers and not any(parts.opens(side, group[side][0]) for side in (0, 1))
    sides = list(zip(parts.outlines, numbers, strict=True))
    old, new = ((outline.blocks[n].level, outline.style(n)) for outline, n in sides)
    if old[1] != new[1] and len({outline.written(n).split()[0] for outline, n in sides}) == 1:
        return False  # the same number, which fits a sequence in only one text
    return old != new and not _is_flat(parts, numbers) and not _is_flat(parts, homes)


def _left_a_list(parts: Counterparts, group: Group, side: int) -> bool:
    """Words that stand after a list on this side, and on the other within its last item."""
    outline, (*others, own) = parts.outlines[side], (parts.blocks[side][n] for n in group[side])
    home = parts.partners[1 - side].get(inside := parts.blocks[1 - side][group[1 - side][-1]])
    if not own or outline.blocks[own].kind != "paragraph" or own - 1 not in (home, *others):
        return False
    if parts.outlines[1 - side].blocks[inside].kind != "item":
        return False
    item, after = outline.blocks[own - 1 : own + 1]
    items = [
        n for n in outline.children[outline.parents[own - 1]] if outline.blocks[n].kind == "item"
    ]
    is_apart = after.level <= item.level and _EMPTY_LINE.search(outline.text, item.end, after.start)
    return len(items) > 1 and items[-1] == own - 1 and bool(is_apart)


def _answers_another(parts: Counterparts, group: Group) -> bool:
    """It follows a question in both texts, but not the same one."""
    old, new = before = group[0][0] - 1, group[1][0] - 1
    sides = zip(parts.draft.texts, before, strict=True)
    if not all(n >= 0 and text.written(text.sentences[n])[-1:] == ("?",) for text, n in sides):
        return False
    return any((old in own[0]) != (new in own[1]) for own in parts.draft.groups)


def _is_in_steps(parts: Counterparts, block: int) -> bool:
    """A paragraph that tells what comes after what."""
    text, blocks = parts.draft.texts[0], parts.blocks[0]
    sentences = text.sentences[bisect_left(blocks, block) : bisect_right(blocks, block)]
    return len(sentences) > 1 and any(_OPENER.match(text.span(own).text) for own in sentences)


def _is_step(outline: Outline, number: int) -> bool:
    """Any numbered item may be one, but for a definition, and a clause in a long contract.

    A bullet or a row is one only if what it stands under says so.
    """
    block, parent = outline.blocks[number], outline.parents[number]
    if block.kind == "row" and parent != ROOT:
        headers = (outline.text[a:b].casefold() for a, b in outline.blocks[parent].cells)
        return not _ORDERED_HEADERS.isdisjoint(headers)
    is_definition = _DEFINITION.match(outline.written(number).removeprefix(block.number))
    if block.kind != "item" or is_definition:
        return False
    if not block.number:
        return parent != ROOT and any(
            own.search(outline.written(parent)) for own in (_CUE, _RECIPE)
        )
    if any(_CUE.search(outline.written(n)) for n in (number, parent) if n != ROOT):
        return True
    items = [outline.written(n) for n in outline.children[parent] if outline.blocks[n].number]
    return len(items) < _MIN_CLAUSES or 2 * sum(map(bool, map(_MODAL.search, items))) < len(items)


def _is_a_home(parts: Counterparts, side: int, block: int) -> bool:
    """Whether its own number or label holds for all of its sentences."""
    outline = parts.outlines[side]
    return outline.blocks[block].kind == "item" or outline.has_key(block)


def _is_flat(parts: Counterparts, homes: list[int]) -> bool:
    """Whether one of these is a heading in only one version, as when formats differ."""
    pairs = [(homes[0], parts.partners[0][homes[0]]), (parts.partners[1][homes[1]], homes[1])]
    old, new = (outline.blocks for outline in parts.outlines)
    return any(
        (old[a].kind == "heading") != (new[b].kind == "heading") for a, b in pairs if a != ROOT
    )


def _is_sentence(parts: Counterparts, block: int) -> bool:
    outline = parts.outlines[0]
    ends = outline.written(block).rstrip("\"'”’)⟧").endswith(tuple(".!?。"))
    return ends or outline.has_key(block)


def _tokens(parts: Counterparts, group: Group) -> Ranges:
    """Without an item's number or bullet."""
    found = []
    for text, sentences in zip(parts.draft.texts, parts.draft.sentences_of(group), strict=True):
        words = text.words
        start, end = words.unnumbered(words.word_range(sentences[0][0], sentences[-1][1]))
        has_bullet = (
            words.block_starts[words.block_number(start)] == start
            and words.block_at(start).kind == "item"
        )
        start += has_bullet and end - start > 1 and not words.forms[start][0].isalnum()
        found.append(words.token_range(start, end))
    return found[0], found[1]
