"""English: function words, number words, irregular forms and contrasts."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from Stemmer import Stemmer

from .english_values import find_values
from .lexicon import Kinship, Lexicon, Membership
from .values import Value
from .wordnet import kinship

# Negations, quantifiers and particles such as "up" are left out: they carry content.
_FUNCTION_WORDS = frozenset(
    """a an the this that these those of to in on at by for with from as into onto upon about
    and or but so than then there here which who whom whose what when where while whether if
    be am is are was were been being have has had having do does did will would shall
    's 're 've 'd 'll 'm i me my we us our you your he him his she her it its they them their
    also""".split()
)
_NEGATIONS = frozenset("no not n't never none neither nor nobody nothing without cannot".split())
_AFFIRMATIVES = _FUNCTION_WORDS | frozenset(
    """can could may might must should need yes all both either some any every always ever
    anybody anyone anything somebody someone something everybody everyone everything""".split()
)
_ARTICLES = frozenset("a an the".split())
_FILLERS = _ARTICLES | frozenset(
    """that which who of 's to do does did be am is are was were been being 're 'm have has had 've
    it there and""".split()
)
_TITLES = frozenset(
    """mr mrs ms miss mister dr doctor prof professor sir dame lord lady madam president governor
    gov senator sen rep congressman congresswoman mayor minister chancellor secretary premier
    ambassador commissioner chairman chairwoman chair ceo director chief judge justice general gen
    colonel col captain capt sergeant sgt officer coach king queen prince princess pope bishop
    archbishop reverend rev""".split()
)
_DENIALS = re.compile(r"(?:un|in|im|il|ir|dis|non|anti|mis|de|a)-?(.{3,})|(.{3,})-?(?:less|free)")
_LONGEST_MEMBER = 4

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


class English(Lexicon):
    code = "en"
    function_words, negations, affirmatives = _FUNCTION_WORDS, _NEGATIONS, _AFFIRMATIVES
    articles, fillers = _ARTICLES, _FILLERS
    coordinators = frozenset("and or nor & / , ; - -- versus vs.".split())
    titles = _TITLES
    role_markers = frozenset("by of 's from to with for".split())

    def lemma(self, word: str) -> str:
        return _stem(_IRREGULAR.get(word, word))

    def number(self, word: str) -> float | None:
        numeral = _NUMERAL.fullmatch(word)
        return float(numeral[1].replace(",", "")) if numeral else _NUMBER_WORDS.get(word)

    def contrasts(self, word: str) -> frozenset[str]:
        return _listed()[0].get(word, frozenset())

    def synonyms(self, word: str) -> frozenset[str]:
        return _listed()[1].get(word, frozenset())

    def kinship(self, old: Sequence[str], new: Sequence[str]) -> Kinship:
        return kinship("_".join(old), "_".join(new))

    def memberships(self, words: Sequence[str]) -> frozenset[Membership]:
        found: frozenset[Membership] = frozenset()
        start, classes = 0, word_classes()
        while start < len(words):
            ends = range(min(len(words), start + _LONGEST_MEMBER), start, -1)
            end = next((n for n in ends if tuple(words[start:n]) in classes), start + 1)
            found, start = found | classes.get(tuple(words[start:end]), found), end
        return found

    def denies(self, word: str, other: str) -> bool:
        match = _DENIALS.fullmatch(word)
        if word.removeprefix("non").lstrip("-") == other != word:
            return True
        return match is not None and (match[1] or match[2]) in (other, other.removesuffix("ful"))

    def values(self, text: str) -> list[Value]:
        return find_values(text, _FUNCTION_WORDS)


ENGLISH = English()


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # Snowball 2, as the weights were trained with. A shared stemmer is not safe in threads.
    return str(Stemmer("english", 0).stemWord(word.encode("utf-8", "replace").decode()))


@cache
def word_classes() -> dict[tuple[str, ...], frozenset[Membership]]:
    lines = (Path(__file__).parent / "classes.txt").read_text("utf-8").splitlines()
    found: dict[tuple[str, ...], frozenset[Membership]] = {}
    for scale, line in enumerate(line for line in lines if line[0] != "#"):
        kind, steps = line.split(":")
        for step, phrases in enumerate(steps.split("|")):
            for words in (tuple(phrase.split("_")) for phrase in phrases.split()):
                found[words] = found.get(words, frozenset()) | {Membership(kind, scale, step)}
    return found


@cache
def _listed() -> tuple[dict[str, frozenset[str]], ...]:
    """For each word in contrasts.txt: those across a bar from it, and those on its side."""
    text = (Path(__file__).parent / "contrasts.txt").read_text("utf-8")
    lines = [[set(s.split()) for s in x.split("|")] for x in text.splitlines() if x[0] != "#"]
    across = _by_word((sense, set().union(*line) - sense) for line in lines for sense in line)
    beside = _by_word((sense, sense) for line in lines for sense in line)
    return across, {word: others - across[word] - {word} for word, others in beside.items()}


def _by_word(groups: Iterable[tuple[set[str], set[str]]]) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for words, others in groups:
        found |= {word: found.get(word, frozenset()) | others for word in words}
    return found
