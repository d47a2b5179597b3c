"""The multilingual judge's scores: how likely a passage is to differ, and where."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from spacy.util import minibatch

from ..alignment.rows import UNSURE
from ..networks.encoding.checker import Checker
from ..networks.encoding.encoder import Encoder
from ..networks.encoding.word_states import answers_alone, read_words
from ..networks.scoring.mistranslation import Committee, load_judge
from ..text.analysed import same_language
from .case import Case
from .matches import Matching
from .readings import Reading, read_cases
from .suspects import Suspect
from .unread import needs_a_translator

_CASES_AT_ONCE = 64
_MIN_PHRASE_WORDS = 5


def knows(encoder: Encoder, checker: Checker) -> bool:
    """Whether these are the models that the judge was fitted on."""
    judge, own = load_judge(), encoder.description
    is_known = all(own[key] == value for key, value in judge.encoder.items())
    return is_known and checker.fingerprint == judge.checker


def translated_scores(
    cases: Sequence[Case], encoder: Encoder, checker: Checker
) -> tuple[dict[Suspect, float], float]:
    """Each item's chance of a change, and the chance under which one is cleared."""
    judge, is_known = load_judge(), knows(encoder, checker)
    committee, read = (judge.full, read_words) if is_known else (judge.portable, answers_alone)
    scores: dict[Suspect, float] = {}
    for batch in minibatch(cases, _CASES_AT_ONCE):
        for reading in chain.from_iterable(read_cases(batch, partial(read, checker))):
            scores.update(_scores(reading, committee))
    return scores, committee.doubt


def _scores(reading: Reading, committee: Committee) -> Iterator[tuple[Suspect, float]]:
    """The likeliest place answers for the passage, since many faint signs make a strong one."""
    logits, matching = committee(reading.columns, reading.states), reading.matching
    rows = {suspect: reading.rows_of(suspect) for suspect in reading.suspects}
    chances = {suspect: committee.chance(logits[own]) for suspect, own in rows.items()}
    if all(match.state in ("same", "other") for match in matching.matches):  # else a value is
        chances[max(chances, key=chances.__getitem__)] = committee.chance(
            logits[reading.judged_rows]
        )
    is_unread = ~reading.is_read & (reading.columns["copied"] == 0)
    is_translated = not same_language([side.text for side in matching.sides])
    for suspect, chance in chances.items():
        old, new = matching.spelt(suspect.words)
        own = rows[suspect]
        if own and (is_unread[own].any() or needs_a_translator(matching, suspect)):
            chance = max(chance, UNSURE)
        elif is_translated and "".join(old) == "".join(new):  # at worst a false friend
            chance = min(chance, UNSURE)
        if chance >= committee.doubt and _is_a_lone_phrase(matching, suspect):
            chance = max(chance, 1 - UNSURE)
        yield suspect, chance


def _is_a_lone_phrase(matching: Matching, suspect: Suspect) -> bool:
    """A whole phrase with nothing opposite it. If the judge cannot clear that, it was left out."""
    side = int(not suspect.words[0])
    words = matching.spelt(suspect.words)[side]
    content = sum(map(matching.sides[side].text.words.lexicon.is_content, words))
    return suspect.form == "gap" and len(words) >= _MIN_PHRASE_WORDS and content > 1
