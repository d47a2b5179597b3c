"""The flat reading of an alignment: what was kept, replaced, inserted, deleted and moved."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..networks.symmetric import SidesScorer, bundled_scorer
from ..text.analysed import AnalysedText
from ..text.ranges import Range
from .editing.choice import choose_units
from .editing.matching import Units
from .editing.terms import TermPair, Terms
from .relation import Relations
from .rows import Edit


def flat_edits(relations: Relations, scorer: SidesScorer | None = None) -> list[Edit]:
    pair = TermPair(relations)
    units = choose_units(Units(pair), scorer or bundled_scorer("edits"))
    source, target = relations.index.texts
    (left, dropped), (right, added) = [
        _in_tokens(terms, [unit.ranges[side] for unit in units])
        for side, terms in enumerate(pair.sides)
    ][pair.order]
    if dropped and added and not (source.folded or target.folded):  # nothing to see in either
        return [Edit("keep", source.span(dropped[0]), target.span(added[0]), "identical")]

    placed: list[tuple[tuple[int, int], Edit]] = []
    for unit, old, new in zip(units, left, right, strict=True):
        relation = "identical" if unit.kept else pair.relation(unit.ranges)
        spans = source.span(old), target.span(new)
        edit = Edit("keep" if unit.kept else "replace", *spans, relation, unit.moved)
        placed.append(((old[0], 1), edit))
    placed += [((gap[0], 1), Edit("delete", source.span(gap), None)) for gap in dropped]
    # An insert goes before the next unit that stays in place, so after what it supplants.
    steady = [
        (new, old) for unit, old, new in zip(units, left, right, strict=True) if not unit.moved
    ]
    for gap in added:
        following = bisect_left(steady, gap, key=lambda ranges: ranges[0])
        position = steady[following][1][0] if following < len(steady) else source.extent[1]
        placed.append(((position, 0), Edit("insert", None, target.span(gap))))
    return [edit for _, edit in sorted(placed, key=lambda item: item[0])]


def _in_tokens(terms: Terms, paired: Sequence[Range]) -> tuple[list[Range], list[Range]]:
    """These ranges of terms, and the gaps between them.

    An invisible token, such as an emoji's variation selector, goes with the term before it.
    """
    text = terms.text
    cuts = [text.extent[0], *terms.starts[1:], text.extent[1]]
    if not terms:
        return [], list(_trimmed(text, [text.extent]))
    edges = [(0, 0), *sorted(paired), (len(terms), len(terms))]
    gaps = [(before[1], after[0]) for before, after in pairwise(edges)]
    own, between = (
        list(_trimmed(text, [(cuts[start], cuts[end]) for start, end in ranges]))
        for ranges in (paired, gaps)
    )
    return own, between


def _trimmed(text: AnalysedText, ranges: Sequence[Range]) -> Iterator[Range]:
    """Without whitespace at their ends. Those that hold nothing else are left out."""
    for start, end in ranges:
        while start < end and text.doc[start].is_space:
            start += 1
        while start < end and text.doc[end - 1].is_space:
            end -= 1
        if start < end:
            yield start, end
