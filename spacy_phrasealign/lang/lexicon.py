"""The interface of a language, and the answers for one of which nothing is known."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..forms import is_punctuation, plain_form
from .values import Characters, Value, with_lead

WORDS = tomllib.loads((Path(__file__).parent / "words.toml").read_text("utf-8"))


def by_word(table: str) -> dict[str, str]:
    """The key under which a table of words.toml lists each word."""
    return {word: key for key, words in WORDS[table].items() for word in words.split()}


_LOOK_ALIKES, _TICKS = str.maketrans(by_word("look_alikes")), by_word("ticks")
# A mark that may be a tick, and the word that it stands before. "a[x]" is an index.
_MARK = re.compile(r"(?:(?<![\w\]])\[ ?\S? ?\](?![(\[])|[^\w\s])(?=[\W_]{0,40}(\w*))")


def in_latin_letters(written: str) -> str:
    """The folded form that a reader takes a word for. A capital may look like another letter."""
    return plain_form(written).translate(_LOOK_ALIKES).casefold().translate(_LOOK_ALIKES)


class Kinship(NamedTuple):
    """What a dictionary says of an old word and a new one. "Common" is in a commonest sense."""

    known: bool = False
    synonyms: bool = False
    common_synonyms: bool = False
    near: bool = False
    loosely_near: bool = False
    opposites: bool = False
    loose_opposites: bool = False
    broader: bool = False  # the new one is
    narrower: bool = False
    much_broader: bool = False
    much_narrower: bool = False
    siblings: bool = False
    common_siblings: bool = False
    cousins: bool = False


class Senses(NamedTuple):
    """A word's own in a dictionary, those that are near them, and their opposites."""

    own: frozenset[int] = frozenset()
    near: frozenset[int] = frozenset()
    opposite: frozenset[int] = frozenset()


class Membership(NamedTuple):
    """Words of one `scale` agree if they have the same `step`, and otherwise differ by `kind`."""

    kind: str
    scale: int
    step: int


class Lexicon:
    """Words are given case-folded. `code` is spaCy's."""

    code = "xx"
    function_words: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    leads: frozenset[str] = frozenset()  # open a phrase, and so cannot end one
    coordinators: frozenset[str] = frozenset()
    citing: frozenset[str] = frozenset()  # abbreviations before a number or a bracket
    titles: frozenset[str] = frozenset()  # stand before a name, and are no part of it
    role_markers: frozenset[str] = frozenset()  # keep the roles when the order changes

    @property
    def is_english(self) -> bool:
        return self.code == "en"

    def is_content(self, word: str) -> bool:
        return word not in self.function_words and not is_punctuation(word)

    def is_small(self, word: str) -> bool:
        """A function word, or one such as "not" and "least" that acts on another."""
        return not self.is_content(word) or word in self.negations or bool(self.memberships([word]))

    def is_spare(self, word: str) -> bool:
        """Whether a label would leave it outside, as it does an article."""
        return not self.is_content(word)

    def lemma(self, word: str) -> str:
        """A key that the forms of a word share."""
        return word

    def number(self, word: str) -> float | None:
        return float(word) if re.fullmatch("[0-9]{1,30}", word) else None

    def contrasts(self, word: str) -> frozenset[str]:
        """The words that can take its place and mean something else."""
        return frozenset()

    def synonyms(self, word: str) -> frozenset[str]:
        return frozenset()

    def kinship(self, old: Sequence[str], new: Sequence[str]) -> Kinship:
        return Kinship()

    def senses(self, word: str) -> Senses:
        return Senses()

    def memberships(self, words: Sequence[str]) -> frozenset[Membership]:
        """The small words and phrases among these that carry meaning, such as "at least"."""
        return frozenset()

    def denies(self, word: str, other: str) -> bool:
        """Whether an affix makes `word` the opposite of `other`."""
        return False

    def values(self, text: str) -> list[Value]:
        """The values in text as it is written."""
        found = [with_lead(value, text) for value in self._read_values(text)]
        for mark in _MARK.finditer(text):
            if state := _TICKS.get(mark[0].replace(" ", "")):
                found.append(Value(mark.span(), "opposite", {"tick": state}, label=mark[1] or " "))
        return sorted(found, key=lambda value: value.characters)

    def framing(self, text: str) -> list[Characters]:
        """The parts of a sentence that speak of the answer or its source, and claim nothing."""
        return []

    def _read_values(self, text: str) -> list[Value]:
        return []
