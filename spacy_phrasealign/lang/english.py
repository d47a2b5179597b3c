"""English: function words, number words, irregular forms and contrasts."""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

from Stemmer import Stemmer

from .english_framing import find_framing
from .english_values import find_values
from .lexicon import WORDS, Kinship, Lexicon, Membership, Senses, by_word
from .values import Characters, Value
from .wordnet import kinship, senses_of

_LISTS = {name: frozenset(words.split()) for name, words in WORDS["english"].items()}
_DENIALS = re.compile(r"(?:un|in|im|il|ir|dis|non|anti|mis|de|a)-?(.{3,})|(.{3,})-?(?:less|free)")
_LONGEST_MEMBER = 4

_NUMBER_WORDS = {word: float(value) for word, value in by_word("english_numbers").items()}
_NUMERAL = re.compile(r"([0-9][0-9,]{0,30}(?:\.[0-9]+)?)(?:st|nd|rd|th)?")
_FORMS = [forms.split() for forms in WORDS["english"]["irregular"].split(",")]
_IRREGULAR = {form: forms[0] for forms in _FORMS for form in forms}


class English(Lexicon):
    code = "en"
    function_words, negations = _LISTS["function_words"], _LISTS["negations"]
    small_words = function_words | negations | _LISTS["small_words"]
    articles, titles, citing = _LISTS["articles"], _LISTS["titles"], _LISTS["citing"]
    leads = articles | _LISTS["leads"]
    coordinators = frozenset("and or nor & / , ; - -- versus vs.".split())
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

    def senses(self, word: str) -> Senses:
        return senses_of(word)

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

    def framing(self, text: str) -> list[Characters]:
        return find_framing(text)

    def _read_values(self, text: str) -> list[Value]:
        return find_values(text, self.function_words)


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
