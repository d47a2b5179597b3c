"""Any language but English: spaCy's stop words, its negations, and values as Babel knows them."""

from functools import cached_property
from typing import Any

from .lexicon import Lexicon
from .other_values import ValueReader
from .values import Value

# They only name the kind of a change that was found.
_NEGATIONS = {
    "ar": "لا لم لن ليس",
    "cs": "ne nikdy",
    "da": "ikke aldrig ingen",
    "de": "nicht nie niemals nichts kein keine keinem keinen keiner keines",
    "es": "no nunca jamás nada ningún ninguna",
    "fr": "ne n' pas jamais aucun aucune",
    "he": "לא אין",
    "hi": "नहीं",
    "hu": "nem soha sem nincs",
    "it": "non mai nessun nessuna",
    "ja": "ない なかっ ず ん",
    "nl": "niet nooit geen",
    "pl": "nie nigdy",
    "pt": "não nunca nenhum nenhuma",
    "ro": "nu niciodată",
    "ru": "не нет никогда",
    "sv": "inte aldrig ingen",
    "uk": "не ні ніколи",
    "zh": "不 没 没有 未",
}
# With the prepositions that hold one. Those of one or two letters need no list.
_ARTICLES = {
    "de": "der die das den dem des ein eine einem einen einer eines vom zum zur",
    "es": "los las del una",
    "fr": "les des une aux",
    "it": "gli una uno del dei della dello delle degli dell' alla all' nel nella nell'",
    "nl": "het een van",
    "pt": "uma dos das",
}


class OtherLanguage(Lexicon):
    def __init__(self, code: str):
        self.code = code
        self.articles = frozenset(_ARTICLES.get(code, "").split())
        self.negations = frozenset(_NEGATIONS.get(code, "").split())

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

    def values(self, text: str) -> list[Value]:
        return self._reader(text)

    @cached_property
    def _reader(self) -> ValueReader:
        return ValueReader(self.code)

    def __reduce__(self) -> tuple[Any, ...]:
        return OtherLanguage, (self.code,)
