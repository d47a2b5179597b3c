"""Any language but English: spaCy's stop words, its negations, and values as Babel knows them."""

from functools import cached_property
from typing import Any

from .lexicon import WORDS, Lexicon
from .other_values import ValueReader
from .values import Value


class OtherLanguage(Lexicon):
    def __init__(self, code: str):
        self.code = code
        self.articles = frozenset(WORDS["articles"].get(code, "").split())
        self.negations = frozenset(WORDS["negations"].get(code, "").split())

    @cached_property
    def function_words(self) -> frozenset[str]:  # type: ignore[override]
        from spacy.util import get_lang_class

        try:
            listed = get_lang_class(self.code).Defaults.stop_words
        except ImportError:  # an application's own language, which this process lacks
            listed = set()
        return frozenset(map(str.casefold, listed)) - self.negations

    def is_spare(self, word: str) -> bool:
        """Stop words alone will not do: they hold "Jahr", and the first character of "大阪"."""
        short = len(word) <= 2 and (word < "\u3400" or word == "的")
        return word in self.articles or (short and not self.is_content(word))

    def _read_values(self, text: str) -> list[Value]:
        return self._reader(text)

    @cached_property
    def _reader(self) -> ValueReader:
        return ValueReader(self.code)

    def __reduce__(self) -> tuple[Any, ...]:
        return OtherLanguage, (self.code,)
