"""Link placeholders and tags to their copies. That is certain, whatever the scorer made of them."""

from collections.abc import Callable, Hashable, Iterator
from itertools import product

from ..alignment.draft import Draft
from ..text.analysed import AnalysedText, same_language
from ..text.markup import Mark, elements_of, find_markup
from ..text.ranges import Link, Range, single

_MAX_WEIGHED = 100  # couples of marks that are written alike. More go by their order


def link_markup(draft: Draft) -> None:
    """Also leaves the `marks` and their `mark_copies` on the draft, for the check."""
    draft.marks = _marks_of(draft)
    if not all(draft.marks):
        return
    draft.mark_copies = _Coupling(draft).couples()
    links: list[Link] = []
    for couple in draft.mark_copies:
        old, new = (draft.group_at(side, mark.start) for side, mark in enumerate(couple))
        left, right = (
            text.words_within(mark[:2]) for text, mark in zip(draft.texts, couple, strict=True)
        )
        if old is not None and old == new and left and right:
            links += (
                zip(left, right, strict=True) if len(left) == len(right) else product(left, right)
            )
    _relink(draft, set(links))


def _marks_of(draft: Draft) -> list[list[Mark]]:
    """In the aligned part of each text. Code is compared sign by sign anyway."""
    if any(start == end for start, end in (text.extent for text in draft.texts)):
        return [[], []]
    places = [text.characters(text.extent) for text in draft.texts]
    written = [text.outline.text[a:b] for text, (a, b) in zip(draft.texts, places, strict=True)]
    found = find_markup(written, translated=not same_language(draft.texts))
    shifted = (
        [mark._replace(start=mark.start + shift, end=mark.end + shift) for mark in marks]
        for marks, (shift, _) in zip(found, places, strict=True)
    )
    return [
        [mark for mark in marks if not _is_code(text, mark)]
        for text, marks in zip(draft.texts, shifted, strict=True)
    ]


def _is_code(text: AnalysedText, mark: Mark) -> bool:
    return text.words.blocks[text.block_of(text.tokens_at(mark[:2])[0])].kind == "code"


class _Coupling:
    def __init__(self, draft: Draft):
        self.draft = draft
        self.ends = [elements_of(marks)[0] for marks in draft.marks]
        self.free = [set(marks) for marks in draft.marks]
        self.found: list[tuple[Mark, Mark]] = []
        self.partners: dict[int, list[tuple[int, float]]] = {}
        for (i, j), score in draft.links.items():
            self.partners.setdefault(i, []).append((j, score))

    def couples(self) -> list[tuple[Mark, Mark]]:
        """Within the sentences that correspond first, and then anywhere."""
        translated, group_at = not same_language(self.draft.texts), self.draft.group_at
        for closing in (False, True):
            self._couple(lambda side, mark: (group_at(side, mark.start), mark.key()), closing)
            self._couple(lambda _, mark: mark.key(translated), closing)
        numbered = [dict(_with_numbers(marks)) for marks in self.draft.marks]
        if not all(numbered):  # "%2$s %1$d" may stand for "%d %s"
            self._couple(lambda side, mark: numbered[side].get(mark, mark.key()), closing=False)
        return sorted(self.found)

    def _couple(self, key_of: Callable[[int, Mark], Hashable], closing: bool) -> None:
        alike: dict[Hashable, tuple[list[Mark], list[Mark]]] = {}
        for side, free in enumerate(self.free):
            for mark in sorted(own for own in free if (own.role == "close") == closing):
                alike.setdefault(key_of(side, mark), ([], []))[side].append(mark)
        for old, new in alike.values():
            for couple in self._likeliest_first(old, new):
                if self._take(*couple) and all(map(dict.__contains__, self.ends, couple)):
                    self._take(self.ends[0][couple[0]], self.ends[1][couple[1]])

    def _take(self, old: Mark, new: Mark) -> bool:
        if is_free := old in self.free[0] and new in self.free[1]:
            self.free[0].remove(old)
            self.free[1].remove(new)
            self.found.append((old, new))
        return is_free

    def _likeliest_first(self, old: list[Mark], new: list[Mark]) -> list[tuple[Mark, Mark]]:
        by_order = len(old) == len(new) and (len(old) == 1 or old[0].is_unnumbered)
        if by_order or len(old) * len(new) > _MAX_WEIGHED:
            return list(zip(old, new, strict=False))
        ranked = sorted(
            product(range(len(old)), range(len(new))),
            key=lambda at: (-self._linked(old[at[0]], new[at[1]]), abs(at[0] - at[1])),
        )
        return [(old[a], new[b]) for a, b in ranked]

    def _linked(self, old: Mark, new: Mark) -> float:
        """The weight of the links between two marks, with all that they enclose."""
        left, (start, end) = self._reach(0, old), self._reach(1, new)
        links = (link for token in range(*left) for link in self.partners.get(token, ()))
        return round(sum(score for partner, score in links if start <= partner < end), 3)

    def _reach(self, side: int, mark: Mark) -> Range:
        return self.draft.texts[side].tokens_at((mark.start, self.ends[side].get(mark, mark).end))


def _with_numbers(marks: list[Mark]) -> Iterator[tuple[Mark, str]]:
    for number, mark in enumerate(own for own in marks if own.is_unnumbered):
        sign, rest = mark.written[0], mark.written[1:]
        yield mark, f"%{number + 1}${rest}" if sign == "%" else f"{{{number}{rest}"


def _relink(draft: Draft, links: set[Link]) -> None:
    """Their tokens lose any other partner."""
    taken = {i for i, _ in links}, {j for _, j in links}

    def stays(link: Link) -> bool:
        return link in links or not (link[0] in taken[0] or link[1] in taken[1])

    draft.links = {at: score for at, score in draft.links.items() if stays(at)}
    draft.links |= dict.fromkeys(sorted(links), 1.0)
    for name in ("link_doubts", "faint_links"):
        scores = getattr(draft, name).items()
        setattr(draft, name, {at: own for at, own in scores if stays(at) and at not in links})
    draft.arcs = list(filter(stays, draft.arcs))
    copies = {single(*link) for link in links}
    words = [{own[side] for own in copies} for side in (0, 1)]
    draft.pairs = [
        pair
        for pair in draft.pairs
        if pair[0] in copies or not (pair[0][0] in words[0] and pair[0][1] in words[1])
    ]
