"""What the model sees of a candidate edit: a row for each side, and one for the two together."""

from collections.abc import Sequence
from functools import cache
from math import log1p

import numpy as np
from rapidfuzz.distance import Indel

from ...forms import is_punctuation
from ...text.ranges import Range, Ranges, single
from .matching import Units

# What lies at a place: the sentence's edge, a free term, or a unit of some kind.
_STATES = _EDGE, _FREE, _REWORDED, _STRAY, _KEPT, _MOVED = range(6)
_HORIZON = 10


class _Side:
    def __init__(self, units: Units, side: int):
        self.units, self.side = units, side
        self.terms, self.owners = units.pair.sides[side], units.owners[side]
        self.alone, self.border = cache(self._alone), cache(self._border)
        self.links, self.word, self._state = cache(self._links), cache(self._word), cache(self._of)

    def state(self, term: int, near: int) -> int:
        """As seen from the sentence of the term `near`."""
        first, last = self.terms.sentences[near]
        return self._state(term) if first <= term < last else _EDGE

    def against(self, own: Range, other: Range, across: "_Side") -> list[float]:
        """How these terms are linked: to the other range, past it, or not at all."""
        inside, hanging, torn = [], [0.0], [0.0]
        for term in range(*own):
            best = 0.0
            for partner, score in self.links(term):
                if other[0] <= partner < other[1]:
                    best = max(best, score)
                elif across.owners.get(partner) in (None, self.owners.get(term)):
                    torn.append(score)
                else:
                    hanging.append(score)
            inside.append(best)
        unlinked = [term for term, best in enumerate(inside, own[0]) if not best]
        beside = own[0] - 1, own[1]
        pulled = [score for j in range(*other) for i, score in across.links(j) if i in beside]
        return [
            sum(inside) / len(inside), max(inside), inside[0], inside[-1],
            log1p(len(unlinked)), log1p(sum(self.terms.is_content[term] for term in unlinked)),
            log1p(sum(hanging)), max(hanging), log1p(sum(torn)), max(torn),
            max(pulled, default=0.0),
        ]  # fmt: skip

    def _of(self, term: int) -> int:
        if (unit := self.owners.get(term)) is None:
            return _FREE
        if unit.moved:
            return _MOVED
        return _REWORDED if not unit.kept else _KEPT if unit.firm else _STRAY

    def _links(self, term: int) -> list[tuple[int, float]]:
        pair = self.units.pair
        return [
            (other, pair.links[(other, term) if self.side else (term, other)])
            for other in pair.partners[self.side].get(term, ())
        ]

    def _word(self, term: int) -> list[float]:
        word, lexicon = self.terms.spellings[term], self.terms.text.words.lexicon
        return [
            self.terms.is_content[term],
            is_punctuation(word),
            word in lexicon.articles,
            word in lexicon.coordinators,
            word in lexicon.role_markers,
            max((score for _, score in self.links(term)), default=0.0),
        ]

    def _alone(self, own: Range) -> list[float]:
        start, end = own
        size, (first, last) = end - start, self.terms.sentences[start]
        states = [self._state(term) for term in range(start, end)]
        around = [
            *range(max(start - _HORIZON, first), start),
            *range(end, min(end + _HORIZON, last)),
        ]
        return [
            1.0, log1p(size), size == 1, size == 2, size / (last - first),
            log1p(sum(self.terms.is_content[start:end])),
            *(log1p(states.count(state)) for state in _STATES[1:]),
            sum(self._state(term) == _KEPT for term in around) / max(1, len(around)),
            *self.border(start, -1), *self.border(end - 1, 1),
            *self.terms.syntax(start).of_range(start, end),
        ]  # fmt: skip

    def _border(self, inner: int, step: int) -> list[float]:
        """The outermost term, what lies beyond it, and what faces it on the other side."""
        outer = reach = inner + step
        state = self.state(outer, inner)
        while self.state(reach, inner) == state != _EDGE and abs(reach - outer) < _HORIZON:
            reach += step
        run, word, facing = log1p(abs(reach - outer)), self.word(inner), 0
        if state != _EDGE and (unit := self.owners.get(outer)):
            start, end = self.units.free_beside(unit.ranges, 1 - self.side, -step)
            facing = end - start
        return [
            *(state == kind for kind in _STATES),
            *(self._state(inner) == kind for kind in (_FREE, _REWORDED, _STRAY)),
            *word,
            *(self.word(outer) if state != _EDGE else [0.0] * len(word)),
            run * (state == _FREE), run * (state == _REWORDED), run * (state >= _STRAY),
            facing > 0, log1p(facing),
            *self.terms.syntax(inner).of_border(inner, step),
        ]  # fmt: skip


def describe(units: Units, candidates: Sequence[Ranges]) -> tuple[np.ndarray, np.ndarray]:
    """`own` (candidates, 2, features), zero for a side with nothing, and `shared`."""
    sides = _Side(units, 0), _Side(units, 1)
    own = {
        (number, n): sides[n].alone(ranges[n])
        + sides[n].against(ranges[n], ranges[1 - n], sides[1 - n])
        for number, ranges in enumerate(candidates)
        for n in (0, 1)
        if ranges[n][1]
    }
    rows = np.array(list(own.values()), np.float32)
    table = np.zeros((len(candidates), 2, rows.shape[1]), np.float32)
    table[*np.array(list(own)).T] = rows
    return table, np.array([_shared(units, sides, ranges) for ranges in candidates], np.float32)


def _shared(units: Units, sides: tuple[_Side, _Side], ranges: Ranges) -> list[float]:
    (a, b), (c, d) = ranges
    inside = units.within(ranges)
    is_unit = len(inside) == 1 and inside[0].ranges == ranges
    reworded = [unit for unit in inside if not unit.kept]
    row = [
        log1p(len(reworded)), log1p(len(inside) - len(reworded)), not inside,
        is_unit, is_unit and not reworded,
    ]  # fmt: skip
    if not (b and d):
        return row + [0.0] * 18

    def spelt(own: Ranges) -> list[str]:
        return [" ".join(s.terms.spellings[slice(*r)]) for s, r in zip(sides, own, strict=True)]

    old, new = spelt(ranges)
    alike = [Indel.normalized_similarity(*spelt(unit.ranges)) for unit in reworded] or [0.0]
    row += [
        1.0, abs(log1p(b - a) - log1p(d - c)), b - a == d - c,
        Indel.normalized_similarity(old, new), _letters(old) == _letters(new),
        _is_initials(old, new) or _is_initials(new, old), max(alike), min(alike),
        log1p(sum(unit.firm for unit in reworded)),
        log1p(sum(unit.firm and unit.kept for unit in inside)),
    ]  # fmt: skip
    for i, j, step in ((a, c, -1), (b - 1, d - 1, 1)):
        unit = units.owners[0].get(i + step)
        at_edges = sides[0].state(i + step, i) == sides[1].state(j + step, j) == _EDGE
        flush = unit is not None and unit is units.owners[1].get(j + step)
        row += [
            flush or at_edges,
            flush and not (unit and unit.kept),
            Indel.normalized_similarity(*spelt(single(i, j))),
            sides[0].word(i)[:2] == sides[1].word(j)[:2],
        ]
    return row


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)) or text


def _is_initials(short: str, long: str) -> bool:
    initials = "".join(part[0] for part in long.replace("-", " ").split())
    return len(initials) > 1 and Indel.normalized_similarity(short, initials) > 0.7
