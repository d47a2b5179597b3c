"""Choose the kept and replaced stretches of a pair. What lies between them is dropped or added."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from ...networks.symmetric import SidesScorer
from ...text.ranges import Range, Ranges, hull
from .features import describe
from .lattice import NOTHING, Lattice
from .matching import Units
from .terms import TermPair, Terms
from .unit import Unit, moved_runs


def choose_units(units: Units, scorer: SidesScorer) -> list[Unit]:
    """First for what stayed in place, and then within each stretch that moved."""
    chosen = _best(Lattice.of_all(units), scorer)
    swallowed = {unit for own in chosen if not own.kept for unit in units.within(own.ranges)}
    taken = [{t for unit in chosen for t in range(*unit.ranges[side])} for side in (0, 1)]
    for run in moved_runs([unit for unit in units.ordered() if unit not in swallowed]):
        bounds = _with_free_ends(units, hull(unit.ranges for unit in run), taken)
        if set(units.within(bounds)) == set(run):
            run = _best(Lattice(units, bounds, run, set(run)), scorer)
        for unit in run:
            unit.moved = True
            for own, terms in zip(taken, unit.ranges, strict=True):
                own.update(range(*terms))
        chosen += run
    ordered = _join_names(units.pair, sorted(chosen, key=lambda unit: unit.ranges))
    return [part for unit in ordered for part in _split_at_case(units.pair, unit)]


def _best(lattice: Lattice, scorer: SidesScorer) -> list[Unit]:
    units, scores = lattice.units, np.zeros(len(lattice.edits))
    if contested := lattice.contested():
        scores[contested] = scorer(*describe(units, [lattice.edits[n] for n in contested]))
    known = {unit.ranges: unit for unit in lattice.steady}
    return [known.get(r) or Unit(r) for r in lattice.best(scores.tolist()) if NOTHING not in r]


def _with_free_ends(units: Units, ranges: Ranges, taken: list[set[int]]) -> Ranges:
    def widened(side: int) -> Range:
        start, end = ranges[side]
        before, after = (units.free_beside(ranges, side, step) for step in (-1, 1))
        return (
            before[0] if taken[side].isdisjoint(range(*before)) else start,
            after[1] if taken[side].isdisjoint(range(*after)) else end,
        )

    return widened(0), widened(1)


def _join_names(pair: TermPair, ordered: list[Unit]) -> list[Unit]:
    """Neighbouring rewordings of one noun phrase, such as "Proposition 2", are one."""
    joined = ordered[:1]
    for before, unit in pairwise(ordered):
        if (
            all(own.firm and not own.kept for own in (before, unit))
            and unit.follows(before)
            and (_is_numbered_name(pair, before, unit) or _is_one_phrase(pair, before, unit))
        ):
            unit = Unit(hull([joined.pop().ranges, unit.ranges]), moved=unit.moved)
        joined.append(unit)
    return joined


def _is_numbered_name(pair: TermPair, name: Unit, number: Unit) -> bool:
    sides = zip(pair.sides, name.ranges, number.ranges, strict=True)
    return all(
        end - start == 1 and own.written(first)[:1].isupper() and own.written(start)[:1].isdigit()
        for own, (first, _), (start, end) in sides
    )


def _is_one_phrase(pair: TermPair, first: Unit, second: Unit) -> bool:
    """Not if only one of the two changes the meaning."""
    in_noun_phrase = pair.labels_before(second.ranges) <= {"NP", "NML"}
    return in_noun_phrase and pair.relation(first.ranges) == pair.relation(second.ranges)


def _split_at_case(pair: TermPair, unit: Unit) -> Iterator[Unit]:
    """A change of case is a replacement, but for the first letter of a sentence."""
    if not unit.kept:
        yield unit
        return
    (start, end), (first, _) = unit.ranges
    shift, (source, target) = first - start, pair.sides

    def is_kept(term: int) -> bool:
        old, new = source.written(term), target.written(term + shift)
        if old == new:
            return True
        return old[1:] == new[1:] and (_opens(source, term) or _opens(target, term + shift))

    for kept, run in groupby(range(start, end), is_kept):
        a, *rest = run
        b = a + len(rest) + 1
        yield Unit(((a, b), (a + shift, b + shift)), kept, moved=unit.moved)


def _opens(terms: Terms, term: int) -> bool:
    before = terms.spellings[terms.sentences[term][0] : term]
    return not any(char.isalpha() for word in before for char in word)
