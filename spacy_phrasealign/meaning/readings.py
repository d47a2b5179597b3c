"""A passage as the multilingual judge gets it: the links' evidence beside the NLI model's."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch

from ..networks.encoding.word_states import LAYERS, Asked, WordStates, Written
from ..text.analysed import same_language
from .case import Case
from .coverage import Columns, coverage, faint_scores
from .matches import Matching
from .passages import Wording
from .suspects import Suspect

_ANSWERS = "entailed", "neutral", "contradicted"


class Reading(NamedTuple):
    """It has a row for each word of one side, and then for each of the other."""

    matching: Matching
    suspects: list[Suspect]
    columns: dict[str, torch.Tensor]
    states: torch.Tensor
    is_read: torch.Tensor

    def rows_of(self, suspect: Suspect) -> list[int]:
        """Two languages have two orders, so there a swap has none. Its words are judged anyway."""
        old, new = suspect.words
        if suspect.form == "swap":
            if not same_language([side.text for side in self.matching.sides]):
                return []
            first, second = (suspect.runs[n] for n in suspect.exchanged[:2])
            old, new = first[0] + second[0], first[1] + second[1]
        return old + [len(self.matching.sides[0].words) + n for n in new]

    @property
    def judged_rows(self) -> list[int]:
        return sorted({row for suspect in self.suspects for row in self.rows_of(suspect)})


def read_cases(
    cases: Sequence[Case], read: Callable[[Asked], list[WordStates]]
) -> list[list[Reading]]:
    """Each side of each passage is read once, after the other."""
    sides = [list(map(_written, m.sides)) for case in cases for m, _ in case.passages]
    read_sides = iter(read([own for old, new in sides for own in ((new, old), (old, new))]))
    return [list(_readings(case, read_sides)) for case in cases]


def _readings(case: Case, read_sides: Iterator[WordStates]) -> Iterator[Reading]:
    faint = faint_scores(case.draft)
    for matching, suspects in case.passages:
        found = next(read_sides), next(read_sides)
        sides = list(map(_columns, coverage(matching, faint), found, found[::-1]))
        columns = {name: torch.cat([own[name] for own in sides]) for name in sides[0]}
        _, is_read, states, _ = map(torch.cat, zip(*found, strict=True))
        yield Reading(matching, suspects, columns, states, is_read)


def _written(side: Wording) -> Written:
    words = zip(side.starts, side.written, strict=True)
    return Written(side.string(), [(start, start + len(word)) for start, word in words])


def _columns(covered: Columns, own: WordStates, other: WordStates) -> dict[str, torch.Tensor]:
    columns = {name: torch.tensor(np.float32(column)) for name, column in covered.items()}
    for whose, chances in (("own", own.answers), ("other", other.answers.mean(0, keepdim=True))):
        columns.update(zip((f"{whose} {n}" for n in _ANSWERS), chances.logit(1e-4).T, strict=True))
    for layer, cosines in zip(LAYERS, own.likeness.T, strict=False):
        columns[f"cosine in the checker's layer {layer}"] = cosines
    return {name: column.expand(len(own.answers)) for name, column in columns.items()}
