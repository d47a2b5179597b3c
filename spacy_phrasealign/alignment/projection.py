"""Carry any ranges of tokens to the other text, each to the stretch that fits it best."""

from collections.abc import Mapping, Sequence

from ..text.ranges import Group, Link, Range
from .relation import Relations
from .rows import PairRow
from .stretches import Evidence, Option


class Projector:
    """From the text of `side` to the other."""

    def __init__(
        self,
        relations: Relations,
        faint_links: Mapping[Link, float],
        groups: Sequence[Group],
        side: int,
    ):
        self.relations, self.side = relations, side
        self.evidence = Evidence(relations.index, faint_links, groups, side)

    def __call__(self, ranges: Sequence[Range]) -> list[PairRow | None]:
        """No two counterparts overlap."""
        words = [self.relations.index.texts[self.side].words_in(own) for own in ranges]
        chosen = best_together([self.evidence.options(own) if own else [] for own in words])
        return [
            option and self._row((own[0], own[-1] + 1), option)
            for own, option in zip(words, chosen, strict=True)
        ]

    def _row(self, tokens: Range, option: Option) -> PairRow:
        ranges = (option.tokens, tokens) if self.side else (tokens, option.tokens)
        pair = self.relations.index.pair_at[self.side].get(tokens)
        if pair and pair.ranges == ranges:
            return pair
        return PairRow(ranges, ("", ""), option.score, True, self.relations.of(ranges))


def best_together(options: Sequence[Sequence[Option]]) -> list[Option | None]:
    """At most one option of each list, with no token in two, and the greatest worth in all."""
    best = [max(own, key=lambda option: option.worth, default=None) for own in options]
    tokens = [token for option in best if option for token in range(*option.tokens)]
    if len(set(tokens)) == len(tokens):
        return best
    from scipy.optimize import LinearConstraint, milp
    from scipy.sparse import coo_array

    flat = [(number, option) for number, own in enumerate(options) for option in own]
    # A row for each list, and then one for each token.
    cells = [
        (row, column)
        for column, (number, (start, end), *_) in enumerate((n, *option) for n, option in flat)
        for row in (number, *range(len(options) + start, len(options) + end))
    ]
    uses = coo_array(([1] * len(cells), tuple(zip(*cells, strict=True))))
    solved = milp(
        [-option.worth for _, option in flat],
        integrality=1,
        bounds=(0, 1),
        constraints=LinearConstraint(uses, ub=1),
        options={"mip_rel_gap": 0},
    )
    taken = dict(item for item, share in zip(flat, solved.x, strict=True) if share > 0.5)
    return list(map(taken.get, range(len(options))))
