"""Tell a text that is plainly not in English."""

import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from .english import ENGLISH
from .lexicon import WORDS

_MIN_LATIN_WORDS = 3
_MAX_ENGLISH = 0.7  # of the words. Short ones such as "die" and "in" are English by chance
# Frequent words that hardly another language has, and the share of them that settles the matter.
_ONLY_ENGLISH = frozenset(WORDS["english"]["telling"].split())
_MIN_ONLY_ENGLISH = 0.08
_MIN_ODDS = 20  # against English
_NO_LANGUAGE = "zxx"
_SPACY_CODES = {"no": "nb", "wuu": "zh", "yue": "zh"}


@lru_cache(maxsize=20_000)
def _is_english(form: str) -> bool:
    word = form.casefold()
    listed = word in ENGLISH.small_words or ENGLISH.lemma(word) in ("will", "can")
    return listed or ENGLISH.kinship([word], [word]).known


@cache
def _identifier() -> Any:
    """It takes half a second and 100 MB, so only text with many unknown words gets this far."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def other_language(forms: Sequence[str]) -> str | None:
    """Its code, or "xx". Capitalised words have no say: names come from anywhere."""
    words = [form for form in forms if any(map(str.isalpha, form))]
    plain = [word for word in words if not word[0].isupper()]
    letters = [char for word in plain for char in word if char.isalpha()]
    other_script = sum(not unicodedata.name(c, "").startswith("LATIN") for c in letters if c > "z")
    if len(words) < _MIN_LATIN_WORDS and other_script <= 3:
        return None
    telling = sum(word.lower() in _ONLY_ENGLISH for word in words)
    if telling >= _MIN_ONLY_ENGLISH * len(words) and other_script <= len(letters) / 2:
        return None
    if sum(map(_is_english, plain)) >= _MAX_ENGLISH * len(plain):
        return None
    guesses = [_guess(own) for own in (plain, words)]
    if all(guesses) or other_script > max(3, len(letters) / 2):
        return guesses[-1] or "xx"
    return None


def _guess(words: Sequence[str]) -> str | None:
    ranked = _identifier().rank("".join(filter(str.isprintable, " ".join(words))))
    (code, chance), english = ranked[0], dict(ranked)["en"]
    is_other = code != _NO_LANGUAGE and chance > _MIN_ODDS * english
    return _SPACY_CODES.get(code, code) if is_other else None
