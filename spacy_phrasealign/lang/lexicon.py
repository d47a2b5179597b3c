"""The interface of a language, and the answers for one of which nothing is known."""

import re
from collections.abc import Sequence

from ..forms import is_punctuation


class Lexicon:
    """Words are given case-folded."""

    function_words: frozenset[str] = frozenset()
    negations: frozenset[str] = frozenset()
    affirmatives: frozenset[str] = frozenset()  # cannot stand for a negation, as "unable" can

    def is_content(self, word: str) -> bool:
        return word not in self.function_words and not is_punctuation(word)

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

    def looks_foreign(self, words: Sequence[str]) -> bool:
        return False
