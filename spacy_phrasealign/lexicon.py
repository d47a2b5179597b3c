"""Small English word lists: function words, number words, irregular forms and contrasts."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from .text import is_punctuation

# Negations, quantifiers and particles such as "up" are left out: they carry content.
FUNCTION_WORDS = frozenset(
    """a an the this that these those of to in on at by for with from as into onto upon about
    and or but so than then there here which who whom whose what when where while whether if
    be am is are was were been being have has had having do does did will would shall
    's 're 've 'd 'll 'm i me my we us our you your he him his she her it its they them their
    also""".split()
)
NEGATIONS = frozenset("no not n't never none neither nor nobody nothing without cannot".split())
# Words that cannot stand for a negation, as "unable" and "failed" can.
AFFIRMATIVES = FUNCTION_WORDS | frozenset(
    """can could may might must should need yes all both either some any every always ever
    anybody anyone anything somebody someone something everybody everyone everything""".split()
)

_NUMBER_WORDS = {
    word: float(value)
    for words, values in [
        ("zero one two three four five six seven eight nine ten eleven twelve", range(13)),
        ("thirteen fourteen fifteen sixteen seventeen eighteen nineteen", range(13, 20)),
        ("twenty thirty forty fifty sixty seventy eighty ninety hundred", range(20, 101, 10)),
        ("first second third fourth fifth sixth seventh eighth ninth tenth", range(1, 11)),
        ("thousand million billion trillion", (10**3, 10**6, 10**9, 10**12)),
    ]
    for word, value in zip(words.split(), values, strict=True)
}
_NUMERAL = re.compile(r"([0-9][0-9,]{0,30}(?:\.[0-9]+)?)(?:st|nd|rd|th)?")
_IRREGULAR = {
    form: forms.split()[0]
    for forms in """be am is are was were been being 're 'm, have has had having 've, do does did
    done, will would 'll wo, can could ca, not n't, a an, go goes went gone, say said, make made,
    take took taken, come came, see saw seen, get got gotten, give gave given, find found, think
    thought, tell told, become became, leave left, feel felt, bring brought, begin began begun,
    keep kept, hold held, write wrote written, stand stood, hear heard, mean meant, meet met, run
    ran, pay paid, sit sat, speak spoke spoken, lead led, grow grew grown, lose lost, fall fell
    fallen, send sent, build built, draw drew drawn, break broke broken, spend spent, rise rose
    risen, drive drove driven, buy bought, choose chose chosen, sell sold, win won, know knew
    known, catch caught, seek sought, fight fought, throw threw thrown, eat ate eaten, fly flew
    flown, shoot shot, strike struck, die dying, man men, woman women, child children, person
    people, foot feet, life lives, good better best, bad worse worst, i me my, we us our, he him
    his, she her, it its, they them their, you your, this these, that those""".split(",")
    for form in forms.split()
}


@lru_cache(maxsize=50_000)
def lemma(folded: str) -> str:
    """A key that the forms of a word share. It needs no tagger, so it is often just a stem."""
    from nltk.stem.snowball import EnglishStemmer

    return str(EnglishStemmer().stem(_IRREGULAR.get(folded, folded)))


def is_content_word(folded: str) -> bool:
    return folded not in FUNCTION_WORDS and not is_punctuation(folded)


def number_value(folded: str) -> float | None:
    """5.0 for "5", "five" and "fifth"; None for a word that is no number."""
    numeral = _NUMERAL.fullmatch(folded)
    return float(numeral[1].replace(",", "")) if numeral else _NUMBER_WORDS.get(folded)


@cache
def contrasts() -> dict[str, frozenset[str]]:
    """For each listed word, those that can take its place and mean something else."""
    return _by_word((sense, set().union(*line) - sense) for line in _senses() for sense in line)


@cache
def synonyms() -> dict[str, frozenset[str]]:
    """For each listed word, the others on its side of a contrast."""
    found = _by_word((sense, sense) for line in _senses() for sense in line)
    return {word: others - contrasts()[word] - {word} for word, others in found.items()}


def _senses() -> list[list[set[str]]]:
    lines = (Path(__file__).parent / "contrasts.txt").read_text("utf-8").splitlines()
    return [[set(s.split()) for s in line.split("|")] for line in lines if not line.startswith("#")]


def _by_word(groups: Iterable[tuple[set[str], set[str]]]) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for words, others in groups:
        found |= {word: found.get(word, frozenset()) | others for word in words}
    return found
