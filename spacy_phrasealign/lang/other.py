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


class OtherLanguage(Lexicon):
    def __init__(self, code: str):
        self.code = code
        self.negations = frozenset(_NEGATIONS.get(code, "").split())

    @cached_property
    def function_words(self) -> frozenset[str]:  # type: ignore[override]
        from spacy.util import get_lang_class

        try:
            listed = get_lang_class(self.code).Defaults.stop_words
        except ImportError:  # an application's own language, which this process lacks
            listed = set()
        return frozenset(map(str.casefold, listed)) - self.negations

    def values(self, text: str) -> list[Value]:
        return self._reader(text)

    @cached_property
    def _reader(self) -> ValueReader:
        return ValueReader(self.code)

    def __reduce__(self) -> tuple[Any, ...]:
        return OtherLanguage, (self.code,)
