"""The interface of a language, and the answers for one of which nothing is known."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..forms import is_punctuation
from .values import Value

WORDS = tomllib.loads((Path(__file__).parent / "words.toml").read_text("utf-8"))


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
    affirmatives: frozenset[str] = frozenset()  # cannot stand for a negation, as "unable" can
    articles: frozenset[str] = frozenset()
    fillers: frozenset[str] = frozenset()  # come and go with the grammar, and say nothing
    coordinators: frozenset[str] = frozenset()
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

    def memberships(self, words: Sequence[str]) -> frozenset[Membership]:
        """The small words and phrases among these that carry meaning, such as "at least"."""
        return frozenset()

    def denies(self, word: str, other: str) -> bool:
        """Whether an affix makes `word` the opposite of `other`."""
        return False

    def values(self, text: str) -> list[Value]:
        """The values in text as it is written."""
        return []
