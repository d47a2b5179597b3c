"""The places of a passage where the meaning may have changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from ..alignment.rows import Kind
from ..text.analysed import same_language
from ..text.ranges import Range
from .matches import Match, Matching, Words, is_silent

# Small words beside a replacement act with it, as in "not allowed" or "more expensive".
_MAX_ATTACHED = 2
# Of two stretches in one place, a far longer one is no replacement of the other.
_MAX_GROWTH = 3


@dataclass(eq=False)
class Suspect:
    """A gap has words on one side only, and on the other a `place`.

    runs: of a swap, the stretches that stayed whole, in the first side's order.
    exchanged: the two runs that most took each other's place, and how many neighbours say so.
    conflict: the kind of change, if values differ. Then it needs no judging.
    """

    form: Literal["replacement", "gap", "swap"]
    words: Words
    runs: list[Words] = field(default_factory=list)
    exchanged: tuple[int, int, int] = (0, 0, 0)
    conflict: Kind | None = None
    place: int = 0

    @property
    def extents(self) -> tuple[Range, Range]:
        old, new = ((own[0], own[-1] + 1) if own else (self.place,) * 2 for own in self.words)
        return (old[0], old[1]), (new[0], new[1])


def find_suspects(matching: Matching) -> list[Suspect]:
    conflicts = [
        Suspect("replacement", words, conflict=state)
        for words, state in matching.matches
        if state != "same" and state != "other"
    ]
    replaced = [words for words, state in matching.matches if state == "other"]
    gaps = [list(matching.gaps(side)) for side in (0, 1)]
    replaced = _joined(matching, replaced + list(_in_one_place(matching, gaps)))
    alone = [(n, gap) for n in (0, 1) for gap in gaps[n] if not _attach(matching, n, gap, replaced)]
    suspects = [Suspect("replacement", words) for words in replaced]
    for side, gap in alone:
        place = max(link[1 - side] for link in matching.slot(side, gap)[0]) + 1
        suspects.append(Suspect("gap", ([], gap) if side else (gap, []), place=place))
    telling = [suspect for suspect in suspects if _says_something(matching, suspect)]
    return [*conflicts, *telling, *_swaps(matching)]


def _says_something(matching: Matching, suspect: Suspect) -> bool:
    old, new = ([w for w in own if not is_silent(w)] for own in matching.spelt(suspect.words))
    return old != new or not same_language([side.text for side in matching.sides])


def _is_small(matching: Matching, side: int, words: list[int]) -> bool:
    return all(matching.lexicon.is_small(matching.sides[side].words[n]) for n in words)


def _in_one_place(matching: Matching, gaps: list[list[list[int]]]) -> Iterator[Words]:
    """Takes out the gaps that stand opposite each other."""
    slots = [(gap, matching.slot(1, gap)) for gap in gaps[1]] if gaps[0] else []
    for old in list(gaps[0]) if slots else ():
        slot = matching.slot(0, old)
        for new, other in slots:
            shared = sum(map(bool, map(set.intersection, slot, other)))
            alike = _is_small(matching, 0, old) == _is_small(matching, 1, new)
            sizes = sorted((len(old), len(new)))
            if new in gaps[1] and shared + alike >= 2 and sizes[1] <= _MAX_GROWTH * sizes[0] + 1:
                gaps[0].remove(old)
                gaps[1].remove(new)
                yield old, new
                break


def _joined(matching: Matching, replaced: list[Words]) -> list[Words]:
    """Neighbours on both sides are one replacement, if one of them has only small words."""
    found: list[Words] = []
    for words in sorted(replaced):
        last = found[-1] if found else None
        if (
            last
            and all(_touch(a, b) for a, b in zip(last, words, strict=True))
            and any(_are_particles(matching, own) for own in (last, words))
        ):
            found[-1] = sorted(last[0] + words[0]), sorted(last[1] + words[1])
        else:
            found.append((list(words[0]), list(words[1])))
    return found


def _are_particles(matching: Matching, words: Words) -> bool:
    """Prepositions and the like, which mean little alone. A modal verb stands for itself."""
    lexicon = matching.lexicon
    both = [word for own in matching.spelt(words) for word in own]
    return (
        all(_is_small(matching, side, words[side]) for side in (0, 1))
        and not lexicon.articles.issuperset(both)
        and not any(m.kind == "modality" for word in both for m in lexicon.memberships([word]))
    )


def _touch(one: list[int], other: list[int]) -> bool:
    return one[0] <= other[-1] + 1 and other[0] <= one[-1] + 1


def _attach(matching: Matching, side: int, gap: list[int], replaced: list[Words]) -> bool:
    words = matching.sides[side].words
    if len(gap) > _MAX_ATTACHED or not _is_small(matching, side, gap):
        return False
    if all(words[number] in matching.lexicon.articles for number in gap):
        return False
    beside = [own[side] for own in replaced if _touch(own[side], gap)]
    if beside:  # the following one, if there are two
        host = max(beside)
        host[:] = sorted(host + gap)
    return bool(beside)


def _swaps(matching: Matching) -> Iterator[Suspect]:
    """Each smallest stretch within which the matches stand in another order."""
    words, articles = matching.sides[0].words, matching.lexicon.articles

    def tells(match: Match) -> bool:
        return any(words[n] not in articles and not is_silent(words[n]) for n in match.words[0])

    ordered = sorted(match.words for match in matching.matches if tells(match))
    ranks = {own: rank for rank, own in enumerate(sorted(new[0] for _, new in ordered))}
    runs: list[Words] = []
    highest = previous = -2
    for number, (old, new) in enumerate(ordered):
        rank = ranks[new[0]]
        if runs and rank == previous + 1:
            runs[-1] = runs[-1][0] + old, runs[-1][1] + new
        else:
            runs.append((old, new))
        highest, previous = max(highest, rank), rank
        if highest == number:
            if len(runs) > 1:
                both = (sorted(word for run in runs for word in run[side]) for side in (0, 1))
                yield Suspect("swap", (next(both), next(both)), runs, _exchanged(matching, runs))
            runs = []


def _exchanged(matching: Matching, runs: list[Words]) -> tuple[int, int, int]:
    def neighbours(side: int, run: Words) -> tuple[str, str]:
        words = matching.sides[side].words
        before, after = (
            next((word for word in own if word not in matching.lexicon.articles), "")
            for own in (words[: run[side][0]][::-1], words[run[side][-1] + 1 :])
        )
        return before, after

    old, new = ([neighbours(side, run) for run in runs] for side in (0, 1))

    def fit(a: int, b: int) -> int:
        return sum(x == y for x, y in zip(old[a] + old[b], new[b] + new[a], strict=True))

    crossed = [(a, b) for a, b in combinations(range(len(runs)), 2) if runs[a][1] > runs[b][1]]
    a, b = max(crossed, key=lambda pair: (fit(*pair), -sum(len(runs[n][0]) for n in pair)))
    return a, b, fit(a, b)
