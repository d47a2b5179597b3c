"""The check outside English: the NLI model alone judges a passage, and single edits locate it.

An edit is tried by putting one side's words into the other's sentence, whatever their languages.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from torch.nn.functional import cosine_similarity

from ..alignment import Alignment
from ..alignment.rows import Chances, Difference, Kind
from ..networks.encoding.checker import CONTRADICTED, ENTAILED, Ask
from .case import Case, with_differences
from .claims import both_ways, edit_claim, passage_claim
from .matches import Matching
from .suspects import Suspect, conflicts, gap_suspect

_MAX_EDITS = 4
_MIN_LACKING = 3  # content words in a row
# A second change in one passage must be a plain contradiction by itself.
_MIN_FURTHER = 0.9


def check_foreign(cases: Sequence[Case], ask: Ask) -> list[Alignment]:
    both_ways(ask, [passage_claim(own) for case in cases for own in case.foreign])  # in one batch
    return [_checked(case, ask) for case in cases]


def _checked(case: Case, ask: Ask) -> Alignment:
    answers = both_ways(ask, list(map(passage_claim, case.foreign)))
    # (passages, 2): the chance that the second side says what the first does not, and the reverse.
    doubts = np.array(list(map(_doubts, case.foreign, answers))).reshape(-1, 2)
    chances = doubts.max(1, initial=0).tolist()
    differences = list(case.certain)
    for matching, chance in zip(case.foreign, chances, strict=True):
        differences += _located(case, matching, chance, ask) if chance > 0.5 else ()
    same = 1 - max([*chances, *(difference.score for difference in differences)], default=0.0)
    supported = 1 - float(doubts[:, int(case.draft.reversed)].max(initial=0))
    if any(difference.kind != "dropped" for difference in case.certain):
        supported = 0.0
    return with_differences(case.draft, differences, Chances(same, max(same, supported)))


def _doubts(matching: Matching, answers: np.ndarray) -> list[float]:
    """Half of all true translations are "neutral" one way, so that counts only beside a gap."""
    doubts = []
    for side, own in zip((1, 0), answers, strict=True):
        gaps = (_content(matching, side, gap) for gap in matching.gaps(side))
        lacking = max(gaps, default=0) >= _MIN_LACKING
        doubts.append(max(answers[:, CONTRADICTED].max(), (1 - own[ENTAILED]) * lacking))
    return doubts


def _content(matching: Matching, side: int, words: list[int]) -> int:
    wording = matching.sides[side]
    return sum(wording.text.is_content(wording.tokens[word]) for word in words)


def _located(case: Case, matching: Matching, chance: float, ask: Ask) -> Iterator[Difference]:
    """A value that differs is to blame for the passage, or else the likeliest suspect."""
    suspects, blamed = _suspects(matching), bool(conflicts(matching))
    answers = both_ways(ask, [edit_claim(matching, suspect) for suspect in suspects])
    against = answers[..., CONTRADICTED].max(1)
    for number in np.argsort(-(against + (1 - answers[..., ENTAILED].min(1)) / 2), kind="stable"):
        if not blamed or against[number] > _MIN_FURTHER:
            suspect = suspects[number]
            kind = case.kind(_kind(matching, suspect))
            yield Difference(case.ranges(matching, suspect), kind, chance)
        blamed = True
    if not blamed:
        old, new = (list(range(len(side.words))) for side in matching.sides)
        whole = Suspect("replacement", (old, new))
        yield Difference(case.ranges(matching, whole), "different", chance)


def _suspects(matching: Matching) -> list[Suspect]:
    """The few whose sides are least alike. Content without a counterpart is like nothing."""
    vectors = [side.vectors[:, -1].float() for side in matching.sides]
    vectors = [own - own.mean(0) for own in vectors]
    ranked = []
    for words, state in matching.matches:
        if state == "other":
            old, new = (table[own].mean(0) for table, own in zip(vectors, words, strict=True))
            ranked.append((float(cosine_similarity(old, new, 0)), Suspect("replacement", words)))
    for side in (0, 1):
        for gap in matching.gaps(side):
            if content := _content(matching, side, gap):
                ranked.append((0.5 / content, gap_suspect(matching, side, gap)))
    ranked.sort(key=lambda item: (_kind(matching, item[1]) != "negation", item[0]))
    return [suspect for _, suspect in ranked[:_MAX_EDITS]]


def _kind(matching: Matching, suspect: Suspect) -> Kind:
    old, new = (
        any(side.words[n] in side.text.words.lexicon.negations for n in own)
        for side, own in zip(matching.sides, suspect.words, strict=True)
    )
    if old != new and all(side.text.words.lexicon.negations for side in matching.sides):
        return "negation"
    return "different" if all(suspect.words) else "dropped" if suspect.words[0] else "added"
