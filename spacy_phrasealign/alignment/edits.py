"""The flat reading of an alignment: what was kept, replaced, inserted, deleted and moved."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from .analysed import AnalysedText
from .index import AlignmentIndex
from .relation import Relations
from .rows import Edit, Op, Range, Relation

# Links that are further apart than this do not make one rewording.
_MAX_GAP = 2
_MAX_LINKLESS_WORDS = 4


@dataclass(eq=False)
class _Unit:
    """A stretch of the source and one of the target that belong together."""

    ranges: list[Range]
    relation: Relation = "paraphrase"
    moved: bool = False


def flat_edits(relations: Relations) -> list[Edit]:
    index = relations.index
    source, target = index.texts
    owners: list[dict[int, _Unit]] = [{}, {}]
    _add_linked_units(index, owners)
    _add_linkless_pairs(index, owners)
    _add_linkless_differences(relations, owners)
    units = sorted(set(owners[0].values()), key=lambda unit: unit.ranges)
    for unit in units:
        unit.relation = relations.of(unit.ranges)
    units = _join_unchanged(index, units)
    _mark_moves(index, units)

    placed: list[tuple[tuple[int, int], Edit]] = []
    for unit in units:
        spans = source.span(unit.ranges[0]), target.span(unit.ranges[1])
        op: Op = "keep" if unit.relation == "identical" else "replace"
        placed.append(((unit.ranges[0][0], 1), Edit(op, *spans, unit.relation, unit.moved)))
    for gap in uncovered(source, {t for unit in units for t in range(*unit.ranges[0])}):
        placed.append(((gap[0], 1), Edit("delete", source.span(gap), None)))
    # An insert goes before the next unit that stays in place, so after what it supplants.
    steady = [unit.ranges for unit in units if not unit.moved]
    for gap in uncovered(target, {t for unit in units for t in range(*unit.ranges[1])}):
        following = bisect_left(steady, gap, key=lambda ranges: ranges[1])
        position = steady[following][0][0] if following < len(steady) else source.extent[1]
        placed.append(((position, 0), Edit("insert", None, target.span(gap))))
    return [edit for _, edit in sorted(placed, key=lambda item: item[0])]


def uncovered(text: AnalysedText, covered: set[int]) -> Iterator[Range]:
    """The maximal stretches of other tokens, without whitespace at their ends."""
    run: list[int] = []
    for token in text.span(text.extent):
        if token.i in covered and run:
            yield run[0], run[-1] + 1
            run = []
        elif token.i not in covered and not token.is_space:
            run.append(token.i)
    if run:
        yield run[0], run[-1] + 1


def _add_linked_units(index: AlignmentIndex, owners: list[dict[int, _Unit]]) -> None:
    """Grow units from the surest link down. A link that would swallow others is left out."""
    pending = sorted(index.links, key=lambda link: -link.score)
    while True:
        refused = [link for link in pending if not _absorb(index, owners, link.tokens)]
        if len(refused) == len(pending):
            return
        pending = refused


def _absorb(index: AlignmentIndex, owners: list[dict[int, _Unit]], link: tuple[int, int]) -> bool:
    joined = {owners[side][link[side]] for side in (0, 1) if link[side] in owners[side]}
    ranges = []
    for side, text in enumerate(index.texts):
        parts = [(link[side], link[side] + 1), *(unit.ranges[side] for unit in joined)]
        whole = min(part[0] for part in parts), max(part[1] for part in parts)
        gained = [t for t in text.words_in(whole) if not any(a <= t < b for a, b in parts)]
        if len(gained) > _MAX_GAP or any(
            token in index.links_at[side] or token in owners[side] for token in gained
        ):
            return False
        ranges.append(whole)
    _claim(owners, _Unit(ranges))
    return True


def _add_linkless_pairs(index: AlignmentIndex, owners: list[dict[int, _Unit]]) -> None:
    short = [p for p in index.pairs if max(b - a for a, b in p.ranges) <= _MAX_LINKLESS_WORDS]
    for pair in reversed(short):  # inner first
        if not any(t in owners[side] for side in (0, 1) for t in range(*pair.ranges[side])):
            _claim(owners, _Unit(list(pair.ranges)))


def _add_linkless_differences(relations: Relations, owners: list[dict[int, _Unit]]) -> None:
    """Words that took each other's place and changed the meaning are one replacement."""
    for ranges, *_ in relations.differences or ():
        free = not any(t in owners[side] for side in (0, 1) for t in range(*ranges[side]))
        if free and all(0 < end - start <= _MAX_LINKLESS_WORDS for start, end in ranges):
            _claim(owners, _Unit(list(ranges)))


def _claim(owners: list[dict[int, _Unit]], unit: _Unit) -> None:
    for side in (0, 1):
        owners[side].update(dict.fromkeys(range(*unit.ranges[side]), unit))


def _join_unchanged(index: AlignmentIndex, units: list[_Unit]) -> list[_Unit]:
    joined: list[_Unit] = []
    for unit in units:
        last = joined[-1] if joined else None
        if last and last.relation == unit.relation == "identical" and _follows(index, last, unit):
            last.ranges = [(a[0], b[1]) for a, b in zip(last.ranges, unit.ranges, strict=True)]
        else:
            joined.append(unit)
    return joined


def _follows(index: AlignmentIndex, first: _Unit, second: _Unit) -> bool:
    return all(
        a[1] <= b[0] and not any(token in text.folded for token in range(a[1], b[0]))
        for text, a, b in zip(index.texts, first.ranges, second.ranges, strict=True)
    )


def _mark_moves(index: AlignmentIndex, units: list[_Unit]) -> None:
    """The most words that can stay in order do; the rest moved."""
    rank = {unit: r for r, unit in enumerate(sorted(units, key=lambda u: u.ranges[1]), 1)}
    # A Fenwick tree of (words, last unit) for the best run ending at or below each rank.
    best = [(0, -1)] * (len(units) + 1)

    def best_up_to(position: int) -> tuple[int, int]:
        found = best[0]
        while position:
            found = max(found, best[position])
            position -= position & -position
        return found

    previous = []
    for number, unit in enumerate(units):
        unit.moved = True
        weight, before = best_up_to(rank[unit])
        previous.append(before)
        for text, tokens in zip(index.texts, unit.ranges, strict=True):
            weight += sum(1 + text.is_content(word) for word in text.words_in(tokens))
        position = rank[unit]
        while position < len(best):
            best[position] = max(best[position], (weight, number))
            position += position & -position
    number = best_up_to(len(units))[1]
    while number >= 0:
        units[number].moved = False
        number = previous[number]
